"""Why a classifier gives something a label."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from .classifiers import probabilities

SHOWN = 10
BIAS = "(bias)"


@dataclass(frozen=True)
class Verdict:
    """The weights of the reasons add up to the margin, the log odds of the label against the rival.

    Where labels are not exclusive, the rival is the label's absence.
    """

    label: str
    probability: float
    rival: str
    margin: float
    reasons: list[tuple[str, float]]  # the weightiest first

    def __repr__(self) -> str:
        rows = self.reasons[:SHOWN]
        if rest := self.reasons[SHOWN:]:
            rows.append((f"({len(rest)} more)", sum(weight for _, weight in rest)))
        title = f"{self.label} with probability {self.probability:.3f}."
        lines = (f"{weight:+8.2f}  {feature}" for feature, weight in rows)
        return "\n".join([f"{title} Against {self.rival}, by {self.margin:+.2f}:", *lines])


def linear_verdict(
    features: Sequence[str],
    scores: ndarray,
    bias: ndarray,
    labels: Sequence[str],
    label: str | None = None,
    *,
    exclusive: bool = True,
) -> Verdict:
    """scores[f, y] is what a feature adds to a label. By default the best label is explained."""
    if label is not None and label not in labels:
        raise ClassicError(f"There is no label {label!r}, only {', '.join(labels)}.")
    scores = np.vstack([scores, bias])
    totals = scores.sum(axis=0)
    y = int(totals.argmax()) if label is None else labels.index(label)
    weights, rival = scores[:, y], f"not {labels[y]}"
    if exclusive and len(labels) > 1:
        z = int(np.where(np.arange(len(labels)) == y, -np.inf, totals).argmax())
        weights, rival = weights - scores[:, z], labels[z]
    reasons = [pair for pair in zip([*features, BIAS], weights.tolist(), strict=True) if pair[1]]
    reasons.sort(key=lambda pair: -abs(pair[1]))
    p = float(probabilities(totals[None], exclusive=exclusive)[0, y])
    return Verdict(labels[y], p, rival, float(weights.sum()), reasons)
