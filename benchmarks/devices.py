"""Print the speed of the networks on one CPU core and, if there is one, on a GPU.

Usage: python benchmarks/devices.py [SUITE...]
The suites are tagger, parser, coreference and texts. docs/neural.md has the method.
"""

import gc
import os
import sys
import time
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

import spacy
from spacy.language import Language
from spacy.training import Example
from spacy.training.batchers import minibatch_by_words
from thinc.api import Adam, fix_random_seed, get_current_ops
from thinc.compat import has_cupy_gpu

import sentiment_data
from measure import ROOT, Result, in_new_process, treebank
from report import header, row, run_suites
from spacy_classic.formats.corpus import Corpus

BATCH_WORDS = (1000, 10_000)  # that of the configs, and one that gives a GPU more to do at once
WORDS = 30_000  # of each corpus
SECONDS = 4  # each figure has whole passes for at least so long


def treebank_examples(nlp: Language) -> Iterator[Example]:
    return Corpus(treebank("ud-english-ewt", "train"), gold_preproc=True)(nlp)


def litbank_examples(nlp: Language) -> Iterator[Example]:
    folder = ROOT / "assets" / "litbank-coref" / "conll"
    return Corpus(folder, gold_preproc=True, coref=True)(nlp)


def review_examples(nlp: Language) -> Iterator[Example]:
    for text, rating in sentiment_data.sst2("train"):
        cats = {"positive": rating > 0, "negative": rating < 0}
        yield Example.from_dict(nlp.make_doc(text), {"cats": cats})


def wall_seconds(work: Callable[[Any], Any], inputs: Callable[[], Any]) -> float:
    """The best pass, after one that fills the caches and compiles a GPU's kernels."""
    times: list[float] = []
    while len(times) < 2 or sum(times[1:]) < SECONDS:
        data = inputs()
        wait_for_device()
        start = time.perf_counter()
        work(data)
        wait_for_device()
        times.append(time.perf_counter() - start)
    return min(times[1:])


def wait_for_device() -> None:
    if (ops := get_current_ops()).device_type == "gpu":
        ops.xp.cuda.Device().synchronize()


def timed(gpu: bool, factories: list[str], architecture: str, read: Callable) -> Result:
    """Words a second of the last pipe alone: in training with each size of batch, and in use."""
    if gpu:
        spacy.require_gpu()
    fix_random_seed(0)
    nlp = spacy.blank("en")
    for factory in factories[:-1]:
        nlp.add_pipe(factory)
    model = {"@architectures": f"spacy_classic.{architecture}.v1"}
    pipe = nlp.add_pipe(factories[-1], config={"model": model})
    examples = next(minibatch_by_words(read(nlp), WORDS, tolerance=0))
    n_words, optimizer = sum(map(len, examples)), Adam(0.002, use_averages=True)
    pipe.initialize(lambda: examples, nlp=nlp)
    docs = list(nlp.pipe((eg.predicted.copy() for eg in examples), disable=factories[-1:]))
    gc.freeze()

    def learn(batches: list[list[Example]]) -> None:
        for batch in batches:
            pipe.update(batch, drop=0.3, sgd=optimizer)

    seconds = {
        f"training, {size:,} words a batch": wall_seconds(
            learn, lambda size=size: list(minibatch_by_words(examples, size))
        )
        for size in BATCH_WORDS
    }
    seconds["use"] = wall_seconds(
        lambda own: deque(pipe.pipe(own, batch_size=1000), 0), lambda: [d.copy() for d in docs]
    )
    return Result({task: n_words / own for task, own in seconds.items()})


def compare(factories: list[str], architecture: str, read: Callable) -> None:
    devices = [False, True] if has_cupy_gpu else [False]
    cpu, *gpu = (in_new_process(timed, own, factories, architecture, read) for own in devices)
    header(f"{architecture}, words/s", "One CPU core", *["GPU", "Ratio"] * len(gpu))
    for task, speed in cpu.scores.items():
        cells = [f"{gpu[0].scores[task]:,.0f}", f"{gpu[0].scores[task] / speed:.1f}"] if gpu else []
        row(task, f"{speed:,.0f}", *cells)


def tagger() -> None:
    compare(["classic_neural_tagger"], "BiLSTMCRF", treebank_examples)


def parser() -> None:
    compare(["classic_crf_tagger", "classic_neural_dep_parser"], "BiLSTMParser", treebank_examples)


def coreference() -> None:
    pipes = ["classic_crf_tagger", "classic_dep_parser", "classic_coref"]
    compare(pipes, "MentionRanker", litbank_examples)


def texts() -> None:
    for architecture in ("TextCNN", "TextBiLSTM"):
        compare(["textcat"], architecture, review_examples)


if __name__ == "__main__":
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # for the new processes
    if not has_cupy_gpu:
        print("cupy finds no GPU, so only the CPU is timed.", file=sys.stderr)
    run_suites([tagger, parser, coreference, texts], __doc__)
