"""The packed forest: the parses of a sentence that are left after pruning."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ._forest import best, inside, posteriors
from .derivations import derivations

START, END, SYMBOL = range(3)
HEAD, RULE, LEFT, RIGHT = range(4)


@dataclass(frozen=True)
class Forest:
    """nodes is int32[N, 3], edges int32[E, 4], and leaves bool[N]: the nodes that are a tag.

    Node 0 is the root. A node's edges come before those of its children, and latent grammars
    need them to lie together.
    """

    nodes: ndarray
    edges: ndarray
    leaves: ndarray

    def select(self, chosen: ndarray) -> "Forest":
        """Return the forest of some of the edges, without the nodes that only others used."""
        edges = self.edges[chosen]
        used = np.zeros(len(self.nodes) + 1, bool)
        used[edges[:, [HEAD, LEFT, RIGHT]]] = used[0] = True
        numbers = np.cumsum(used, dtype=np.int32) - 1
        numbers[-1] = -1
        edges[:, [HEAD, LEFT, RIGHT]] = numbers[edges[:, [HEAD, LEFT, RIGHT]]]
        return Forest(self.nodes[used[:-1]], edges, self.leaves[used[:-1]])

    def best(self, weights: ndarray) -> ndarray | None:
        """Return the edges of the derivation with the highest sum of weights, parents first."""
        nodes, scores = inside(self.edges, weights, self.leaves, False)
        return self.edges[best(self.edges, nodes, scores)] if nodes[0] > -np.inf else None

    def posteriors(self, weights: ndarray) -> tuple[ndarray, float]:
        """Return each edge's posterior under these log weights, and the log of the total."""
        nodes, scores = inside(self.edges, weights, self.leaves, True)
        return posteriors(self.edges, nodes, scores), float(nodes[0])

    def ranked(self, weights: ndarray) -> Iterator[tuple[ndarray, float]]:
        """Yield the edges of each derivation with the sum of their weights, best first."""
        nodes, scores = inside(self.edges, weights, self.leaves, False)
        order = np.argsort(self.edges[:, HEAD], kind="stable")
        order = order[scores[order] > -np.inf]
        firsts = self.edges[order, HEAD].searchsorted(np.arange(len(nodes) + 1))

        def incoming(node: int) -> tuple[ndarray, ndarray]:
            entering = order[firsts[node] : firsts[node + 1]]
            return self.edges[entering], nodes[node] - scores[entering]

        if nodes[0] > -np.inf:
            for edges, loss in derivations(0, incoming):
                yield edges, float(nodes[0] - loss)
