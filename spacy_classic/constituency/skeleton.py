"""The bare grammar of a treebank, whose symbols the latent model splits into states.

Its symbols are the tags, the labels, a partial phrase for each label, and last the root. Each
span has two layers, so that every tree has exactly one derivation and none has a cycle:

    bottom   a tag, or a symbol made of two top symbols
    top      the bottom symbol itself, or the outermost of a chain of phrases above it

A rule is (parent, left, right). A top symbol's rule has no left child, and has no right child
either if the symbol stays as it is.
"""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Annotated, TypedDict

import numpy as np
from numpy import ndarray

from ..io.schema import Array
from ._coarse import CoarseChart, CoarseGrammar
from .analysis import Analysis, Phrase
from .binary import ROOT, Node, binarize
from .forest import Forest
from .masks import masks_for

TOP, BOTTOM = range(2)

LabelledRule = tuple[int, int, int, tuple[str, ...]]  # with the labels that it stands for


class SkeletonState(TypedDict):
    """For each rule: the labels that it stands for, its three symbols, and its count."""

    chains: list[list[str]]
    rules: Annotated[ndarray, Array(np.int32, "chains", 3, low=-1)]
    counts: Annotated[ndarray, Array(np.int64, "chains", low=1)]


def is_sound(state: SkeletonState, n_tags: int) -> bool:
    """Say whether the rules are sorted, and keep to the two layers over so many tags."""
    rules = state["rules"]
    (parents, left, right), root = rules.T, rules[-1, 0]
    return bool(
        n_tags <= root < n_tags + len(rules)
        and rules[:, 1:].max() < root
        and 0 <= parents.min() <= parents.max() <= root
        and (np.diff(2 * parents + (left >= 0)) >= 0).all()
        and (right >= 0)[(left >= 0) | (parents == root)].all()
        and ((n_tags <= parents) & (parents < root))[left >= 0].all()
    )


def fit_skeleton(
    trees: Sequence[Analysis], tags: Sequence[str]
) -> tuple[SkeletonState, list[Forest]]:
    """Return the grammar's state, and each tree as a forest of its one derivation."""
    labels: set[str] = set()
    partials: set[str] = set()
    for node in (node for tree in trees for node in binarize(tree)):
        labels.update(node.chain)
        if node.is_partial:
            partials.add(node.category)
    names = [("tag", tags), ("phrase", sorted(labels)), ("partial", sorted(partials))]
    symbols = {s: i for i, s in enumerate((kind, name) for kind, group in names for name in group)}
    seen: dict[LabelledRule, int] = {}
    forests = [_derivation(binarize(tree), symbols, seen) for tree in trees]
    rules = sorted(seen, key=lambda rule: (rule[0], rule[1] >= 0, rule))
    numbers = np.argsort([seen[rule] for rule in rules])
    for forest in forests:
        forest.edges[:, 1] = numbers[forest.edges[:, 1]]
    state: SkeletonState = {
        "rules": np.array([rule[:3] for rule in rules], np.int32),
        "chains": [[label for label in rule[3] if label != ROOT] for rule in rules],
        "counts": np.bincount(np.concatenate([forest.edges[:, 1] for forest in forests])),
    }
    return state, forests


def _derivation(
    tree: list[Node], symbols: dict[tuple[str, str], int], seen: dict[LabelledRule, int]
) -> Forest:
    def bottom(node: Node) -> int:
        kind = "partial" if node.is_partial else "phrase" if node.children else "tag"
        return symbols[kind, node.category]

    def top(node: Node) -> int:
        return symbols["phrase", node.chain[0]] if node.chain else bottom(node)

    def add(head: int, rule: LabelledRule, left: int, right: int) -> None:
        edges.append((head, seen.setdefault(rule, len(seen)), left, right))

    numbers = {node: 2 * i + 1 for i, node in enumerate(reversed(tree))}
    nodes, leaves = [(0, tree[-1].end, len(symbols))], [False]
    edges: list[tuple[int, int, int, int]] = []
    add(0, (len(symbols), -1, top(tree[-1]), ()), -1, 1)
    for node, number in numbers.items():
        nodes += [(node.start, node.end, top(node)), (node.start, node.end, bottom(node))]
        leaves += [False, not node.children]
        stays = len(node.chain) <= (1 if node.children else 0)
        add(number, (top(node), -1, -1 if stays else bottom(node), node.chain), -1, number + 1)
        if node.children:
            left, right = node.children
            add(
                number + 1, (bottom(node), top(left), top(right), ()), numbers[left], numbers[right]
            )
    return Forest(np.array(nodes, np.int32), np.array(edges, np.int32), np.array(leaves))


class Skeleton:
    """The unsplit grammar, which prunes a sentence's chart to a forest."""

    def __init__(self, state: SkeletonState, n_tags: int) -> None:
        self.rules, self.chains = np.ascontiguousarray(state["rules"]), state["chains"]
        self.n_tags, self.root = n_tags, int(self.rules[-1, 0])
        groups, counts = 2 * self.rules[:, 0] + (self.rules[:, 1] >= 0), state["counts"]
        self._firsts = groups.searchsorted(np.arange(2 * self.root + 3))
        self.weights = (counts / np.bincount(groups, counts)[groups]).astype(np.float32)
        self._grammar = CoarseGrammar(self.rules, self.weights, n_tags)

    def groups(self) -> Iterable[tuple[int, range]]:
        """Yield each symbol with the rules that it chooses among, for each layer that has any."""
        for group, (first, last) in enumerate(pairwise(self._firsts.tolist())):
            if first < last:
                yield group // 2, range(first, last)

    def forest(
        self,
        emissions: ndarray,
        required: Sequence[Phrase],
        threshold: float,
        *,
        offsets: ndarray | None = None,
        longest: int | None = None,
        limits: tuple[ndarray, ndarray, float] | None = None,
    ) -> Forest:
        """Return the edges with a posterior above the threshold, given p(word i | tag t).

        With `offsets` there are several sentences, and no required phrases. Those of more than
        `longest` words get no edges. `limits` has the weights of each symbol's beginning and ending
        at each word, and the floor of their product.
        """
        offsets = np.array([0, len(emissions)]) if offsets is None else offsets
        shape = len(emissions), self.root - self.n_tags
        begins, ends, floor = limits or (ones := np.ones(shape, np.float32), ones, 0.0)
        fits = emissions.shape == (offsets[-1], self.n_tags) and begins.shape == ends.shape == shape
        if not (fits and len(emissions)) or (required and len(offsets) > 2):
            raise ValueError("the emissions do not match the tags and the sentences")
        masks = masks_for(required, len(emissions), self.chains) if required else (None, None)
        chart = CoarseChart(self._grammar, emissions, begins, ends, floor, *masks)
        nodes, edges = chart.forest(offsets, longest or len(emissions), threshold)
        leaves = (nodes[:, 3] == BOTTOM) & (nodes[:, 2] < self.n_tags)
        return Forest(nodes[:, :3], edges, leaves, len(offsets) - 1)
