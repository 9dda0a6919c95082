"""The lexicalised PCFG of Collins' course notes, with head tags as in Collins (1999).

Every symbol carries its head word h and that word's tag t. A rule R = X(h) -> Y(h) Z(m) hands
them to its head child, and gives the other child, the modifier, a head m with a tag u:

    q(X(h) -> Y(h) Z(m)) = q(R | X, t, h)  q(u | R, t, h)  q(m | u, R, t, h)

The root's child counts as a modifier of nothing. Each factor is interpolated with estimates from
shorter contexts, down to the plain treebank grammar. That grammar also prunes: only the edges of
its good parses are tried, with each head that they can have. Backing off wastes a little
probability on rules that cannot have the head's tag, as it does in Collins' models.
"""

from collections.abc import Iterator
from typing import TypedDict

import numpy as np
from numpy import ndarray

from .analysis import Analysis, Phrase, Query
from .binary import binarize
from .forest import HEAD, LEFT, RIGHT, START, SYMBOL, Forest
from .heads import HeadFinder
from .interpolation import Interpolation, InterpolationState, WittenBell
from .lexicon import TagLexicon
from .model import Treebank
from .settings import PCFGSettings
from .treebank import RuleCounts, TreebankGrammar, children, count_rules, rule_uses

BEAM = 9.0  # how far below the plain grammar's best parse, in log probability, others are kept

# A rule's "shape" is the rule without annotation; a "link" is its label, side and modifier.
RULE = WittenBell("rule", ["parent tag", "parent tag word"], 4)
MODIFIER_TAG = WittenBell("modifier_tag", ["modifier", "link tag", "link tag word"], 4)
MODIFIER_WORD = WittenBell(
    "modifier_word", ["modifier_tag link tag", "modifier_tag link tag word"], 6
)

_Factors = TypedDict(
    "_Factors",
    {
        "rule": InterpolationState,
        "modifier tag": InterpolationState,
        "modifier word": InterpolationState,
    },
)


class LexicalizedState(RuleCounts, _Factors):
    """A treebank grammar's counts, and the three factors of q."""


def fit_lexicalized(
    treebank: Treebank,
    lexicon: TagLexicon,
    settings: PCFGSettings,
    *,
    seed: int = 0,
    title: str = "",
) -> LexicalizedState:
    """Count the rules with their head words and tags, and return the model's state."""
    heads = HeadFinder(settings.head_rules)
    uses = [list(rule_uses(binarize(analysis, heads), settings)) for _, analysis in treebank]
    state, rules = count_rules(treebank, uses, lexicon, seed, title)
    found = []
    for (words, analysis), tree_uses in zip(treebank, uses, strict=True):
        tagged = np.column_stack([lexicon.rows(words), [lexicon.tag_ids[t] for t in analysis.tags]])
        pairs = [
            (u.node.head, u.node.children[u.left_is_head].head if u.left else u.node.head)
            for u in tree_uses
        ]
        found.append(tagged[pairs])
    table = RuleTable(state)
    events = table.events(rules, *np.concatenate(found).transpose(1, 0, 2))
    modifying = table.modifying(events)
    return {
        **state,
        "rule": RULE.fit(events),
        "modifier tag": MODIFIER_TAG.fit(modifying),
        "modifier word": MODIFIER_WORD.fit(modifying),
    }


class RuleTable:
    """What the estimators read of each rule."""

    def __init__(self, state: RuleCounts) -> None:
        symbols = state["symbols"]
        self.parents, left, right, side = state["rules"].T
        self.left_is_head = side.astype(bool)
        self.is_root = self.parents == len(symbols) - 1
        self.has_modifier = (left >= 0) | self.is_root
        self.modifiers = np.where(self.left_is_head | self.is_root, right, left)
        names = [labels[0] if labels else "" for _, labels, _ in symbols]
        labels = np.unique(names, return_inverse=True)[1]
        links = np.column_stack([labels[self.parents], side, labels[self.modifiers]])
        self.links = np.unique(links, axis=0, return_inverse=True)[1].ravel()

    def events(self, rules: ndarray, heads: ndarray, modifiers: ndarray) -> dict[str, ndarray]:
        """Return the estimators' columns. `heads` and `modifiers` have rows of (word, tag)."""
        word, tag = (heads * ~self.is_root[rules, None]).T
        return {
            "rule": rules,
            "parent": self.parents[rules],
            "link": self.links[rules],
            "modifier": self.modifiers[rules],
            "word": word,
            "tag": tag,
            "modifier_word": modifiers[:, 0],
            "modifier_tag": modifiers[:, 1],
        }

    def modifying(self, events: dict[str, ndarray]) -> dict[str, ndarray]:
        """Return those of the events whose rule has a modifier."""
        chosen = self.has_modifier[events["rule"]]
        return {name: column[chosen] for name, column in events.items()}


class LexicalizedGrammar(TreebankGrammar):
    """Collins' head-driven PCFG, which rescores the plain grammar's pruned forest."""

    state: LexicalizedState

    def __init__(self, state: LexicalizedState) -> None:
        super().__init__(state)
        self._table = RuleTable(state)
        self._q_rule = Interpolation(RULE, state["rule"])
        self._q_tag = Interpolation(MODIFIER_TAG, state["modifier tag"])
        self._q_word = Interpolation(MODIFIER_WORD, state["modifier word"])

    def marginals(self, query: Query) -> dict[Phrase, float]:
        forest, weights = self._forest(query)
        posteriors, _ = forest.posteriors(weights)
        counts = np.bincount(forest.edges[:, HEAD], posteriors, len(forest.nodes))
        return self.phrase_counts(forest.nodes, counts)

    def log_prob(self, query: Query) -> float:
        forest, weights = self._forest(query)
        return forest.posteriors(weights)[1]

    def ranked(self, query: Query) -> Iterator[tuple[Analysis, float]]:
        """A tree can be derived with several choices of heads. It comes once, with the best."""
        forest, weights = self._forest(query)
        seen = set()
        for edges, score in forest.ranked(weights):
            analysis = self.analysis(forest.nodes[children(edges)])
            if analysis.key not in seen:
                seen.add(analysis.key)
                yield analysis, score

    def _forest(self, query: Query) -> tuple[Forest, ndarray]:
        chart = self.chart(query)
        edges = chart.forest(BEAM)
        items = np.union1d(children(edges), [chart.root])[::-1].astype(np.int32)
        numbers = np.full(chart.root + 2, -1, np.int32)
        numbers[items] = np.arange(len(items))
        edges[:, [HEAD, LEFT, RIGHT]] = numbers[edges[:, [HEAD, LEFT, RIGHT]]]
        nodes = chart.describe(items)
        numbered = Forest(nodes, edges, nodes[:, SYMBOL] < len(self.tags))
        forest, heads = _with_heads(numbered, self._table.left_is_head, self._table.is_root)
        rows = self.lexicon.rows(query.words)
        leaves = numbered.nodes[heads]
        symbols = leaves[:, SYMBOL] % len(self.tags)
        tagged = np.column_stack([rows[leaves[:, START]], self.tags[symbols]])

        _, rules, left, right = forest.edges.T
        table = self._table
        modifiers = np.where(table.left_is_head[rules] | (left < 0), right, left)
        events = table.events(rules, tagged[forest.edges[:, HEAD]], tagged[modifiers])
        p = self._q_rule(events, np.exp(self.grammar.log_probs[rules]))
        events, modifying = table.modifying(events), table.has_modifier[rules]
        p_tag = self._q_tag(events, np.full(modifying.sum(), 1 / len(self.lexicon.tags)))
        p_word = self.lexicon.probabilities[events["modifier_word"], events["modifier_tag"]]
        p[modifying] *= p_tag * self._q_word(events, p_word)
        return forest, np.log(p)


def _with_heads(forest: Forest, left_is_head: ndarray, is_root: ndarray) -> tuple[Forest, ndarray]:
    """Copy each node for each leaf that can head it. Return the new forest, and those leaves."""
    parents, rules, left, right = forest.edges.T
    on_left = left_is_head[rules]
    sources, others = np.where(on_left, [left, right], [right, left])
    sets: list[set[int]] = [{i} if leaf else set() for i, leaf in enumerate(forest.leaves.tolist())]
    for parent, source in zip(parents[::-1].tolist(), sources[::-1].tolist(), strict=True):
        sets[parent] |= sets[source]
    sets[0] = {0}
    sizes = np.array([*map(len, sets), 1])  # the last is for a missing child
    firsts = np.cumsum(sizes) - sizes
    heads = np.array([head for leaves in sets for head in sorted(leaves)])
    owners = np.repeat(np.arange(len(sets)), sizes[:-1])

    copies = sizes[sources] * sizes[others]
    e = np.repeat(np.arange(len(copies)), copies)
    i, j = np.divmod(
        np.arange(len(e)) - np.repeat(np.cumsum(copies) - copies, copies), sizes[others[e]]
    )
    source, other = firsts[sources[e]] + i, np.where(others[e] < 0, -1, firsts[others[e]] + j)
    wanted = parents[e].astype(np.int64) * len(sets) + heads[source] * (parents[e] > 0)
    parent = (owners * len(sets) + heads).searchsorted(wanted)
    sides = np.where(on_left[e], [source, other], [other, source])
    edges = np.column_stack([parent, rules[e], *sides]).astype(np.int32)
    return Forest(forest.nodes[owners], edges, forest.leaves[owners]), heads
