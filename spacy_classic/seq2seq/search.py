"""Beam search over a batch of sources, and sampling, which is a beam of one that draws its unit.

At each step, those of a source's `beam` best continuations that are END are finished, and the
`beam` best others go on. The source is done at its limit, or once `beam` hypotheses have finished
and the best of them outscores all that go on. A score is log probability / length ^ length_penalty.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Ops
from thinc.types import ArrayXd

from ..layers.arrays import on_gpu
from ._best import largest
from .batches import END, UNKNOWN
from .network import Steps
from .settings import Search


class Hypothesis(NamedTuple):
    """Its ids without END, and for each of those its attention weights, if the network has any."""

    ids: ndarray
    log_prob: float
    score: float
    attention: ndarray | None


class Sampling(NamedTuple):
    """Units are drawn in proportion to their probabilities to the power 1 / temperature."""

    random: np.random.Generator
    temperature: float = 1.0


def beam_search(
    steps: Steps,
    limits: ndarray,
    may_be_unknown: ndarray,
    search: Search,
    k: int = 1,
    sampling: Sampling | None = None,
) -> list[list[Hypothesis]]:
    """Return each source's k best hypotheses, which have from 1 unit to its limit."""
    ops, beam, m = steps.ops, 1 if sampling else max(search.beam, k), len(limits)
    sources, totals, ids = np.arange(m), np.zeros((m, 1)), np.full((m, 1), END)
    lineage, history = np.zeros((m, 0), int), []  # each row's row at every step, and their weights
    finished: list[list[tuple]] = [[] for _ in sources]
    n_finished, best = np.zeros(m, int), np.full(m, -np.inf)
    for t in range(limits.max() + 1):
        (P, weights), (m, width) = steps.advance(ids[:, -1]), totals.shape
        history.append(weights if weights is None else ops.to_numpy(weights))
        lineage = np.column_stack([lineage, np.arange(len(ids))])
        owners = sources.repeat(width)
        _forbid(ops, P, ids, may_be_unknown[owners], limits[owners] == t, search.no_repeat)
        units, probs = _drawn(ops.to_numpy(P), sampling) if sampling else _best(ops, P, beam + 1)
        with np.errstate(divide="ignore"):
            candidates = (totals.reshape(-1, 1) + np.log(probs)).reshape(m, -1)
        order = np.argsort(-candidates, axis=1, kind="stable")[:, : 2 * beam]
        totals, rows = (
            _take(candidates, order),
            order // units.shape[1] + width * np.arange(m)[:, None],
        )
        units, norm = _take(units.reshape(m, -1), order), (t + 1) ** search.length_penalty
        ends = (units == END) & (totals > -np.inf)
        for i, j in zip(*ends[:, :beam].nonzero(), strict=True):
            source, row, score = sources[i], rows[i, j], totals[i, j] / norm
            finished[source].append((score, totals[i, j], ids[row, 1:], lineage[row, :-1]))
            n_finished[source] += 1
            best[source] = max(best[source], score)
        totals[ends] = -np.inf
        order = np.argsort(-totals, axis=1, kind="stable")[:, :beam]
        totals, rows, units = (_take(table, order) for table in (totals, rows, units))
        is_beaten = (n_finished[sources] >= beam) & (totals[:, 0] / norm <= best[sources])
        if not len(left := np.flatnonzero(~is_beaten & (totals[:, 0] > -np.inf))):
            break
        sources, totals, rows = sources[left], totals[left], rows[left].ravel()
        ids, lineage = np.column_stack([ids[rows], units[left].ravel()]), lineage[rows]
        steps.select(rows, left)
    return [_hypotheses(found, history, k) for found in finished]


def _take(table: ndarray, columns: ndarray) -> ndarray:
    return table[np.arange(len(table))[:, None], columns]


def _forbid(
    ops: Ops, P: ArrayXd, ids: ndarray, may_be_unknown: ndarray, must_end: ndarray, no_repeat: int
) -> None:
    """Take away the probability of the units that may not come next. END's is kept above 0."""
    P[:, UNKNOWN] *= ops.asarray(may_be_unknown, dtype="float32")
    P[:, END] = 0 if ids.shape[1] == 1 else ops.xp.maximum(P[:, END], 1e-30)
    if must_end.any():
        P[ops.asarray(np.flatnonzero(must_end)), END + 1 :] = 0
    if no_repeat and ids.shape[1] > no_repeat:
        ngrams = np.lib.stride_tricks.sliding_window_view(ids[:, 1:], no_repeat, axis=1)
        last = ids[:, None, ids.shape[1] - no_repeat + 1 :]
        rows, starts = (ngrams[:, :, :-1] == last).all(axis=2).nonzero()
        P[ops.asarray(rows), ops.asarray(ngrams[rows, starts, -1])] = 0


def _best(ops: Ops, P: ArrayXd, k: int) -> tuple[ndarray, ndarray]:
    """Return each row's k likeliest units, and their probabilities."""
    if not on_gpu(ops):
        return largest(P, min(k, P.shape[1]))
    units = P.argsort(axis=1)[:, ::-1][:, :k]
    return ops.to_numpy(units), ops.to_numpy(P[ops.xp.arange(len(P))[:, None], units])


def _drawn(P: ndarray, sampling: Sampling) -> tuple[ndarray, ndarray]:
    shares = (P / P.max(axis=1, keepdims=True)).astype(np.float64) ** (1 / sampling.temperature)
    sums = shares.cumsum(axis=1)
    units = (sums > sums[:, -1:] * sampling.random.random((len(P), 1))).argmax(axis=1)[:, None]
    return units, _take(P, units)


def _hypotheses(finished: list[tuple], history: list, k: int) -> list[Hypothesis]:
    found = []
    for score, log_prob, ids, rows in sorted(finished, key=lambda entry: -entry[0])[:k]:
        weights = (
            None if history[0] is None else np.array([*map(np.ndarray.__getitem__, history, rows)])
        )
        found.append(Hypothesis(ids, float(log_prob), float(score), weights))
    return found
