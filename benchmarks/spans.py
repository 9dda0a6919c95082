"""Print the F1, speed and training cost of the entity recognisers and the chunker, and the peers'.

Usage: python benchmarks/spans.py [SUITE...]
The suites are chunks, entities, knowledge, curve, bundled and neural.
docs/benchmarks.md has the method.
"""

from importlib import import_module
from typing import Any

import span_peers
from measure import Result, in_new_process
from report import Table, main, ratio

row = (table := Table({"Precision": "p", "Recall": "r", "F1": "f"})).row


def pipeline(function: str, *arguments: Any) -> Any:
    return getattr(import_module("span_pipelines"), function)(*arguments)


def beside_crfsuite(name: str, corpus: str) -> list[str]:
    ours = row(name, pipeline, "ours", corpus, {})
    data = in_new_process(pipeline, "sentences", corpus)
    peer = row(f"{name}, CRFsuite", span_peers.crfsuite, *data)
    words, segments = (ours.scores[key] for key in ("words", "segments"))
    return [
        ratio(f"{name} beside CRFsuite with its feature code", ours, peer),
        f"{name}, expected calibration error: marginals {words:.1%}, confidences {segments:.1%}",
    ]


def chunks() -> list[str]:
    notes = beside_crfsuite("CoNLL-2000", "conll")
    row("CoNLL-2000, with our own tagger", pipeline, "ours", "conll", {}, "test", None, False)
    return notes


def entities() -> list[str]:
    return [*beside_crfsuite("UNER", "uner"), *beside_crfsuite("WNUT-17", "wnut")]


def knowledge() -> list[str]:
    templates = import_module("spacy_classic.spans").NERSettings.templates
    no_vectors = [template for template in templates if "vector" not in template]
    results: list[Result] = [
        row(f"UNER dev, {name}", pipeline, "ours", "uner", model, "dev")
        for name, model in [
            ("no word knowledge", {"knowledge": None}),
            ("without the vectors", {"templates": no_vectors}),
            ("default", {}),
        ]
    ]
    gain = results[-1].scores["f"] - results[0].scores["f"]
    return [f"Gain from word knowledge on UNER dev: {100 * gain:.2f} F1"]


def curve() -> list[str]:
    for size in import_module("span_corpora").CURVE:
        name = f"UNER, {size:,} sentences" if size else "UNER, all 12,543 sentences"
        row(name, pipeline, "ours", "uner", {}, "test", size or 12_543)
        row(
            f"{name}, no word knowledge",
            pipeline,
            "ours",
            "uner",
            {"knowledge": None},
            "test",
            size or 12_543,
        )
        row(f"{name}, spaCy", pipeline, "spacys", size)
    return []


def bundled() -> list[str]:
    row("Bundled, on UNER", pipeline, "ours", "uner", None)
    row("Bundled, on GUM's names", pipeline, "ours", "gum", None)
    row("Bundled, on CoNLL-2000", pipeline, "ours", "conll", None, "test", None, False)
    return []


def neural() -> list[str]:
    row("UNER, BiLSTM-CRF", pipeline, "neural", "uner", "neural_ner")
    return []


if __name__ == "__main__":
    main(table, [chunks, entities, knowledge, curve, bundled, neural], __doc__)
