"""Tags, lemmas and parses of Turkish, Thai and Latin, beside spaCy's trained on the same data."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from spacy.tokens import Doc
from spacy.vocab import Vocab

from corpora import treebank
from corpora.treebanks import on_gold_words, training_paths
from harness.results import Row
from harness.tables import table
from peers import spacy_models
from pipelines import PRETOKENIZED, Load, assess, fit_config, train
from spacy_classic.formats.conllu import read_conllu
from spacy_classic.formats.conllu_docs import to_doc


class Treebank(NamedTuple):
    """A language's treebank, and the overrides that a config needs for it."""

    language: str
    corpus: str
    overrides: dict[str, str]


TURKISH = Treebank("Turkish", "ud-turkish-imst", {"nlp.lang": "tr"})
THAI = Treebank("Thai", "ud-thai-tud", {"nlp.lang": "th"} | PRETOKENIZED)
LATIN = Treebank("Latin", "ud-latin-perseus", {"nlp.lang": "la"})


@table()
def turkish() -> Iterator[Row]:
    """The pipeline and the HMM on Turkish-IMST."""
    return _linear(TURKISH, "pipeline.cfg")


@table()
def thai() -> Iterator[Row]:
    """The parser and the HMM on Thai-TUD, which has no lemmas."""
    return _linear(THAI, "dep_parser.cfg")


@table()
def latin() -> Iterator[Row]:
    """The pipeline and the HMM on Latin-Perseus."""
    return _linear(LATIN, "pipeline.cfg")


@table()
def thai_neural() -> Iterator[Row]:
    """The BiLSTM parser on Thai-TUD."""
    config = "neural_dep_parser.cfg"
    overrides = training_paths(THAI.corpus) | THAI.overrides
    yield _row(THAI, f"`{config}`", *train(config, THAI.corpus, overrides))


@table()
def spacy_trained() -> Iterator[Row]:
    """spaCy's morphologizer and parser on all three."""
    for data in (TURKISH, THAI, LATIN):
        docs = partial(_gold_docs, data)
        trained = spacy_models.trained("morphologizer,parser", docs, steps=4000, lang="xx")
        yield _row(data, "spaCy's `efficiency`", *trained)


def _linear(data: Treebank, parser_config: str) -> Iterator[Row]:
    paths = dict.fromkeys(["paths.train", "paths.dev"], str(treebank(data.corpus, "train")))
    for config in (parser_config, "hmm_tagger.cfg"):
        yield _row(data, f"`{config}`", *fit_config(config, data.overrides | paths))


def _row(data: Treebank, system: str, load: Load, cost: Row) -> Row:
    scores = assess(load, partial(on_gold_words, path=treebank(data.corpus, "test")))
    return {"System": f"{data.language}, {system}"} | scores | cost


def _gold_docs(data: Treebank, split: str) -> Iterator[Doc]:
    """Yield a split's sentences. Latin has no dev set, so its training set stands in."""
    path = treebank(data.corpus, "train" if data is LATIN else split)
    vocab = Vocab()
    for sentence in read_conllu(path):
        gold = to_doc(vocab, [sentence], spelled_out=True)
        gold.has_unknown_spaces = True  # so that spaCy is given the gold words, as we are
        yield gold
