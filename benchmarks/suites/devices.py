"""The speed of the networks on one CPU core and, if there is one, on a GPU."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import Adam, fix_random_seed, get_current_ops
from thinc.compat import has_cupy_gpu

from corpora import EWT, find, ratings, treebank
from harness.measure import in_new_process, one_pass, wall_pass
from harness.results import Row
from harness.tables import table
from pipelines import Read, blank
from spacy_classic.formats.corpus import Corpus

BATCH_WORDS = (1000, 10_000)  # that of the configs, and one that gives a GPU more to do at once
WARM_UP_WORDS, WORDS = 10_000, 30_000  # for each figure
TAGGER, PARSER = "classic_crf_tagger", "classic_dep_parser"


@table()
def networks() -> Iterator[Row]:
    """Each network alone, in training and in use."""
    ewt = Corpus(treebank(EWT, "train"), gold_preproc=True)
    litbank = Corpus(find("assets/litbank-coref/conll"), gold_preproc=True, coref=True)
    for architecture, factories, read in [
        ("BiLSTMCRF", ["classic_neural_tagger"], ewt),
        ("BiLSTMParser", [TAGGER, "classic_neural_dep_parser"], ewt),
        ("MentionRanker", [TAGGER, PARSER, "classic_coref"], litbank),
        ("TextCNN", ["textcat"], ratings.sst2_examples),
        ("TextBiLSTM", ["textcat"], ratings.sst2_examples),
    ]:
        for device in ("CPU", "GPU") if has_cupy_gpu else ("CPU",):
            speeds = in_new_process(_speeds, device, factories, architecture, read)
            yield {"Network": f"`{architecture}`, {device}"} | speeds


def _speeds(device: str, factories: list[str], architecture: str, read: Read) -> Row:
    """Time the last pipe alone. Each figure has sentences of its own, after a shared warm-up."""
    if device == "GPU":
        spacy.require_gpu()
    fix_random_seed(0)
    model = {"@architectures": f"spacy_classic.{architecture}.v1"}
    nlp = blank({factory: {} for factory in factories[:-1]} | {factories[-1]: {"model": model}})
    pipe, optimizer = nlp.get_pipe(factories[-1]), Adam(0.002, use_averages=True)
    warm_up, *training, use = _parts(read(nlp), [WARM_UP_WORDS, WORDS, WORDS, WORDS])
    pipe.initialize(lambda: [*warm_up, *training[0], *training[1]], nlp=nlp)

    def learn(size: int, examples: list[Example]) -> Iterator[Any]:
        for batch in minibatch_by_words(examples, size):
            yield pipe.update(batch, drop=0.3, sgd=optimizer)

    row: Row = {}
    for size, examples in zip(BATCH_WORDS, training, strict=True):
        speed = _words_a_second(partial(learn, size), warm_up, examples)
        row[f"Training in batches of {size:,}, words/s"] = speed
    docs = (_before_last_pipe(nlp, examples) for examples in (warm_up, use))
    return row | {"In use, words/s": _words_a_second(partial(pipe.pipe, batch_size=1000), *docs)}


def _parts(examples: Iterable[Example], sizes: list[int]) -> list[list[Example]]:
    batches = minibatch_by_words(examples, iter([*sizes, *sizes]), tolerance=0)
    return [next(batches) for _ in sizes]


def _before_last_pipe(nlp: Language, examples: list[Example]) -> list[Any]:
    return list(nlp.pipe((eg.predicted.copy() for eg in examples), disable=nlp.pipe_names[-1:]))


def _words_a_second(run: Callable[[list], Iterable], warm_up: list, unseen: list) -> float:
    """Time one pass: in CPU time, or on a GPU by the clock, until the device has finished."""
    timed = wall_pass if get_current_ops().device_type == "gpu" else one_pass
    return sum(map(len, unseen)) / timed(run, warm_up, unseen)
