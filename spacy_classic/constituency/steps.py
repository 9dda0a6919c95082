"""A tree as a flat sequence of steps, in the order of its brackets: Open(label), a word, CLOSE."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from .analysis import Analysis, Phrase

ROOT_LABEL = "ROOT"
_ROOT_LABELS = ("", "ROOT", "TOP", "S1", "VROOT")


@dataclass(frozen=True, slots=True)
class Open:
    """The step that opens a node with this label."""

    label: str


CLOSE = None
Step = Any  # an Open, CLOSE, or else a word


def is_word(step: Step) -> bool:
    """Say whether a step is a word, and no bracket."""
    return step is not CLOSE and not isinstance(step, Open)


def is_root(step: Step) -> bool:
    """Say whether a step opens the node that treebanks put around each tree."""
    return isinstance(step, Open) and step.label.upper() in _ROOT_LABELS


def to_steps(words: Sequence[Any], analysis: Analysis) -> list[Step]:
    """Return a tree's steps, with a root only if no phrase covers it. Untagged words are bare."""
    tags, phrases = analysis
    covered = phrases[0][:2] == (0, len(words)) if phrases else len(words) == 1 and tags[0]
    waiting = [*reversed(phrases), *([] if covered else [Phrase(0, len(words), ROOT_LABEL)])]
    steps: list[Step] = []
    ends = []
    for i, (word, tag) in enumerate(zip(words, tags, strict=True)):
        while waiting and waiting[-1].start == i:
            ends.append(waiting[-1].end)
            steps.append(Open(waiting.pop().label))
        steps += (Open(tag), word, CLOSE) if tag else (word,)
        while ends and ends[-1] == i + 1:
            ends.pop()
            steps.append(CLOSE)
    return steps


def to_analysis(steps: Sequence[Step]) -> Analysis:
    """Return a tree's tags and phrases, without its empty nodes or a top "ROOT".

    A node over one bare word is its tag.
    """
    tags: list[str] = []
    phrases: list[Phrase] = []
    opened: list[int] = []
    for i, step in enumerate(steps):
        if isinstance(step, Open):
            opened.append(len(phrases))
            phrases.append(Phrase(len(tags), len(tags), step.label))
        elif step is not CLOSE:
            alone = isinstance(steps[i - 1], Open) and steps[i + 1] is CLOSE
            tags.append(steps[i - 1].label if alone else "")
        elif (k := opened.pop()) == 0 and steps[0].label == ROOT_LABEL:
            pass
        elif not (is_word(steps[i - 1]) and isinstance(steps[i - 2], Open)):
            phrases[k] = phrases[k]._replace(end=len(tags))
    return Analysis(tags, [phrase for phrase in phrases if phrase.start < phrase.end])


def without_root(steps: Sequence[Step]) -> list[Step]:
    """Drop a treebank's top node if it has one child, and otherwise call it "ROOT"."""
    if not is_root(steps[0]):
        return list(steps)
    inner = list(steps[1:-1])
    tops = sum(depth == 0 and step is not CLOSE for step, depth in with_depths(inner))
    return inner if tops == 1 and not is_word(inner[0]) else [Open(ROOT_LABEL), *inner, CLOSE]


def with_depths(steps: Iterable[Step]) -> Iterator[tuple[Step, int]]:
    """Yield each step with the number of nodes around it."""
    depth = 0
    for step in steps:
        depth -= step is CLOSE
        yield step, depth
        depth += isinstance(step, Open)
