"""SQuAD's exact match and F1, which ignore letter case, signs and English articles."""

import re
import string
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from spacy.training import Example

from .view import GROUP

_SIGNS = str.maketrans("", "", string.punctuation)


def answer_words(text: str) -> list[str]:
    """Return the words by which two answers are compared."""
    return re.sub(r"\b(a|an|the)\b", " ", text.lower().translate(_SIGNS)).split()


def answer_scores(found: str, right: Sequence[str]) -> tuple[float, float]:
    """Return an answer's best exact match and F1. Where none is right, only "" scores."""
    words, best = answer_words(found), (0.0, 0.0)
    for theirs in map(answer_words, right or [""]):
        shared = (Counter(words) & Counter(theirs)).total()
        f1 = 2 * shared / (len(words) + len(theirs)) if words or theirs else 1.0
        best = max(best[0], words == theirs), max(best[1], f1)
    return best


def score_reading(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the means of those over the examples that have gold answers, or are known not to."""
    rows = [
        answer_scores(
            next((span.text for span in example.predicted.spans.get(GROUP, ())), ""),
            [span.text for span in example.reference.spans[GROUP]],
        )
        for example in examples
        if GROUP in example.reference.spans
    ]
    means = [sum(column) / len(rows) for column in zip(*rows, strict=True)] or [None, None]
    return dict(zip(["spans_answers_exact", "spans_answers_f"], means, strict=True))


def make_reading_scorer() -> Callable:
    """Return the scorer of `classic_qa`."""
    return score_reading
