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
from .lexicon import TagLexicon
from .refinement import BlockLayout, InsideOutside, Leaves, RefinedCounts, Refinement, find_leaves
from .skeleton import Skeleton

SPLIT_ITERATIONS = 30
MERGE_ITERATIONS = 15
MERGED_SHARE = 0.5
NOISE = 0.05
NEGLIGIBLE = 1e-5  # a state with a lower posterior at a node is not counted there
BATCH_TREES = 100


class TreeBatch(NamedTuple):
    """Some trees as one forest whose first nodes are their roots."""

    forest: Forest
    n_trees: int
    leaves: Leaves


class SplitMergeTrainer:
    """EM over the latent states of a treebank's known trees."""

    def __init__(
        self,
        skeleton: Skeleton,
        lexicon: TagLexicon,
        trees: Sequence[Forest],
        rows: Sequence[ndarray],
    ) -> None:
        """rows has the lexicon's rows for the words of each tree."""
        self._skeleton, self._lexicon = skeleton, lexicon
        self._batches, entries = [], []
        for i in range(0, len(trees), BATCH_TREES):
            taken = slice(i, i + BATCH_TREES)
            forest, words = _joined(trees[taken]), np.concatenate(rows[taken])
            self._batches.append(
                TreeBatch(forest, len(trees[taken]), find_leaves(forest, words, lexicon))
            )
            leaves = forest.nodes[forest.leaves]
            entries.append(lexicon.entries(words[leaves[:, START]], leaves[:, SYMBOL]))
        joined = np.concatenate(entries)
        self._entry_words = csr_array(
            (np.ones(len(joined), np.float32), (joined, np.arange(len(joined))))
        )

    def unsplit(self) -> RefinedCounts:
        """Return the treebank's counts with one state for each symbol."""
        layout = BlockLayout(self._skeleton, np.ones(self._skeleton.root + 1, np.int64))
        words = np.zeros((self._entry_words.shape[0], layout.width), np.float32)
        words[:, 0] = 1
        return self.em_step(RefinedCounts(layout, np.concatenate(layout.even_rows), words))[0]

    def cycle(
        self, counts: RefinedCounts, rng: np.random.Generator, tick: Callable[[], object]
    ) -> RefinedCounts:
        """Return the counts after one split and one merge. `tick` is called at each EM step."""
        counts = self._split(counts, rng)
        for i in range(SPLIT_ITERATIONS + MERGE_ITERATIONS):
            counts, _ = self.em_step(self._merge(counts) if i == SPLIT_ITERATIONS else counts)
            tick()
        return counts

    def em_step(self, counts: RefinedCounts) -> tuple[RefinedCounts, float]:
        """Return the expected counts under the grammar that these give, and its log likelihood."""
        return self.e_step(self.m_step(counts))

    def m_step(self, counts: RefinedCounts) -> Refinement:
        """Return the grammar whose probabilities are these counts, normalised and smoothed."""
        return Refinement(counts, self._lexicon)

    def e_step(self, grammar: Refinement) -> tuple[RefinedCounts, float]:
        """Return the counts that inside-outside expects on the trees, and their log likelihood."""
        gradient = np.zeros_like(grammar.weights)
        states, likelihood = [], 0.0
        for batch, scored in self._score(grammar, gradient):
            states.append(scored.inside[batch.leaves.nodes] * scored.outside[batch.leaves.nodes])
            likelihood += scored.log_probs.sum()
        gradient *= grammar.weights
        return RefinedCounts(
            grammar.layout, gradient, self._entry_words @ np.vstack(states)
        ), likelihood

    def _score(
        self, grammar: Refinement, gradient: ndarray | None = None
    ) -> Iterator[tuple[TreeBatch, InsideOutside]]:
        for batch in self._batches:
            forest, n_trees, leaves = batch
            scored = grammar.score(
                forest, leaves, n_roots=n_trees, negligible=NEGLIGIBLE, gradient=gradient
            )
            yield batch, scored

    def _split(self, counts: RefinedCounts, rng: np.random.Generator) -> RefinedCounts:
        sources = [np.arange(2 * n) // 2 for n in counts.layout.sizes[:-1]] + [np.zeros(1, int)]

        def halve(array: ndarray, symbol: int, axis: int) -> ndarray:
            return array.take(sources[symbol], axis) / 2

        split = self._transform(counts, np.array(list(map(len, sources))), halve)
        for array in (split.rules, split.words):
            array *= 1 + NOISE * (2 * rng.random(array.shape, np.float32) - 1)
        return split

    def _merge(self, counts: RefinedCounts) -> RefinedCounts:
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

    def _merge_losses(self, counts: RefinedCounts) -> ndarray:
        """[symbol, pair]: the log likelihood lost if the pair were merged at one node at a time."""
        grammar = self.m_step(counts)
        totals = np.full((len(counts.layout.sizes), counts.layout.width), 1e-9)
        for batch, (inside, outside, _, _) in self._score(grammar):
            np.add.at(totals, batch.forest.nodes[:, SYMBOL], inside * outside)
        shares = totals / np.repeat(_pair_sums(totals), 2, axis=1)
        losses = np.zeros_like(_pair_sums(totals))
        for batch, (inside, outside, _, _) in self._score(grammar):
            edges = batch.forest.edges
            distinct = np.ones(len(inside), bool)
            distinct[edges[self._skeleton.rules[edges[:, RULE], 2] < 0, RIGHT]] = False
            symbols = batch.forest.nodes[distinct, SYMBOL]
            inside, outside = inside[distinct], outside[distinct]
            merged = _pair_sums(inside * shares[symbols]) * _pair_sums(outside)
            ratios = 1 + merged - _pair_sums(inside * outside)
            np.add.at(losses, symbols, -np.log(np.maximum(ratios, 1e-9)))
        return losses

    def _transform(
        self, counts: RefinedCounts, sizes: ndarray, change: Callable[[ndarray, int, int], ndarray]
    ) -> RefinedCounts:
        """Apply change(array, symbol, axis) wherever an axis runs over a symbol's states."""
        old, new = counts.layout, BlockLayout(self._skeleton, sizes)
        rules = np.zeros(new.size, np.float32)
        blocks = zip(old.rule_blocks(counts.rules), new.rule_blocks(rules), strict=True)
        for symbols, (block, target) in zip(self._skeleton.rules.tolist(), blocks, strict=True):
            for axis, symbol in enumerate(symbols):
                block = change(block, symbol, axis) if symbol >= 0 else block
            target[:] = block
        words = np.zeros((len(counts.words), new.width), np.float32)
        for tag in range(self._skeleton.n_tags):
            has_tag = self._lexicon.entry_tags == tag
            words[has_tag, : sizes[tag]] = change(counts.words[has_tag, : old.sizes[tag]], tag, 1)
        return RefinedCounts(new, rules, words)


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
    numbers = np.append(np.argsort(order), [-1])
    all_edges[:, [HEAD, LEFT, RIGHT]] = numbers[all_edges[:, [HEAD, LEFT, RIGHT]]]
    leaves = np.concatenate([tree.leaves for tree in trees])
    return Forest(all_nodes[order], all_edges.astype(np.int32), leaves[order])
