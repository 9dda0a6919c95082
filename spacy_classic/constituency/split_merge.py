"""Learning latent states by split-merge EM (Petrov, Barrett, Thibaux and Klein 2006).

A cycle splits every state in two, with a little noise, and runs EM on the known trees. It then
merges the half of the pairs whose loss would cost the least likelihood, and runs EM again.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from .forest import END, HEAD, LEFT, RIGHT, RULE, START, SYMBOL, Forest
from .lexicon import Lexicon
from .refinement import Counts, Layout, Leaves, Refinement, Scored, find_leaves
from .skeleton import Skeleton

SPLIT_ITERATIONS = 30
MERGE_ITERATIONS = 15
MERGED_SHARE = 0.5
NOISE = 0.05
NEGLIGIBLE = 1e-5  # a state with a lower posterior at a node is not counted there
GROVE_TREES = 100


class Grove(NamedTuple):
    """Some trees as one forest whose first nodes are their roots."""

    forest: Forest
    n_trees: int
    leaves: Leaves


class Trainer:
    def __init__(
        self,
        skeleton: Skeleton,
        lexicon: Lexicon,
        trees: Sequence[Forest],
        rows: Sequence[ndarray],
    ) -> None:
        """rows has the lexicon's rows for the words of each tree."""
        self._skeleton, self._lexicon = skeleton, lexicon
        self._groves, entries = [], []
        for i in range(0, len(trees), GROVE_TREES):
            own = slice(i, i + GROVE_TREES)
            forest, words = _joined(trees[own]), np.concatenate(rows[own])
            self._groves.append(Grove(forest, len(trees[own]), find_leaves(forest, words, lexicon)))
            leaves = forest.nodes[forest.leaves]
            entries.append(lexicon.entries(words[leaves[:, START]], leaves[:, SYMBOL]))
        joined = np.concatenate(entries)
        self._entry_words = csr_array(
            (np.ones(len(joined), np.float32), (joined, np.arange(len(joined))))
        )

    def unsplit(self) -> Counts:
        layout = Layout(self._skeleton, np.ones(self._skeleton.root + 1, np.int64))
        words = np.zeros((self._entry_words.shape[0], layout.width), np.float32)
        words[:, 0] = 1
        return self.em_step(Counts(layout, np.concatenate(layout.even_rows), words))[0]

    def cycle(self, counts: Counts, rng: np.random.Generator, tick: Callable[[], object]) -> Counts:
        counts = self._split(counts, rng)
        for i in range(SPLIT_ITERATIONS + MERGE_ITERATIONS):
            counts, _ = self.em_step(self._merge(counts) if i == SPLIT_ITERATIONS else counts)
            tick()
        return counts

    def em_step(self, counts: Counts) -> tuple[Counts, float]:
        """Return the expected counts under the grammar that these give, and its log likelihood."""
        grammar = Refinement(counts, self._lexicon)
        gradient = np.zeros_like(grammar.weights)
        states, likelihood = [], 0.0
        for grove, scored in self._score(grammar, gradient):
            states.append(scored.inside[grove.leaves.nodes] * scored.outside[grove.leaves.nodes])
            likelihood += scored.log_probs.sum()
        gradient *= grammar.weights
        return Counts(counts.layout, gradient, self._entry_words @ np.vstack(states)), likelihood

    def _score(
        self, grammar: Refinement, gradient: ndarray | None = None
    ) -> Iterator[tuple[Grove, Scored]]:
        for grove in self._groves:
            forest, n_trees, leaves = grove
            yield (
                grove,
                grammar.score(
                    forest, leaves, n_roots=n_trees, negligible=NEGLIGIBLE, gradient=gradient
                ),
            )

    def _split(self, counts: Counts, rng: np.random.Generator) -> Counts:
        sources = [np.arange(2 * n) // 2 for n in counts.layout.sizes[:-1]] + [np.zeros(1, int)]

        def halve(array: ndarray, symbol: int, axis: int) -> ndarray:
            return array.take(sources[symbol], axis) / 2

        split = self._transform(counts, np.array(list(map(len, sources))), halve)
        for array in (split.rules, split.words):
            array *= 1 + NOISE * (2 * rng.random(array.shape, np.float32) - 1)
        return split

    def _merge(self, counts: Counts) -> Counts:
        sizes = counts.layout.sizes
        losses = self._merge_losses(counts)
        real = np.arange(losses.shape[1]) < sizes[:, None] // 2
        merged = losses <= np.quantile(losses[real], MERGED_SHARE)
        firsts = [
            np.flatnonzero((np.arange(n) % 2 == 0) | ~np.repeat(pairs, 2)[:n])
            for n, pairs in zip(sizes, merged, strict=True)
        ]

        def add(array: ndarray, symbol: int, axis: int) -> ndarray:
            return np.add.reduceat(array, firsts[symbol], axis)

        return self._transform(counts, np.array(list(map(len, firsts))), add)

    def _merge_losses(self, counts: Counts) -> ndarray:
        """[symbol, pair]: the log likelihood lost if the pair were merged at one node at a time."""
        grammar = Refinement(counts, self._lexicon)
        totals = np.full((len(counts.layout.sizes), counts.layout.width), 1e-9)
        for grove, (inside, outside, _, _) in self._score(grammar):
            np.add.at(totals, grove.forest.nodes[:, SYMBOL], inside * outside)
        shares = totals / np.repeat(_pair_sums(totals), 2, axis=1)
        losses = np.zeros_like(_pair_sums(totals))
        for grove, (inside, outside, _, _) in self._score(grammar):
            edges = grove.forest.edges
            distinct = np.ones(len(inside), bool)
            distinct[edges[self._skeleton.rules[edges[:, RULE], 2] < 0, RIGHT]] = False
            symbols = grove.forest.nodes[distinct, SYMBOL]
            inside, outside = inside[distinct], outside[distinct]
            merged = _pair_sums(inside * shares[symbols]) * _pair_sums(outside)
            ratios = 1 + merged - _pair_sums(inside * outside)
            np.add.at(losses, symbols, -np.log(np.maximum(ratios, 1e-9)))
        return losses

    def _transform(
        self, counts: Counts, sizes: ndarray, change: Callable[[ndarray, int, int], ndarray]
    ) -> Counts:
        """Apply change(array, symbol, axis) wherever an axis runs over a symbol's states."""
        old, new = counts.layout, Layout(self._skeleton, sizes)
        rules = np.zeros(new.size, np.float32)
        blocks = zip(old.rule_blocks(counts.rules), new.rule_blocks(rules), strict=True)
        for symbols, (block, target) in zip(self._skeleton.rules.tolist(), blocks, strict=True):
            for axis, symbol in enumerate(symbols):
                block = change(block, symbol, axis) if symbol >= 0 else block
            target[:] = block
        words = np.zeros((len(counts.words), new.width), np.float32)
        for tag in range(self._skeleton.n_tags):
            own = self._lexicon.entry_tags == tag
            words[own, : sizes[tag]] = change(counts.words[own, : old.sizes[tag]], tag, 1)
        return Counts(new, rules, words)


def _pair_sums(array: ndarray) -> ndarray:
    return array[:, ::2] + array[:, 1::2]


def _joined(trees: Sequence[Forest]) -> Forest:
    """Words are counted through all the trees. Edges with one rule come together where they can."""
    nodes, edges, n_nodes, n_words = [], [], 0, 0
    for tree in trees:
        nodes.append(tree.nodes + np.array([n_words, n_words, 0], np.int32))
        edges.append(tree.edges + n_nodes * (tree.edges >= 0) * np.array([1, 0, 1, 1]))
        n_nodes, n_words = n_nodes + len(tree.nodes), n_words + tree.nodes[0, END]
    all_nodes, all_edges = np.concatenate(nodes), np.concatenate(edges)
    is_root = np.concatenate([np.arange(len(tree.nodes)) == 0 for tree in trees])
    heads = all_edges[:, HEAD]
    widths = all_nodes[heads, END] - all_nodes[heads, START]
    keys = (all_edges[:, RULE], all_edges[:, LEFT] >= 0, -widths, ~is_root[heads])
    all_edges = all_edges[np.lexsort(keys)]
    order = np.argsort(~is_root, kind="stable")
    numbers = np.append(np.argsort(order), -1)
    all_edges[:, [HEAD, LEFT, RIGHT]] = numbers[all_edges[:, [HEAD, LEFT, RIGHT]]]
    leaves = np.concatenate([tree.leaves for tree in trees])
    return Forest(all_nodes[order], all_edges.astype(np.int32), leaves[order])
