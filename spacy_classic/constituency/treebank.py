"""The treebank grammar: p(A -> B C) = count(A -> B C) / count(A), parsed by CKY.

Two refinements weaken its assumptions (Johnson 1998; Klein and Manning 2003). With parent
annotation a symbol knows the phrase around it, so that a subject differs from an object; a tag
does too. With horizontal Markovisation a partial phrase remembers only its nearest siblings, so
that rules which were never seen whole are possible.

A chain of phrases over the same words is one symbol, with unary rules down to its last phrase or
to a tag. Symbols are numbered tags first and chains last, before the root.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Annotated, NamedTuple

import numpy as np
from numpy import ndarray

from ..io.schema import Array, Rule
from ._chart import Chart
from .analysis import Analysis, Phrase, Query, in_preorder
from .binary import ROOT, Node, binarize
from .boundaries import Odds, fit_boundaries
from .forest import LEFT, RIGHT
from .grammar import Grammar, expected_items, parses
from .lexicon import TagLexicon
from .masks import likely_masks, masks_for
from .model import Treebank, TreebankModel, TreebankModelState, sum_phrases
from .settings import PCFGSettings

TAG, PHRASE, PARTIAL, CHAIN, TOP = range(5)
FLOOR = 1e-3  # of the classifiers' probabilities that a phrase begins and ends where it would
TAG_MARGIN = 1e-2  # of a tag's probability, beside that of the word's likeliest


class AnnotatedSymbol(NamedTuple):
    """A symbol of the grammar, with its parent annotation and its Markov history."""

    kind: int
    labels: tuple[str, ...]  # a chain's labels, or else the one tag or label
    parent: str = ROOT
    context: tuple[str, ...] = ()  # a partial phrase's siblings, or what is under a chain


class RuleUse(NamedTuple):
    """One use of a rule in a tree. A unary rule has no left child."""

    node: Node
    parent: AnnotatedSymbol
    left: AnnotatedSymbol | None
    right: AnnotatedSymbol
    left_is_head: bool = False


def _are_in_order(state: "RuleCounts") -> bool:
    """Symbols are sorted by their kind, and tags as they are in the lexicon."""
    kinds = [kind for kind, _, _ in state["symbols"]]
    tag_ids = {tag: i for i, tag in enumerate(state["lexicon"]["tags"])}
    tags = [tag_ids[labels[0]] for kind, labels, _ in state["symbols"] if kind == TAG]
    return kinds == sorted(kinds) and (kinds[0], kinds[-1]) == (TAG, TOP) and tags == sorted(tags)


def _are_sound(state: "RuleCounts") -> bool:
    """Tags have no rules, no rule is empty, and a unary one leads down, so that none loops."""
    parents, left, right, left_is_head = state["rules"].T
    kinds = np.array([kind for kind, _, _ in state["symbols"]])[parents]
    is_down = (right < parents) & (left_is_head == 0)
    return bool(((right >= 0) & (kinds != TAG) & np.where(left < 0, is_down, kinds != TOP)).all())


class RuleCounts(TreebankModelState):
    """The state of a treebank grammar.

    symbols: each one's kind, its labels, and the length of its context.
    rules: a row (parent, left, right, whether left is the head) for each.
    tagged: a column (word, symbol, count) for each word under each of its annotated tags.
    """

    symbols: Annotated[list[tuple[int, list[str], int]], Rule(_are_in_order, "is out of order")]
    rules: Annotated[
        ndarray,
        Array(np.int32, None, 4, low=-1, below="symbols"),
        Rule(_are_sound, "has rules that do not fit its symbols"),
    ]
    counts: Annotated[ndarray, Array(np.int64, "rules", low=1)]
    tagged: Annotated[ndarray, Array(np.int64, 3, None, low=0)]


def rule_uses(tree: list[Node], settings: PCFGSettings) -> Iterator[RuleUse]:
    """Yield the rules that derive a binarised tree."""

    def around(label: str) -> str:
        return label if settings.parent_annotation else ROOT

    def bottom(node: Node) -> AnnotatedSymbol:
        if node.is_partial:
            siblings = node.outside[: settings.markov_order]
            return AnnotatedSymbol(PARTIAL, (node.category,), around(node.parent), siblings)
        above = (node.parent, *node.chain)[-2 if node.children else -1]
        return AnnotatedSymbol(PHRASE if node.children else TAG, (node.category,), around(above))

    def top(node: Node) -> AnnotatedSymbol:
        if len(node.chain) <= (1 if node.children else 0):
            return bottom(node)
        under = ("phrase",) if node.children else ()
        return AnnotatedSymbol(CHAIN, node.chain, around(node.parent), under)

    yield RuleUse(tree[-1], AnnotatedSymbol(TOP, ()), None, top(tree[-1]))
    for node in tree:
        if top(node) != bottom(node):
            yield RuleUse(node, top(node), None, bottom(node))
        if node.children:
            left, right = node.children
            yield RuleUse(node, bottom(node), top(left), top(right), left.head == node.head)


def fit_treebank(
    treebank: Treebank,
    lexicon: TagLexicon,
    settings: PCFGSettings,
    *,
    seed: int = 0,
    title: str = "",
) -> RuleCounts:
    """Count the rules of a treebank, and return the grammar's state."""
    uses = [list(rule_uses(binarize(analysis), settings)) for _, analysis in treebank]
    return count_rules(treebank, uses, lexicon, seed, title)[0]


def count_rules(
    treebank: Treebank, uses: Sequence[list[RuleUse]], lexicon: TagLexicon, seed: int, title: str
) -> tuple[RuleCounts, ndarray]:
    """Return the grammar's state, and the number of the rule of each use."""
    symbols = sorted(
        {s for tree_uses in uses for use in tree_uses for s in use[1:4] if s is not None}
    )
    ids: dict[AnnotatedSymbol | None, int] = {None: -1} | {
        symbol: i for i, symbol in enumerate(symbols)
    }
    table = [(ids[a], ids[b], ids[c], side) for tree_uses in uses for _, a, b, c, side in tree_uses]
    rules, numbers, counts = np.unique(table, axis=0, return_inverse=True, return_counts=True)
    tagged: Counter[tuple[str, int]] = Counter()
    for (words, _), tree_uses in zip(treebank, uses, strict=True):
        for node, _, left, right, _ in tree_uses:
            for position, child in ((node.start, left), (node.end - 1, right)):
                if child and child.kind == TAG:
                    tagged[words[position], ids[child]] += 1
    rows = lexicon.rows(word for word, _ in tagged)
    state: RuleCounts = {
        "symbols": [(s.kind, list(s.labels), len(s.context)) for s in symbols],
        "rules": rules.astype(np.int32),
        "counts": counts,
        "tagged": np.array([rows, [symbol for _, symbol in tagged], list(tagged.values())]),
        "lexicon": lexicon.state,
    }
    kinds, n_kinds = _kinds(state["symbols"])
    phrases = [
        np.array([(u.node.start, u.node.end, kinds[ids[u.parent]]) for u in tree if u.left], int)
        for tree in uses
    ]
    phrases = [rows.reshape(-1, 3) for rows in phrases]
    boundaries = fit_boundaries(treebank, phrases, n_kinds, lexicon, seed=seed, title=title)
    return {**state, "boundaries": boundaries}, numbers.ravel()


def _kinds(symbols: Sequence[tuple[int, list[str], int]]) -> tuple[list[int], int]:
    """Each symbol's kind for boundaries.py, or -1 unless it has several words; and their number."""
    names = [
        (kind == PARTIAL, labels[-1]) if kind in (PHRASE, PARTIAL) or under else None
        for kind, labels, under in symbols
    ]
    numbers = {name: i for i, name in enumerate(sorted(set(filter(None, names))))}
    return [numbers[name] if name else -1 for name in names], len(numbers)


class TreebankGrammar(TreebankModel):
    """A PCFG with the treebank's relative frequencies. CKY is exact for a query without odds."""

    state: RuleCounts

    def __init__(self, state: RuleCounts) -> None:
        super().__init__(state)
        symbols, rules, counts = state["symbols"], state["rules"], state["counts"]
        log_probs = np.log(counts / np.bincount(rules[:, 0], counts)[rules[:, 0]])
        self.grammar = Grammar(rules[:, :3], log_probs, len(symbols))
        self.tags = np.array([self.lexicon.tag_ids[s[1][0]] for s in symbols if s[0] == TAG])
        # The phrases over a symbol's words, and those of them that no child of it stands for.
        self._chains = [labels if kind in (PHRASE, CHAIN) else [] for kind, labels, _ in symbols]
        self.labels = [
            [
                label
                for label in (chain[:-under] if kind == CHAIN and under else chain)
                if label != ROOT
            ]
            for chain, (kind, _, under) in zip(self._chains, symbols, strict=True)
        ]
        # The annotated versions of a tag are its states in the lexicon.
        self._states = np.arange(len(self.tags)) - self.tags.searchsorted(self.tags)
        rows, tagged, n = state["tagged"]
        words = np.zeros((len(self.lexicon.entry_tags), self._states.max() + 1), np.float32)
        np.add.at(words, (self.lexicon.entries(rows, self.tags[tagged]), self._states[tagged]), n)
        self._ratios = self.lexicon.state_ratios(words)
        kinds, n_kinds = _kinds(symbols)
        self._kinds = np.array(kinds)
        self.check_boundaries(n_kinds)

    def ranked(self, query: Query) -> Iterator[tuple[Analysis, float]]:
        chart = self.chart(query)
        for edges, score in parses(chart):
            yield self.analysis(chart.describe(children(edges))), score

    def marginals(self, query: Query) -> dict[Phrase, float]:
        items, counts = expected_items(self.chart(query, total=True))
        return self.phrase_counts(items, counts)

    def log_prob(self, query: Query) -> float:
        return self.chart(query, total=True).value

    def chart(self, query: Query, *, total: bool = False) -> Chart:
        """Return a query's CKY chart, of best log probabilities or with `total` of sums.

        If the query's odds leave no parse, it is made again without them.
        """
        emissions = self.emissions(self.lexicon.rows(query.words), query.tags, query.odds)
        tags = np.broadcast_to(np.arange(len(self.tags)), emissions.shape)
        if query.odds is None or query.required:
            masks = masks_for(query.required, len(tags), self._chains)
        else:
            masks = likely_masks(query.odds.begins, query.odds.ends, FLOOR, self._kinds)
        chart = self.grammar.chart(tags, emissions, masks, total=total)
        is_lost = chart.value == -np.inf and query.odds is not None
        return self.chart(query._replace(odds=None), total=total) if is_lost else chart

    def emissions(self, rows: ndarray, tags: Sequence[str], odds: Odds | None = None) -> ndarray:
        """Return log p(word | symbol) for the symbols that are tags."""
        ratios = self._ratios[self.lexicon.contexts[rows][:, self.tags], self._states]
        margin, likely = (TAG_MARGIN, odds.tags) if odds else (0, None)
        p = self.lexicon.emissions_for(rows, self.lexicon.tag_numbers(tags), margin, likely)
        with np.errstate(divide="ignore"):
            return np.log(p[:, self.tags] * ratios, dtype=float)

    def analysis(self, items: ndarray) -> Analysis:
        """Return the tree of a derivation's (start, end, symbol) items, outer ones first."""
        phrases = [Phrase(i, j, label) for i, j, a in items.tolist() for label in self.labels[a]]
        tagged = sorted(items[items[:, 2] < len(self.tags)].tolist())
        tags = [self.lexicon.tags[self.tags[symbol]] for _, _, symbol in tagged]
        return Analysis(tags, in_preorder(phrases))

    def phrase_counts(self, items: ndarray, counts: ndarray) -> dict[Phrase, float]:
        """Return the expected count of each phrase, from those of the items."""
        pairs = zip(items.tolist(), counts.tolist(), strict=True)
        return sum_phrases((i, j, self.labels[symbol], n) for (i, j, symbol), n in pairs)


def children(edges: ndarray) -> ndarray:
    """Return the nodes that are a child in these edges."""
    nodes = edges[:, [LEFT, RIGHT]].ravel()
    return nodes[nodes >= 0]
