"""Chunking on CoNLL-2000, beside CRFsuite."""

from collections.abc import Iterator
from functools import partial

from corpora.spans import CONLL_2000
from harness.results import Row
from harness.tables import table
from peers import taggers
from pipelines import assess, blank, fit, on_sentences

CHUNKER = "classic_chunker"
WORDS = 400_000


@table(peers=["python-crfsuite"], beside=["Words/s", "CRFsuite"])
def given_tags() -> Iterator[Row]:
    """The CRF and CRFsuite, both given the file's tags."""
    load, cost = fit({CHUNKER: {}}, CONLL_2000.examples)
    speed = on_sentences(WORDS, tagged=True)
    yield {"System": "CRF"} | assess(load, CONLL_2000.score_with_calibration, speed) | cost
    task = CONLL_2000.task(WORDS)
    for trainer in taggers.TRAINERS:
        yield from taggers.crfsuite(task, trainer, taggers.chunk_features)


@table()
def given_words() -> Iterator[Row]:
    """The chunker with a tagger of its own, trained here and as it is bundled."""
    corpus, speed = CONLL_2000._replace(tagged=False), on_sentences(WORDS)
    load, cost = fit({CHUNKER: {}}, corpus.examples)
    yield {"System": "CRF, from words alone"} | assess(load, corpus.score, speed) | cost
    bundled = partial(blank, {CHUNKER: {}})
    yield {"System": "Bundled, from words alone"} | assess(bundled, corpus.score, speed)
