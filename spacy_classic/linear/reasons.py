"""Why a linear model gives something a label: the one kind of explanation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError

SHOWN = 10
BIAS = "(bias)"


class Reason(NamedTuple):
    """A feature, with a weight that is above 0 if it speaks for the label."""

    feature: str
    weight: float


class WordReason(NamedTuple):
    """A reason in a sequence model, with the number and the text of the feature's token."""

    feature: str
    weight: float
    i: int
    word: str


@dataclass(frozen=True)
class Explanation:
    """The weights of the reasons add up to the margin, the log odds of the label against the rival.

    Where labels are not exclusive, the rival is the label's absence. It is None if the model rules
    out all other labels, or the one that was asked for. A sequence model also gives the `word`.
    """

    label: str
    probability: float
    rival: str | None
    margin: float
    reasons: Sequence[Reason | WordReason]  # the weightiest first
    word: str | None = None

    def __repr__(self) -> str:
        title = f"{self.label} with probability {self.probability:.3f}"
        if self.word is not None:
            title = f"{self.word!r} is {title}"
        if self.rival is None:
            return f"{title}, and no rival is possible here."
        rows = [(r.weight, getattr(r, "word", ""), r.feature) for r in self.reasons[:SHOWN]]
        if rest := self.reasons[SHOWN:]:
            rows.append((sum(r.weight for r in rest), "", f"({len(rest)} more)"))
        width = max((len(word) + 2 for _, word, _ in rows if word), default=0)
        lines = (f"{weight:+8.2f}  {word:{width}}{feature}" for weight, word, feature in rows)
        return "\n".join([f"{title}. Against {self.rival}, by {self.margin:+.2f}:", *lines])


def explain_scores(
    features: Sequence[str],
    scores: ndarray,
    bias: ndarray,
    labels: Sequence[str],
    label: str | None = None,
    *,
    exclusive: bool = True,
) -> Explanation:
    """Explain a label, by default the best, given what feature f adds to label y: scores[f, y]."""
    from .classifiers import probabilities  # it imports scipy, which is slow

    if label is not None and label not in labels:
        raise ClassicError(f"There is no label {label!r}, only {', '.join(labels)}.")
    scores = np.vstack([scores, bias])
    totals = scores.sum(axis=0)
    y = int(totals.argmax()) if label is None else labels.index(label)
    weights, rival = scores[:, y], f"not {labels[y]}"
    if exclusive and len(labels) > 1:
        z = max((z for z in range(len(labels)) if z != y), key=totals.__getitem__)
        weights, rival = weights - scores[:, z], labels[z]
    reasons = map(Reason, [*features, BIAS], weights.tolist())
    p = float(probabilities(totals[None], exclusive=exclusive)[0, y])
    return Explanation(labels[y], p, rival, float(weights.sum()), weightiest_first(reasons))


def weightiest_first(reasons: Iterable[Reason | WordReason]) -> list[Reason | WordReason]:
    """Return the reasons that have any weight, by its size."""
    return sorted((r for r in reasons if r.weight), key=lambda reason: -abs(reason.weight))
