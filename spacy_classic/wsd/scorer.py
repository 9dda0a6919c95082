"""Precision, recall and F1 of senses, as the Senseval tasks count them."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.training import Example

from ..core.scoring import letter_offsets
from .view import GROUP


def score_senses(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return precision, recall and F1. A gold span's answer is the sense on its last character."""
    n = answered = right = 0
    for example in examples:
        found = {
            end: span.label_
            for start, last, span in _extents(example.predicted)
            for end in range(start + 1, last + 1)
        }
        for _, end, span in _extents(example.reference):
            n, answered = n + 1, answered + (end in found)
            right += found.get(end) in (span.label_, *span.kb_id_.split())
    scores = {
        "p": right / (answered or 1),
        "r": right / (n or 1),
        "f": 2 * right / (n + answered or 1),
    }
    return {f"spans_senses_{name}": value if n else None for name, value in scores.items()}


def make_sense_scorer() -> Callable:
    """Return the scorer of `classic_lesk` and `classic_wsd`."""
    return score_senses


def _extents(doc: Any) -> list[tuple[int, int, Any]]:
    """In the text without its whitespace."""
    at = letter_offsets(doc)
    return [(at[span.start], at[span.end], span) for span in doc.spans.get(GROUP, ())]
