"""Training, scoring and timing a spaCy pipeline, each in a process of its own."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

import spacy
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.training.initialize import init_nlp

from corpora import scratch, unseen
from harness.measure import (
    cpu_seconds,
    in_new_process,
    one_pass,
    peak_megabytes,
    run_python,
    training_cost,
)
from harness.results import ROOT, Row

# These go to other processes, so they are functions of a module, or partials of such.
Load = Callable[[], Language]
Score = Callable[[Language], Row]
Read = Callable[[Language], Iterable[Example]]
Pipes = Mapping[str, dict[str, Any]]

CONFIGS = ROOT / "configs"
PRETOKENIZED = {"nlp.tokenizer.@tokenizers": "spacy_classic.Pretokenized.v1"}
GREEDY = {"components.classic_dep_parser.beam": 1}


def blank(pipes: Pipes, config: Mapping[str, Any] | None = None) -> Language:
    """Return an English pipeline of these factories with their settings."""
    nlp = spacy.blank("en", config=spacy.util.dot_to_dict(dict(config or {})))
    for factory, settings in pipes.items():
        nlp.add_pipe(factory, config=settings)
    return nlp


def fit(pipes: Pipes, read: Read, config: Mapping[str, Any] | None = None) -> tuple[Load, Row]:
    """Fit a pipeline by `initialize`. Return what loads it, and the cost without the reading.

    The next call writes over the saved pipeline.
    """
    folder = scratch("fitted")
    return partial(spacy.load, folder), in_new_process(_fit, pipes, read, config, folder)


def fit_config(config: str, overrides: Mapping[str, object]) -> tuple[Load, Row]:
    """Do as `fit` does with one of configs/ that has no network. The cost includes the reading."""
    folder = scratch("fitted")
    return partial(spacy.load, folder), in_new_process(_fit_config, config, overrides, folder)


def train(config: str | Path, name: str, overrides: Mapping[str, object]) -> tuple[Load, Row]:
    """Run `spacy train` on one of configs/. Return what loads its best step, and the cost."""
    options = (f"--{setting}={value}" for setting, value in overrides.items())
    folder = scratch(name)
    cost = run_python("-m", "spacy", "train", CONFIGS / config, "-o", folder, *options)
    return partial(spacy.load, folder / "model-best"), cost.of_training()


def assess(load: Load, score: Score | None = None, speed: Score | None = None) -> Row:
    """Return a pipeline's scores and speed. It is timed first, so it has seen no other text."""
    return in_new_process(_assess, load, score, speed)


def on_sentences(n_words: int, *, tagged: bool = False) -> Score:
    """Return what times a pipeline on unseen sentences, each of them a Doc made beforehand."""
    return partial(_on_sentences, n_words, tagged)


def from_text(n_words: int) -> Score:
    """Return what times a pipeline on the same sentences as strings, with its tokenizer."""
    return partial(_from_text, n_words)


def on_texts(texts: Callable[[], tuple[list[str], list[str]]], *, as_docs: bool = False) -> Score:
    """Return what times a pipeline on the second of two lists of texts, or on Docs made of them."""
    return partial(_on_texts, texts, as_docs)


def sentence_doc(nlp: Language, words: Sequence[str], **annotation: Any) -> Doc:
    """Return a Doc that is one sentence of these words."""
    return Doc(nlp.vocab, words, sent_starts=[i == 0 for i in range(len(words))], **annotation)


def _fit(pipes: Pipes, read: Read, config: Mapping[str, Any] | None, folder: Path) -> Row:
    nlp = blank(pipes, config)
    examples = list(read(nlp))
    cost = training_cost(nlp.initialize, lambda: examples)
    nlp.to_disk(folder)
    return cost


def _fit_config(config: str, overrides: Mapping[str, object], folder: Path) -> Row:
    seconds, nlp = cpu_seconds(init_nlp, spacy.util.load_config(CONFIGS / config, dict(overrides)))
    cost = {"Training, s": seconds, "Peak MB": peak_megabytes()}
    nlp.to_disk(folder)
    return cost


def _assess(load: Load, score: Score | None, speed: Score | None) -> Row:
    nlp = load()
    timing = speed(nlp) if speed else {}
    return (score(nlp) if score else {}) | timing


def _on_sentences(n_words: int, tagged: bool, nlp: Language) -> Row:
    warm_up, timed = (
        [sentence_doc(nlp, s.words, spaces=s.spaces, tags=s.tags if tagged else None) for s in part]
        for part in unseen.sentences(n_words)
    )
    return {"Words/s": sum(map(len, timed)) / one_pass(nlp.pipe, warm_up, timed)}


def _from_text(n_words: int, nlp: Language) -> Row:
    warm_up, timed = unseen.sentences(n_words)
    seconds = one_pass(nlp.pipe, [s.text for s in warm_up], [s.text for s in timed])
    return {"From text, words/s": unseen.count_words(timed) / seconds}


def _on_texts(
    texts: Callable[[], tuple[list[str], list[str]]], as_docs: bool, nlp: Language
) -> Row:
    warm_up, timed = (list(map(nlp.make_doc, part)) if as_docs else part for part in texts())
    heading = "On Docs, texts/s" if as_docs else "Texts/s"
    return {heading: len(timed) / one_pass(nlp.pipe, warm_up, timed)}
