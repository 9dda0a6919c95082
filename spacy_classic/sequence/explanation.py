"""Why a chain model gives a word one label and not another.

The best labelling that has the label is compared with the best that has not. Their scores differ
by the margin, which is the log of the ratio of their probabilities. Each feature and transition
that scores the two differently is a reason, and the reasons' weights sum to the margin.
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..linear.reasons import Explanation, WordReason, weightiest_first
from .chain import LinearChain

START, END = "(start)", "(end)"


def explain_word(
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

    if not (chosen := best(allowed)):  # a preset label that the model rules out
        other = best(rivals)
        reason = WordReason("the model rules it out", -np.inf, places[t], words[t])
        rival = names[other[0][t]] if other else None
        return Explanation(names[int(allowed.argmax())], 0.0, rival, -np.inf, [reason], words[t])
    same = labels == names[chosen[0][t]]
    marginals = lattice.posteriors(emissions, sentence.offsets).marginals
    probability = min(1.0, float(marginals[t, same].sum()))
    if not (other := best(rivals & ~same)):
        return Explanation(names[chosen[0][t]], probability, None, np.inf, [], words[t])

    paths = [[*path, lattice.n_labels] for path, _ in (chosen, other)]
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
    reasons = weightiest_first(WordReason(f, float(w), places[u], words[u]) for u, f, w in found)
    label, rival = (names[path[t]] for path in paths)
    return Explanation(label, probability, rival, chosen[1] - other[1], reasons, words[t])
