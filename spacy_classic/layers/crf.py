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

from ..core.lattice import Lattice, Posteriors
from .rows import Array, Packing, Rows, set_params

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

    def expect(allowed: ndarray | None) -> Posteriors:
        own = scores if allowed is None else xp.where(ops.asarray(allowed), scores, -np.inf)
        if ops.device_type == "cpu":
            return Lattice(table).posteriors(np.ascontiguousarray(own, np.float32), offsets)
        return posteriors(ops, own, offsets, table)

    free, gold = expect(None), expect(batch.allowed)
    if (impossible := np.isneginf(gold.log_z)).any():  # such a sentence teaches nothing
        gold = expect(batch.allowed | np.repeat(impossible, np.diff(offsets))[:, None])

    def backprop(d_loss: float) -> Array:
        if model.attrs["learned"]:
            model.inc_grad("T", (d_loss * (free.transitions - gold.transitions)).astype("float32"))
        return d_loss * (free.marginals - gold.marginals)

    return float((free.log_z - gold.log_z).sum()), backprop


def posteriors(ops: Ops, emissions: Array, offsets: ndarray, transitions: Array) -> Posteriors:
    """`Lattice.posteriors` for a first-order chain, with all the sentences in step.

    Only log Z comes back to the CPU. As in the kernel, alphas are in probability space and are
    scaled to sum to one at each word. No sentence may be empty.
    """
    xp, packing, n_labels = ops.xp, Packing(offsets), emissions.shape[1]
    factors = xp.exp(transitions.astype("float64"))
    inner, start, end = factors[:-1, :-1], factors[-1, :-1], factors[:-1, -1]
    order, lasts = ops.asarray(packing.forward), ops.asarray(np.flatnonzero(packing.is_last))
    e = emissions[order].astype("float64")
    tops = e.max(axis=1, keepdims=True)
    e = xp.exp(e - tops)

    alpha, scales = xp.empty_like(e), xp.empty_like(tops)
    for t, now in enumerate(packing.steps):
        mass = e[now] * (alpha[packing.before(t)] @ inner if t else start)
        scales[now] = mass.sum(axis=1, keepdims=True)
        alpha[now] = mass / (scales[now] + TINY)
    endings = alpha[lasts] @ end

    beta = xp.zeros_like(e)
    beta[lasts] = end * ((endings > 0) / (endings + TINY))[:, None]
    flow = e / (scales + TINY)
    for t, now in reversed(list(enumerate(packing.steps))):
        flow[now] *= beta[now]
        if t:
            beta[packing.before(t)] = flow[now] @ inner.T

    packed = alpha * beta
    marginals = xp.empty(e.shape, "float32")
    marginals[order] = packed
    counts = xp.zeros((n_labels + 1, n_labels + 1))
    counts[:-1, :-1] = inner * (alpha[ops.asarray(packing.previous)].T @ flow[packing.n_first :])
    counts[-1, :-1], counts[:-1, -1] = (
        packed[: packing.n_first].sum(axis=0),
        packed[lasts].sum(axis=0),
    )
    with np.errstate(divide="ignore"):
        logs = np.log(ops.to_numpy(scales)[:, 0]) + ops.to_numpy(tops)[:, 0]
        logs[packing.is_last] += np.log(ops.to_numpy(endings))
    return Posteriors(np.bincount(packing.sentence, logs, len(offsets) - 1), marginals, counts)
