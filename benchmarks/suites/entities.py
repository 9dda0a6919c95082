"""Named entities, beside CRFsuite and spaCy."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from corpora.names import name_scores, universal_ner
from corpora.spans import UNER, WNUT, SpanCorpus
from harness.results import Row
from harness.tables import table
from peers import spacy_models, taggers
from pipelines import assess, blank, fit, on_sentences, train
from spacy_classic.spans import NERSettings

NER = "classic_ner"
WORDS, NEURAL_WORDS = 400_000, 100_000
# How many of UNER's sentences the learning curve trains on, and spaCy's steps on them
CURVE = {100: 1000, 300: 1400, 1000: 2400, 12_543: 5000}


@table(peers=["python-crfsuite"], beside=["Words/s", "CRFsuite"])
def uner() -> Iterator[Row]:
    """The CRF and CRFsuite on Universal NER."""
    return _beside_crfsuite(UNER)


@table(peers=["python-crfsuite"], beside=["Words/s", "CRFsuite"])
def wnut() -> Iterator[Row]:
    """The CRF and CRFsuite on WNUT-17."""
    return _beside_crfsuite(WNUT)


@table()
def bilstm() -> Iterator[Row]:
    """The BiLSTM-CRF on Universal NER."""
    overrides = {f"paths.{split}": UNER.path(split) for split in ("train", "dev")}
    options = {"vars.ignore": "OTH", "vars.gold_preproc": "true"}
    load, cost = train("neural_ner.cfg", "neural-ner", {**overrides, **options})
    yield {"System": "BiLSTM-CRF"} | assess(load, UNER.score, on_sentences(NEURAL_WORDS)) | cost


@table()
def knowledge() -> Iterator[Row]:
    """What word clusters and vectors add, on Universal NER's dev set."""
    dev = UNER._replace(scored_split="dev")
    no_vectors = [template for template in NERSettings.templates if "vector" not in template]
    for name, model in {
        "None": {"knowledge": None},
        "All but the vectors": {"templates": no_vectors},
        "All": {},
    }.items():
        yield {"Word knowledge": name} | _trained(dev, model)


@table()
def curve() -> Iterator[Row]:
    """The CRF as its training set grows."""
    for size in CURVE:
        for name, model in {"CRF": {}, "CRF, no word knowledge": {"knowledge": None}}.items():
            yield {"System": f"{size:,} sentences, {name}"} | _trained(
                UNER._replace(size=size), model
            )


@table()
def spacy_trained() -> Iterator[Row]:
    """spaCy's entity recogniser on the same draws."""
    for size, steps in CURVE.items():
        docs = partial(UNER._replace(size=size).docs, blank({}))
        load, cost = spacy_models.trained("ner", docs, steps=steps)
        name = f"{size:,} sentences, spaCy's `efficiency`"
        yield {"System": name} | assess(load, UNER.score) | cost


@table(peers=[spacy_models.SMALL], beside=["Words/s", "`en_core_web_sm`"])
def bundled() -> Iterator[Row]:
    """The bundled weights and spaCy's, on the sentences of Universal NER."""
    score = partial(name_scores, documents=list(universal_ner()))
    yield {"System": "Bundled"} | assess(partial(blank, {NER: {}}), score, on_sentences(WORDS))
    for name, peer in spacy_models.small("ner").items():
        yield {"System": name} | assess(peer, score, on_sentences(NEURAL_WORDS))


def _beside_crfsuite(corpus: SpanCorpus) -> Iterator[Row]:
    for name, model, score in [
        ("CRF", {}, corpus.score_with_calibration),
        ("CRF, no word knowledge", {"knowledge": None}, corpus.score),
    ]:
        load, cost = fit({NER: {"model": model}}, corpus.examples)
        yield {"System": name} | assess(load, score, on_sentences(WORDS)) | cost
    task = corpus.task(WORDS)
    for trainer in taggers.TRAINERS:
        yield from taggers.crfsuite(task, trainer, taggers.word_features)


def _trained(corpus: SpanCorpus, model: dict[str, Any]) -> Row:
    load, cost = fit({NER: {"model": model}}, corpus.examples)
    return assess(load, corpus.score) | cost
