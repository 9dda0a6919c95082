"""The CRF as a loss: -log p(the gold labels | the scores), summed over a batch of sentences.

    loss = log Z(all labellings) - log Z(the labellings that agree with the gold)

The gradient of a log Z is the marginals, and the expected count of each transition. On the CPU
these come from the compiled lattice. On a GPU they come from its twin, `posteriors`.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model, Ops

from ..sequence.lattice import Lattice, Posteriors
from .rows import Array, Packing, Rows, on_gpu, set_params

TINY = 1e-300


class Labelling(NamedTuple):
    scores: Rows
    allowed: ndarray  # bool[words, labels]: what agrees with the gold
    forbidden: ndarray | None = None  # bool[labels + 1, labels + 1]


def CRF(*, learned: bool = True) -> Model[Labelling, float]:
    """Transitions that are not `learned` stay 0, which leaves a softmax at each word."""
    return Model("crf", forward, init=init, params={"T": None}, attrs={"learned": learned})


def init(model: Model, X: object = None, Y: ndarray | None = None) -> None:
    """Y has a column for each label."""
    assert Y is not None
    set_params(model, T=np.zeros((Y.shape[1] + 1,) * 2))


def forward(
    model: Model, batch: Labelling, is_train: bool
) -> tuple[float, Callable[[float], Array]]:
    ops, xp, (scores, offsets) = model.ops, model.ops.xp, batch.scores
    table = model.get_param("T")
    if batch.forbidden is not None:
        table = xp.where(ops.asarray(batch.forbidden), -np.inf, table)

    def contrast(allowed: ndarray) -> tuple[ndarray, ndarray, Array, Array]:
        """Both log Z, and the gradients of the scores and the transitions."""
        masked = xp.where(ops.asarray(allowed), scores, -np.inf)
        if not on_gpu(ops):
            free, gold = (
                Lattice(table).posteriors(np.ascontiguousarray(own, np.float32), offsets)
                for own in (scores, masked)
            )
            d_table = free.transitions - gold.transitions
            return free.log_z, gold.log_z, free.marginals - gold.marginals, d_table
        n, twice = len(offsets) - 1, np.append(offsets, offsets[1:] + len(scores))
        both = posteriors(ops, xp.vstack([scores, masked]), twice, table, np.repeat([1.0, -1.0], n))
        d_scores = both.marginals[: len(scores)] - both.marginals[len(scores) :]
        return both.log_z[:n], both.log_z[n:], d_scores, both.transitions

    free, gold, d_scores, d_table = contrast(batch.allowed)
    if (impossible := np.isneginf(gold)).any():  # such a sentence teaches nothing
        anything = np.repeat(impossible, np.diff(offsets))[:, None]
        free, gold, d_scores, d_table = contrast(batch.allowed | anything)

    def backprop(d_loss: float) -> Array:
        if model.attrs["learned"]:
            model.inc_grad("T", (d_loss * d_table).astype("float32"))
        return d_loss * d_scores

    return float((free - gold).sum()), backprop


def posteriors(
    ops: Ops, emissions: Array, offsets: ndarray, transitions: Array, weights: ndarray
) -> Posteriors:
    """`Lattice.posteriors` for a first-order chain, with all the sentences in step.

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
