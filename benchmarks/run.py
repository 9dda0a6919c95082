"""Print our accuracy, speed, training time and peak memory beside each peer's.

Usage: python benchmarks/run.py [SUITE...]
The suites are hmm, baum_welch, memm, crf, neural, parser, neural_parser, bundled, languages,
neural_thai and language_peers. docs/benchmarks.md has the method.
"""

from functools import partial
from importlib import import_module
from typing import Any

import taggers
from measure import Result, in_new_process
from report import Table, main, ratio

SCORES = {
    "XPOS": "tag_acc",
    "UPOS": "pos_acc",
    "Feats": "morph_acc",
    "Lemmas": "lemma_acc",
    "UAS": "dep_uas",
    "LAS": "dep_las",
}
TAGS_ONLY = {"morphology": False}  # as the peer taggers
GREEDY = {"components.classic_dep_parser.beam": 1}
PRETOKENIZED = {"nlp.tokenizer.@tokenizers": "spacy_classic.Pretokenized.v1"}
LANGUAGES = (
    ("Turkish", "ud-turkish-imst", {"nlp.lang": "tr"}),
    ("Thai", "ud-thai-tud", {"nlp.lang": "th"} | PRETOKENIZED),
    ("Latin", "ud-latin-perseus", {"nlp.lang": "la"}),
)

row = (table := Table(SCORES)).row


def pipeline(function: str, *arguments: Any) -> Result:
    """Call into pipelines.py, which only the processes that need spaCy import."""
    return getattr(import_module("pipelines"), function)(*arguments)


def hmm() -> list[str]:
    ours = row("HMM", pipeline, "ours", {"classic_hmm_tagger": TAGS_ONLY})
    peer = row("NLTK TnT", taggers.tnt)
    row("HMM, exact", pipeline, "ours", {"classic_hmm_tagger": TAGS_ONLY | {"beam": None}})
    row(
        "HMM, bigram", pipeline, "ours", {"classic_hmm_tagger": TAGS_ONLY | {"model": {"order": 2}}}
    )
    row(
        "Most frequent tag",
        pipeline,
        "ours",
        {"classic_hmm_tagger": TAGS_ONLY | {"model": {"order": 1}}},
    )
    return [ratio("HMM beside TnT", ours, peer)]


def baum_welch() -> list[str]:
    for n in (20, 200):
        row(f"HMM, {n} tagged paragraphs", pipeline, "baum_welch", n, [])
        row(f"HMM, {n} tagged paragraphs, Baum-Welch", pipeline, "baum_welch", n, ["unlabelled"])
    row("HMM, a dictionary alone, Baum-Welch", pipeline, "baum_welch", 0, ["dictionary"])
    return []


def memm() -> list[str]:
    row("MEMM", pipeline, "ours", {"classic_memm_tagger": TAGS_ONLY})
    return []


def neural() -> list[str]:
    row("BiLSTM-CRF", pipeline, "neural", "BiLSTMCRF")
    row("Window classifier", pipeline, "neural", "WindowClassifier")
    return []


def crf() -> list[str]:
    ours = row("CRF", pipeline, "ours", {"classic_crf_tagger": TAGS_ONLY})
    row("CRF, with features", pipeline, "ours", {"classic_crf_tagger": {}})
    plain = TAGS_ONLY | {"model": {"knowledge": None}}
    row("CRF, no word knowledge", pipeline, "ours", {"classic_crf_tagger": plain})
    decoder = partial(taggers.crfsuite, bare=True)
    bare = row("CRFsuite, 13 features, decoder alone", decoder, "lbfgs", taggers.light_features)
    lbfgs = row("CRFsuite, L-BFGS", taggers.crfsuite, "lbfgs", taggers.full_features)
    row("CRFsuite, perceptron", taggers.crfsuite, "ap", taggers.full_features)
    fitted = {"SGD": ours}
    for name, algorithm in (("L-BFGS", "lbfgs"), ("perceptron", "perceptron")):
        config = TAGS_ONLY | {"model": {"algorithm": algorithm}}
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
    beam = row("CRF and parser", pipeline, "ours", pipes)
    greedy = row("CRF and parser, `beam=1`", pipeline, "last_trained", GREEDY)
    peer = row("spaCy tagger and parser", pipeline, "spacys")
    return [
        ratio("CRF and parser beside spaCy", beam, peer),
        ratio("With `beam=1`", greedy, peer),
        f"Arc confidences: expected calibration error {greedy.scores['calibration_error']:.1%}",
        "Words/s in one sentence of "
        + ", ".join(f"{n:,} words: {speed:,.0f}" for n, speed in greedy.scores["growth"].items()),
    ]


def neural_parser() -> list[str]:
    row("CRF and BiLSTM parser", pipeline, "neural_parser", "BiLSTMParser")
    row("CRF and Chen-Manning parser", pipeline, "neural_parser", "ChenManningParser")
    return []


def bundled() -> list[str]:
    row("Bundled pipeline", pipeline, "bundled", {})
    row("Bundled pipeline, `beam=1`", pipeline, "bundled", GREEDY)
    row("Bundled pipeline, on GUM", pipeline, "bundled_on_gum")
    for name in ("HMM", "MEMM"):
        row(f"Bundled {name}", pipeline, "bundled_tagger", f"classic_{name.lower()}_tagger")
    raw = row("Bundled pipeline, from raw text", pipeline, "raw_text")
    rules = in_new_process(pipeline, "golden_rules").scores
    return [
        f"Sentences from raw text: F1 {100 * raw.scores['sents_f']:.2f}",
        f"Golden rules: {rules['passed']} of {rules['rules']}",
    ]


def languages() -> list[str]:
    for name, corpus, overrides in LANGUAGES:
        config = "dep_parser.cfg" if name == "Thai" else "pipeline.cfg"  # Thai has no lemmas
        row(f"{name}, {config}", pipeline, "language", corpus, config, overrides)
        row(f"{name}, hmm_tagger.cfg", pipeline, "language", corpus, "hmm_tagger.cfg", overrides)
    return []


def neural_thai() -> list[str]:
    row("Thai, neural_dep_parser.cfg", pipeline, "neural_language", *LANGUAGES[1][1:])
    return []


def language_peers() -> list[str]:
    for name, corpus, overrides in LANGUAGES:
        row(f"{name}, spaCy", pipeline, "spacys_language", corpus, overrides["nlp.lang"])
    return []


if __name__ == "__main__":
    main(
        table,
        [
            hmm,
            baum_welch,
            memm,
            crf,
            neural,
            parser,
            neural_parser,
            bundled,
            languages,
            neural_thai,
            language_peers,
        ],
        __doc__,
    )
