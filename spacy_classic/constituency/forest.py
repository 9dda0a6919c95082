"""The packed forest: the parses of a sentence that are left after pruning."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ._forest import best, inside, kept, posteriors
from .derivations import derivations

START, END, SYMBOL = range(3)
HEAD, RULE, LEFT, RIGHT = range(4)


@dataclass(frozen=True)
class Forest:
    """nodes is int32[N, 3], edges int32[E, 4], and leaves bool[N]: the nodes that are a tag.

    The first nodes are the roots, one for each sentence. A node's edges come before those of its
    children, and latent grammars need them to lie together.
    """

    nodes: ndarray
    edges: ndarray
    leaves: ndarray
    n_roots: int = 1

    def select(self, chosen: ndarray) -> "Forest":
        """Return the forest of some of the edges, without the nodes that only others used."""
        edges, used = kept(self.edges, chosen, self.leaves, self.n_roots)
        return Forest(self.nodes.take(used, axis=0), edges, self.leaves[used], self.n_roots)

    def best(self, weights: ndarray) -> tuple[ndarray, ndarray]:
        """Return the edges of each root's best derivation, parents first, and which have one."""
        nodes, scores = inside(self.edges, weights, self.leaves, False)
        chosen = best(self.edges, nodes, scores, self.n_roots)
        return self.edges.compress(chosen, axis=0), nodes[: self.n_roots] > -np.inf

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
