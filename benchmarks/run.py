"""Print our accuracy, speed, training time and peak memory beside each peer's.

Usage: python benchmarks/run.py [SUITE...]
The suites are hmm, crf, parser, bundled and languages. docs/benchmarks.md has the method.
"""

import os
import sys
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any

import taggers
from measure import Result, in_new_process

SCORES = {
    "XPOS": "tag_acc",
    "UPOS": "pos_acc",
    "Lemmas": "lemma_acc",
    "UAS": "dep_uas",
    "LAS": "dep_las",
}
COSTS = {
    "Words/s": "speed",
    "First pass": "first_speed",
    "From text": "raw_speed",
    "Training, s": "seconds",
    "Peak MB": "megabytes",
}
PRETOKENIZED = {"nlp.tokenizer.@tokenizers": "spacy_classic.Pretokenized.v1"}


def pipeline(function: str, *arguments: Any) -> Result:
    """Call into pipelines.py, which only the processes that need spaCy import."""
    return getattr(import_module("pipelines"), function)(*arguments)


def row(name: str, benchmark: Callable[..., Result], *arguments: Any) -> Result:
    result = in_new_process(benchmark, *arguments)
    scores = (result.scores.get(key) for key in SCORES.values())
    costs = (getattr(result, key) for key in COSTS.values())
    cells = [
        *("" if score is None else f"{100 * score:.2f}" for score in scores),
        *("" if cost is None else f"{cost:,.{int(cost < 10)}f}" for cost in costs),
    ]
    print(f"| {name} | {' | '.join(cells)} |", flush=True)
    return result


def ratio(what: str, ours: Result, peer: Result) -> str:
    best, first = ours.speed / peer.speed, ours.first_speed / peer.first_speed
    return f"{what}: {best:.1f} times its speed ({first:.1f} on the first pass)"


def hmm() -> list[str]:
    ours = row("HMM", pipeline, "ours", {"classic_hmm_tagger": {}})
    peer = row("NLTK TnT", taggers.tnt)
    row("HMM, exact", pipeline, "ours", {"classic_hmm_tagger": {"beam": None}})
    row("HMM, bigram", pipeline, "ours", {"classic_hmm_tagger": {"model": {"order": 2}}})
    return [ratio("HMM beside TnT", ours, peer)]


def crf() -> list[str]:
    ours = row("CRF", pipeline, "ours", {"classic_crf_tagger": {}})
    decoder = partial(taggers.crfsuite, bare=True)
    bare = row("CRFsuite, 13 features, decoder alone", decoder, "lbfgs", taggers.light_features)
    lbfgs = row("CRFsuite, L-BFGS", taggers.crfsuite, "lbfgs", taggers.full_features)
    row("CRFsuite, perceptron", taggers.crfsuite, "ap", taggers.full_features)
    fitted = {"SGD": ours}
    for name, algorithm in (("L-BFGS", "lbfgs"), ("perceptron", "perceptron")):
        config = {"model": {"algorithm": algorithm}}
        fitted[name] = row(f"CRF, {name}", pipeline, "ours", {"classic_crf_tagger": config})
    return [
        ratio("CRF beside CRFsuite's bare decoder", ours, bare),
        ratio("CRF beside CRFsuite with its feature code", ours, lbfgs),
        f"CRF training: {ours.seconds / lbfgs.seconds:.2f} of CRFsuite's L-BFGS time",
        "CRF expected calibration error: "
        + ", ".join(f"{name} {r.scores['calibration_error']:.1%}" for name, r in fitted.items()),
    ]


def parser() -> list[str]:
    pipes: dict[str, Any] = {"classic_crf_tagger": {}, "classic_dep_parser": {}}
    ours = row("CRF and parser", pipeline, "ours", pipes)
    peer = row("spaCy tagger and parser", pipeline, "spacys")
    return [ratio("CRF and parser beside spaCy", ours, peer)]


def bundled() -> list[str]:
    row("Bundled pipeline", pipeline, "bundled")
    raw = row("Bundled pipeline, from raw text", pipeline, "raw_text")
    rules = in_new_process(pipeline, "golden_rules").scores
    return [
        f"Sentences from raw text: F1 {100 * raw.scores['sents_f']:.2f}",
        f"Golden rules: {rules['passed']} of {rules['rules']}",
    ]


def languages() -> list[str]:
    for name, corpus, overrides in (
        ("Turkish", "ud-turkish-imst", {"nlp.lang": "tr"}),
        ("Thai", "ud-thai-tud", {"nlp.lang": "th"} | PRETOKENIZED),
        ("Latin", "ud-latin-perseus", {"nlp.lang": "la"}),
    ):
        config = "dep_parser.cfg" if name == "Thai" else "pipeline.cfg"  # Thai has no lemmas
        row(f"{name}, {config}", pipeline, "language", corpus, config, overrides)
        row(f"{name}, hmm_tagger.cfg", pipeline, "language", corpus, "hmm_tagger.cfg", overrides)
    return []


def main(names: list[str]) -> None:
    suites = {suite.__name__: suite for suite in (hmm, crf, parser, bundled, languages)}
    if set(names) - set(suites):
        sys.exit(__doc__)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(f"| System | {' | '.join([*SCORES, *COSTS])} |")
    print("|---|" + "--:|" * (len(SCORES) + len(COSTS)))
    notes = [note for name in names or suites for note in suites[name]()]
    print("", *(f"- {note}" for note in notes), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
