"""The treebank parsers on GUM, MASC and CRAFT, scored as EVALB does."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

import spacy_classic
from corpora import find
from harness.measure import cpu_seconds
from harness.results import Row
from harness.scores import accuracy
from harness.tables import table
from pipelines import assess, blank, fit, sentence_doc
from spacy_classic.constituency.scorer import score_brackets
from spacy_classic.formats.corpus import Corpus

PARSER, HISTORY = "classic_pcfg_parser", "classic_history_parser"
WARM_UP_SENTENCES = 50
KEYS = {
    "F1": "spans_constituents_f",
    "Up to 40 words": "constituents_f_40",
    "Exact": "constituents_exact",
}


@table()
def gum() -> Iterator[Row]:
    """The latent grammar, trained on GUM."""
    yield _trained("GUM", "latent")


@table()
def textbook() -> Iterator[Row]:
    """The treebank grammar and the lexicalized one, trained on GUM."""
    for kind in ("treebank", "lexicalized"):
        yield _trained("GUM", kind)


@table()
def history() -> Iterator[Row]:
    """The history-based parser, trained on GUM and bundled."""
    load, cost = fit({HISTORY: {}}, Corpus(_path("GUM", "train"), gold_preproc=True))
    yield {"Parser": "GUM, history-based"} | assess(load, partial(_on_test_set, "GUM")) | cost
    for treebank in ("GUM", "MASC"):
        scores = assess(partial(blank, {HISTORY: {}}), partial(_on_test_set, treebank))
        yield {"Parser": f"Bundled history-based, on {treebank}"} | scores


@table()
def craft() -> Iterator[Row]:
    """The latent grammar, trained on CRAFT."""
    yield _trained("CRAFT", "latent")


@table()
def bundled() -> Iterator[Row]:
    """The bundled grammar."""
    for name, treebank, pipes in [
        ("Bundled, on GUM", "GUM", [PARSER]),
        ("Bundled after the CRF tagger, on GUM", "GUM", ["classic_crf_tagger", PARSER]),
        ("Bundled, on MASC", "MASC", [PARSER]),
        ("Bundled after the CRF tagger, on MASC", "MASC", ["classic_crf_tagger", PARSER]),
        ("Bundled, on CRAFT", "CRAFT", [PARSER]),
    ]:
        load = partial(spacy_classic.load, enable=pipes)
        yield {"Parser": name} | assess(load, partial(_on_test_set, treebank))


def _trained(treebank: str, kind: str) -> Row:
    load, cost = fit({PARSER: {"kind": kind}}, Corpus(_path(treebank, "train"), gold_preproc=True))
    return (
        {"Parser": f"{treebank}, `{kind}`"} | assess(load, partial(_on_test_set, treebank)) | cost
    )


def _path(treebank: str, split: str) -> Path:
    return find(f"training/treebanks/{treebank.lower()}/{split}.ptb")


def _on_test_set(treebank: str, nlp: Language) -> Row:
    """Score and time one pass over the test set, after some sentences of the dev set."""

    def inputs(docs: list[Doc]) -> list[Doc]:
        return [sentence_doc(nlp, [token.text for token in doc]) for doc in docs]

    dev, gold = (list(Corpus(None).docs(_path(treebank, s), nlp)) for s in ("dev", "test"))
    list(nlp.pipe(inputs(dev[:WARM_UP_SENTENCES])))
    seconds, found = cpu_seconds(list, nlp.pipe(inputs(gold)))
    examples = list(map(Example, found, gold))
    scores = score_brackets(examples)
    tags = accuracy(a.tag == b.tag for eg in examples for a, b in zip(eg.x, eg.y, strict=True))
    row: Row = {heading: 100 * scores[key] for heading, key in KEYS.items()}
    return row | {"Tags": tags, "Words/s": sum(map(len, gold)) / seconds}
