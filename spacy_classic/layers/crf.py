"""The CRF layer, and its loss: -log p(the gold labels | the scores), summed over the sentences.

    loss = log Z(all labellings) - log Z(the labellings that agree with the gold)

The gradient of a log Z is the marginals, and the expected count of each transition. On the CPU
these come from the compiled lattice. On a GPU they come from its twin, `posteriors`.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model, Ops
from thinc.types import ArrayXd, Ragged

from ..sequence.lattice import Lattice, Posteriors
from .arrays import Backprop, infer_dim, on_gpu, set_params
from .ragged import Packing, offsets_of

TINY = 1e-300


class Potentials(NamedTuple):
    """A score for each word's each label, and for each transition. The last label is the edge."""

    emissions: Ragged
    transitions: ArrayXd  # [labels + 1, labels + 1]


def CRFTransitions(nI: int | None = None, *, learned: bool = True) -> Model[Ragged, Potentials]:
    """Return a layer that adds transitions to the scores of nI labels, for `crf_loss`.

    Transitions that are not `learned` stay 0, which leaves a softmax at each word.
    """
    dims, attrs = {"nI": nI}, {"learned": learned}
    return Model("crf", _forward, init=_init, dims=dims, params={"T": None}, attrs=attrs)


def _init(model: Model, X: Ragged | None = None, Y: object = None) -> None:
    set_params(model, T=np.zeros((infer_dim(model, "nI", X) + 1,) * 2))


def _forward(model: Model, emissions: Ragged, is_train: bool) -> tuple[Potentials, Backprop]:
    def backprop(gradient: Potentials) -> Ragged:
        if model.attrs["learned"]:
            model.inc_grad("T", gradient.transitions)
        return gradient.emissions

    return Potentials(emissions, model.get_param("T")), backprop


def crf_loss(
    ops: Ops, potentials: Potentials, allowed: ndarray, forbidden: ndarray | None = None
) -> tuple[float, Potentials]:
    """Return the loss and its gradient. No sentence may be empty.

    allowed[words, labels] says what agrees with the gold, and `forbidden` marks transitions.
    """
    xp, (emissions, table) = ops.xp, potentials
    scores, offsets = emissions.dataXd, offsets_of(emissions)
    if forbidden is not None:
        table = xp.where(ops.asarray(forbidden), -np.inf, table)

    def contrast(allowed: ndarray) -> tuple[ndarray, ndarray, ArrayXd, ArrayXd]:
        """Both log Z, and the gradients of the scores and the transitions."""
        masked = xp.where(ops.asarray(allowed), scores, -np.inf)
        if not on_gpu(ops):
            free, gold = (
                Lattice(table).posteriors(np.ascontiguousarray(some, np.float32), offsets)
                for some in (scores, masked)
            )
            d_table = free.transitions - gold.transitions
            return free.log_z, gold.log_z, free.marginals - gold.marginals, d_table
        n, twice = len(offsets) - 1, np.append(offsets, offsets[1:] + len(scores))
        both = posteriors(ops, xp.vstack([scores, masked]), twice, table, np.repeat([1.0, -1.0], n))
        d_scores = both.marginals[: len(scores)] - both.marginals[len(scores) :]
        return both.log_z[:n], both.log_z[n:], d_scores, both.transitions

    free, gold, d_scores, d_table = contrast(allowed)
    if (impossible := np.isneginf(gold)).any():  # such a sentence teaches nothing
        anything = np.repeat(impossible, np.diff(offsets))[:, None]
        free, gold, d_scores, d_table = contrast(allowed | anything)
    gradient = Potentials(Ragged(d_scores, emissions.lengths), d_table.astype("float32"))
    return float((free - gold).sum()), gradient


def posteriors(
    ops: Ops, emissions: ArrayXd, offsets: ndarray, transitions: ArrayXd, weights: ndarray
) -> Posteriors:
    """Run forward-backward as `Lattice.posteriors` does, with all the sentences in step.

    Each sentence's transitions count by its weight. Only log Z comes back to the CPU. The forward
    and the backward pass are the first axis of `flows`, so they take their steps together. Both are
    in probability space, include a word's own emission, and are scaled to sum to one at each word.
    No sentence may be empty.
    """
    xp, packing, n_labels = ops.xp, Packing(offsets), emissions.shape[1]
    factors = xp.exp(transitions.astype("float64"))
    inner, start, end = factors[:-1, :-1], factors[-1, :-1], factors[:-1, -1]
    e = emissions.astype("float64")
    tops = xp.maximum(e.max(axis=1, keepdims=True), -1 / TINY)  # a word may have no label
    order = np.stack([packing.forward, packing.backward])
    flows, moves = xp.exp(e - tops)[ops.asarray(order)], xp.stack([inner, inner.T])
    flows[:, : packing.n_first] *= xp.stack([start, end])[:, None]
    scales = []
    for t, now in enumerate(packing.steps):
        flow = flows[:, now]
        if t:
            flow *= xp.matmul(flows[:, packing.before(t)], moves)
        scales.append(flow.sum(axis=2, keepdims=True))
        flow /= scales[-1] + TINY

    # From here on, the words are in their own order.
    unpacked, n_words = ops.asarray(np.argsort(order, axis=1)), len(e)
    firsts, lasts = ops.asarray(np.stack([offsets[:-1], offsets[1:] - 1]))
    alpha, ahead = flows[0][unpacked[0]], xp.zeros((n_words, n_labels))
    ahead[:-1] = flows[1][unpacked[1, 1:]]
    ahead[lasts] = 0
    beta = ahead @ inner.T
    beta[lasts] = end
    totals = (alpha * beta).sum(axis=1, keepdims=True)
    alpha /= totals + TINY
    marginals = (alpha * beta).astype("float32")

    alpha *= ops.asarray(np.repeat(weights, np.diff(offsets)))[:, None]
    counts = xp.zeros((n_labels + 1, n_labels + 1))
    counts[:-1, :-1] = inner * (alpha.T @ ahead)
    counts[-1, :-1] = (alpha[firsts] * beta[firsts]).sum(axis=0)
    counts[:-1, -1] = alpha[lasts].sum(axis=0) * end
    logs = xp.log(xp.concatenate(scales, axis=1)[0][unpacked[0]]) + tops
    logs[lasts] += xp.log(totals[lasts])
    return Posteriors(np.add.reduceat(ops.to_numpy(logs)[:, 0], offsets[:-1]), marginals, counts)
