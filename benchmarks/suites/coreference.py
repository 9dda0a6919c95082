"""Coreference on LitBank, OntoGUM and GAP. No peer can be run beside it."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

import spacy_classic
from corpora import find, unseen
from harness.measure import cpu_seconds, one_pass, peak_megabytes
from harness.results import Row
from harness.tables import table
from pipelines import Load, assess, sentence_doc, train
from spacy_classic.coref.names import is_pronoun
from spacy_classic.coref.resolving import REPLACED
from spacy_classic.coref.view import SURE
from spacy_classic.formats.corpus import Corpus

COREF = "classic_coref"
PIPES = ["classic_crf_tagger", "classic_dep_parser", COREF]
BUNDLED = [*PIPES, "classic_ner", "classic_speakers"]
KEYS = {"MUC": "muc", "B³": "b3", "CEAF-e": "ceafe", "CoNLL": "conll", "LEA": "lea"}
PRONOUNS = {"All": ".*", "Masculine": "he|him|his", "Feminine": "she|her|hers"}
WORDS = 60_000


@table(decimals=1)
def corpora() -> Iterator[Row]:
    """Mention ranking, trained on LitBank and on OntoGUM."""
    for corpus, variant, options in [
        ("LitBank", "gold mentions", {"gold_mentions": True}),
        ("OntoGUM", "without its speakers", {"speakers": False}),
    ]:
        load, cost = _trained(corpus, "MentionRanker")
        yield {"System": corpus} | assess(load, partial(_scores, corpus), _speed) | cost
        yield {"System": f"{corpus}, {variant}"} | assess(load, partial(_scores, corpus, **options))


@table(decimals=1)
def architectures() -> Iterator[Row]:
    """The other architectures, trained on LitBank."""
    for name in ("EntityRanker", "EndToEndCoref", "MentionPair"):
        load, cost = _trained("LitBank", name)
        cells = assess(load, partial(_scores, "LitBank"), _speed)
        yield {"System": f"LitBank, `{name}`"} | cells | cost


@table(decimals=1)
def transformer() -> Iterator[Row]:
    """Mention ranking over a fine-tuned encoder, trained on OntoGUM."""
    paths = {f"paths.{split}": _folder("OntoGUM", split) for split in ("train", "dev")}
    brief = {"training.max_steps": 1201}  # of the config's 2,000
    load, cost = train("transformer_coref.cfg", "OntoGUM-transformer", {**paths, **brief})
    yield (
        {"System": "OntoGUM, over MiniLM-L12, 1,200 steps"}
        | assess(load, partial(_scores, "OntoGUM"))
        | cost
    )


@table(decimals=1)
def bundled() -> Iterator[Row]:
    """The bundled weights, with singletons where the corpus has them."""
    for corpus, singletons in {"LitBank": True, "OntoGUM": False}.items():
        config = {f"components.{COREF}.singletons": singletons}
        load = partial(spacy_classic.load, enable=BUNDLED, config=config)
        yield {"System": f"Bundled, on {corpus}"} | assess(load, partial(_scores, corpus), _speed)


@table(decimals=1)
def resolved() -> Iterator[Row]:
    """The names that `resolved_text()` puts in for LitBank's pronouns of the third person."""
    nlp = spacy_classic.load(enable=BUNDLED)
    examples = list(Corpus(_folder("LitBank", "test"), gold_preproc=True, coref=True)(nlp))
    pairs = [(nlp(example.predicted), example.reference) for example in examples]
    for threshold in (0, SURE):
        counts = (resolved_counts(doc, gold, threshold) for doc, gold in pairs)
        total, put, right = map(sum, zip(*counts, strict=True))
        shares = {"Replaced": 100 * put / total, "Of those, right": 100 * right / put}
        yield {"`threshold`": str(threshold), "Pronouns": total} | shares


@table(decimals=1)
def gap() -> Iterator[Row]:
    """The bundled weights on GAP's validation set, from raw text."""
    nlp = spacy_classic.load(enable=["classic_senter", *BUNDLED])
    examples = list(Corpus(find("assets/gap-coreference/gap-validation.tsv"))(nlp))
    row: Row = {"F1 on GAP": "Bundled"}
    for name, pattern in PRONOUNS.items():
        chosen = [eg for eg in examples if re.fullmatch(pattern, _pronoun(eg.reference))]
        row[name] = 100 * nlp.evaluate(chosen)["coref_gap_f"]
    yield row


@table()
def books() -> Iterator[Row]:
    """Speed and memory on one long Doc, and whether a name stays one entity throughout."""
    load = partial(spacy_classic.load, enable=PIPES)
    for n_words in (15_000, 150_000):
        yield {"Words in one Doc": n_words} | assess(load, partial(_on_book, n_words))


def _folder(corpus: str, split: str) -> Path:
    return find(f"training/coref/{corpus.lower()}/{split}")


def _trained(corpus: str, architecture: str) -> tuple[Load, Row]:
    paths = {f"paths.{split}": _folder(corpus, split) for split in ("train", "dev")}
    model = {f"components.{COREF}.model.@architectures": f"spacy_classic.{architecture}.v1"}
    return train("coref.cfg", f"{corpus}-{architecture}", {**paths, **model})


def _scores(
    corpus: str, nlp: Language, *, gold_mentions: bool = False, speakers: bool = True
) -> Row:
    coref, scored = nlp.get_pipe(COREF), []
    for example in Corpus(_folder(corpus, "test"), gold_preproc=True, coref=True)(nlp):
        doc, gold = nlp(example.predicted, disable=[COREF]), example.reference
        if gold_mentions:
            doc.spans["coref"] = [Span(doc, span.start, span.end) for span in gold.spans["coref"]]
        if not speakers:
            doc.spans.pop("speakers", None)
        scored.append(Example(coref(doc), gold))
    scores = coref.score(scored)
    return {heading: 100 * scores[f"coref_{key}_f"] for heading, key in KEYS.items()}


def _speed(nlp: Language) -> Row:
    def parsed(passage: unseen.Passage) -> Doc:
        doc = Doc.from_docs([sentence_doc(nlp, s.words, spaces=s.spaces) for s in passage])
        return nlp(doc, disable=[COREF])

    warm_up, timed = (list(map(parsed, part)) for part in unseen.passages(WORDS))
    return {"Words/s": sum(map(len, timed)) / one_pass(nlp.get_pipe(COREF).pipe, warm_up, timed)}


def _pronoun(doc: Doc) -> str:
    return doc.text[slice(*doc.spans["coref"].attrs["partial"])].lower()


def _on_book(n_words: int, nlp: Language) -> Row:
    """Read LitBank's excerpts end to end, with one name put into every fiftieth sentence."""
    examples = Corpus(_folder("LitBank", "train"))(nlp)
    sentences = (sentence.text for example in examples for sentence in example.reference.sents)
    texts = (f"Hester Vane smiled . {s}" if i % 50 == 0 else s for i, s in enumerate(sentences))
    doc = nlp(" ".join(" ".join(texts).split()[:n_words]), disable=[COREF])
    nlp("She is here to load the weights.")
    seconds, _ = cpu_seconds(nlp.get_pipe(COREF), doc)
    hers = Counter(span.label_ for span in doc.spans["coref"] if span.text == "Hester Vane")
    counts = {"Mentions of the name": hers.total(), "Their clusters": len(hers)}
    return {**counts, "Words/s": len(doc) / seconds, "Peak MB": peak_megabytes()}


def resolved_counts(doc: Doc, gold: Doc, threshold: float) -> tuple[int, int, int]:
    """Count the gold pronouns that could be replaced, those that are, and those rightly so.

    A name is right if it ends where the core of a gold mention of the pronoun's entity does.
    """
    mentions = gold.spans["coref"]
    pronouns = {m.start: m.label for m in mentions if len(m) == 1 and m[0].lower_ in REPLACED}
    ends = {
        (m.label, end)
        for m in mentions
        for end in range(m.start + 1, m.end + 1)
        if _may_end(m, end)
    }
    names = {span.start: name for span, name in doc._.coref.sure_pronouns(threshold)}
    put = {i: name for i, name in names.items() if i in pronouns and not is_pronoun(name)}
    return len(pronouns), len(put), sum((pronouns[i], name.end) in ends for i, name in put.items())


def _may_end(mention: Span, end: int) -> bool:
    return end == mention.end or mention.doc[end].lower_ in (",", "(", "'s", "’s", "who", "of")
