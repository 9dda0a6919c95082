"""All the derivations of a chart or a forest, lazily and best first (after Lawler 1972).

A derivation is the sequence of its choices of an edge, node by node in pre-order. Each is an
earlier one up to some node, the next best edge there, and the best edges from then on. The
work for each is therefore linear in its size, and cycles do no harm.
"""

import heapq
from collections.abc import Callable, Iterator
from functools import cache
from itertools import count

import numpy as np
from numpy import ndarray

from ..errors import ClassicError

MAX_EDGES = 500_000

# A node's edges as rows (head, rule, left, right), where a missing child is -1, and how much log
# score each loses beside the best. A leaf has none.
IncomingEdges = Callable[[int], tuple[ndarray, ndarray]]


def derivations(root: int, incoming: IncomingEdges) -> Iterator[tuple[ndarray, float]]:
    """Yield each derivation's edges in pre-order, with how much it loses beside the best."""

    @cache
    def best_first(node: int) -> tuple[ndarray, list[float]]:
        edges, losses = incoming(node)
        order = np.argsort(losses, kind="stable")
        return edges[order], losses[order].tolist()

    tie_breaker = count(1)
    # The loss, a tie-breaker, and the first choices: a stem, its length, and one more.
    agenda: list[tuple[float, int, list[int], int, int]] = [(0.0, 0, [], 0, 0)]
    while agenda:
        loss, _, stem, length, turn = heapq.heappop(agenda)
        ranks, waiting = [*stem[:length], turn], [root]
        chosen: list[list[int]] = []
        while waiting:
            if (node := waiting.pop()) < 0:
                continue
            edges, losses = best_first(node)
            if not losses:
                continue
            if (t := len(chosen)) == len(ranks):
                ranks.append(0)
            if t >= length and ranks[t] + 1 < len(losses):
                worse = loss + (losses[ranks[t] + 1] - losses[ranks[t]])
                heapq.heappush(agenda, (worse, next(tie_breaker), ranks, t, ranks[t] + 1))
            if t == MAX_EDGES:  # empty rules can double a tree's size with each rule
                raise ClassicError(f"The grammar gives a tree of over {MAX_EDGES:,} nodes.")
            chosen.append(edges[ranks[t]].tolist())
            waiting += chosen[-1][:1:-1]
        yield np.array(chosen, np.int32), loss
