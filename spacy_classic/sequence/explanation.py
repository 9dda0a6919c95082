"""Why a chain model gives a word one label and not another.

The best labelling that has the label is compared with the best that has not. Their scores differ
by the margin, which is the log of the ratio of their probabilities. Each feature and transition
that scores the two differently is a reason, and the reasons' weights sum to the margin.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from .chain import LinearChain

SHOWN = 10
START, END = "(start)", "(end)"


class Reason(NamedTuple):
    """A weight above 0 speaks for the label. `i` and `word` are those of the feature's token."""

    feature: str
    weight: float
    i: int
    word: str


@dataclass(frozen=True)
class Explanation:
    """`rival` is None if the model rules out all others here, or the one that was asked for."""

    word: str
    label: str
    probability: float
    rival: str | None
    margin: float
    reasons: list[Reason]  # the weightiest first

    def __repr__(self) -> str:
        title = f"{self.word!r} is {self.label} with probability {self.probability:.3f}"
        if self.rival is None:
            return f"{title}, and no rival is possible here."
        rows = [(r.weight, r.word, r.feature) for r in self.reasons[:SHOWN]]
        if rest := self.reasons[SHOWN:]:
            rows.append((sum(r.weight for r in rest), "", f"({len(rest)} more)"))
        width = max((len(word) for _, word, _ in rows), default=0)
        lines = (f"{weight:+8.2f}  {word:{width}}  {feature}" for weight, word, feature in rows)
        return "\n".join([f"{title}. Against {self.rival}, by {self.margin:+.2f}:", *lines])


def explain(
    model: LinearChain,
    sentence: Sentences,
    t: int,
    *,
    names: Sequence[str],
    places: Sequence[int],
    allowed: ndarray,
    rivals: ndarray,
) -> Explanation:
    """Explain the best of the `allowed` labels of word t, against the best other of `rivals`.

    Both are masks over the labels, which have these names. `places` are the words' token numbers.
    """
    lattice, emissions = model.chain(sentence)
    words, labels = sentence.spell(sentence.words), np.array(names)

    def best(mask: ndarray) -> tuple[list[int], float] | None:
        scores = emissions.copy()
        scores[t, ~mask] = -np.inf
        return next(iter(lattice.nbest(scores, 1)), None)

    if not (own := best(allowed)):  # a preset label that the model rules out
        other = best(rivals)
        reason = Reason("the model rules it out", -np.inf, places[t], words[t])
        rival = names[other[0][t]] if other else None
        return Explanation(words[t], names[int(allowed.argmax())], 0.0, rival, -np.inf, [reason])
    same = labels == names[own[0][t]]
    marginals = lattice.posteriors(emissions, sentence.offsets).marginals
    probability = min(1.0, float(marginals[t, same].sum()))
    if not (other := best(rivals & ~same)):
        return Explanation(words[t], names[own[0][t]], probability, None, np.inf, [])

    paths = [[*path, lattice.n_labels] for path, _ in (own, other)]
    states = [lattice.states(path[:-1]) for path in paths]
    memory = 1 if lattice.first_order else 2
    found: list[tuple[int, str, float]] = []
    for u, (y, z, q, r) in enumerate(zip(*paths, *states, strict=True)):
        if y != z:
            features, scores = model.evidence(sentence, u)
            found += zip([u] * len(features), features, scores[:, y] - scores[:, z], strict=True)
        steps = [
            " → ".join([START, *labels[path[:-1]], END][max(0, u + 1 - memory) : u + 2])
            for path in (paths if (y, q) != (z, r) else ())
        ]
        gain = lattice.transitions[q, y] - lattice.transitions[r, z]
        found.append((min(u, len(words) - 1), ", not ".join(steps), gain))
        if u < len(words):
            gain = lattice.log_normalisers(u, r) - lattice.log_normalisers(u, q)
            found.append((u, "normalisation", float(gain)))
    reasons = [Reason(name, float(w), places[u], words[u]) for u, name, w in found if w]
    reasons.sort(key=lambda reason: -abs(reason.weight))
    label, rival = (names[path[t]] for path in paths)
    return Explanation(words[t], label, probability, rival, own[1] - other[1], reasons)
