"""Whole pipelines from raw text beside UDPipe 1, and the tokenizer's speed beside spaCy's."""

from collections.abc import Iterator
from functools import partial

from spacy.language import Language
from spacy.tokens import Doc

from corpora import treebank, unseen
from corpora.raw_text import from_raw_text, raw_text, udeval_scores
from harness.measure import in_new_process, one_pass
from harness.results import Row
from harness.tables import table
from peers import udpipe
from pipelines import assess, blank, train

PEERS = ["udtools", "ufal.udpipe"]
SIZES = (50_000, 1_000_000)  # in words between spaces


@table(peers=["udtools"])
def french() -> Iterator[Row]:
    """The pipeline on French-Sequoia."""
    yield _ours("French", "ud-french-sequoia", "fr")


@table(peers=PEERS)
def italian() -> Iterator[Row]:
    """The pipeline and UDPipe on Italian-MarkIT."""
    return _both("Italian", "ud-italian-markit", "it")


@table(peers=PEERS)
def turkish() -> Iterator[Row]:
    """The pipeline and UDPipe on Turkish-IMST."""
    return _both("Turkish", "ud-turkish-imst", "tr")


@table(peers=PEERS)
def chinese() -> Iterator[Row]:
    """The pipeline and UDPipe on Chinese-GSD."""
    return _both("Chinese", "ud-chinese-gsd", "zh")


@table(peers=PEERS)
def thai() -> Iterator[Row]:
    """The pipeline and UDPipe on Thai-TUD."""
    return _both("Thai", "ud-thai-tud", "th")


@table()
def speed() -> Iterator[Row]:
    """The English tokenizers on paragraphs, and what spaCy takes to make Docs of given words."""
    for name, rate in [
        ("spaCy's tokenizer", partial(_tokenizing, "spacy.Tokenizer.v1")),
        ("`spacy_classic.Tokenizer.v1`", partial(_tokenizing, "spacy_classic.Tokenizer.v1")),
        ("Making the Docs alone", _making_docs),
    ]:
        yield {"System": name} | {f"On {n:,}, words/s": in_new_process(rate, n) for n in SIZES}


def _ours(language: str, corpus: str, lang: str) -> Row:
    paths = {f"paths.{split}": treebank(corpus, split) for split in ("train", "dev")}
    load, cost = train("pipeline.cfg", corpus, {"nlp.lang": lang, **paths})
    scores = assess(load, partial(from_raw_text, corpus=corpus))
    return {"System": f"{language}, `pipeline.cfg`"} | scores | cost


def _both(language: str, corpus: str, lang: str) -> Iterator[Row]:
    yield _ours(language, corpus, lang)
    model, cost = udpipe.trained(corpus)
    scores = udeval_scores(udpipe.analyse(model, raw_text(corpus)), corpus)
    yield {"System": f"{language}, UDPipe 1"} | scores | cost


def _english(tokenizer: str) -> Language:
    return blank({}, {"nlp.tokenizer.@tokenizers": tokenizer})


def _tokenizing(tokenizer: str, n_words: int) -> float:
    return n_words / one_pass(_english(tokenizer).pipe, *unseen.paragraphs(n_words))


def _making_docs(n_words: int) -> float:
    cut, vocab = _english("spacy_classic.Tokenizer.v1"), blank({}).vocab
    warm_up, timed = (
        [([t.text for t in doc], [bool(t.whitespace_) for t in doc]) for doc in cut.pipe(part)]
        for part in unseen.paragraphs(n_words)
    )
    return n_words / one_pass(lambda rows: (Doc(vocab, *row) for row in rows), warm_up, timed)
