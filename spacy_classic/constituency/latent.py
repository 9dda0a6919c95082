"""Parsing with latent states: coarse to fine, and by max-rule (Petrov and Klein 2007).

The skeleton finds the edges that are likely enough to try, a lightly split grammar thins them,
and the full grammars give each edge that is left its posterior. Finding the likeliest tree would
be NP-hard, since it sums over states. Max-rule takes the tree with the highest product of its
edges' posteriors. Grammars from different random starts make different mistakes, so several
are trained and their posteriors multiplied (Petrov 2010).

A sentence's probability is the mean over the grammars. It is shared out among the trees by their
max-rule scores, so that the n best start with the parser's own choice.
"""

from collections.abc import Iterator
from itertools import compress
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy import ndarray
from scipy.special import logsumexp

from ..io.progress import progress
from ..io.schema import Array, Rule
from .analysis import Analysis, Phrase, Query, in_preorder
from .forest import HEAD, RIGHT, RULE, START, SYMBOL, Forest
from .lexicon import TagLexicon
from .model import Treebank, TreebankModel, TreebankModelState, sum_phrases
from .refinement import BlockLayout, InsideOutside, RefinedCounts, Refinement, find_leaves
from .settings import PCFGSettings
from .skeleton import Skeleton, SkeletonState, fit_skeleton, is_sound
from .split_merge import MERGE_ITERATIONS, SPLIT_ITERATIONS, SplitMergeTrainer

PRUNER_CYCLES = 2
TREES_FOR_A_COUNT = 15_000  # from so many, a rule must occur twice, and from twice that thrice
TEMPERATURE = 2.0  # an ambiguity changes several edges, so their product overstates it
SMALLEST_COUNT = 0.01  # lower expected counts are not stored
STEPS_PER_DOUBLING = 4  # counts are stored as bytes, on a log scale


class Pruning(NamedTuple):
    """The posteriors below which things are dropped."""

    tags: float  # beside the word's likeliest tag
    skeleton: float  # of an edge
    pruner: float  # of an edge
    states: float  # of a state of a node


FAST = Pruning(1e-2, 2e-5, 1e-3, 1e-4)  # for the best tree
CAREFUL = Pruning(0, 1e-7, 1e-6, 0)  # for probabilities, and where FAST leaves no tree


class PackedCounts(TypedDict):
    """One grammar's number of states for each symbol, and its expected counts as bytes.

    The lengths follow from the numbers of states, so refinement.py checks them.
    """

    sizes: Annotated[ndarray, Array(np.int64, None)]
    rules: Annotated[ndarray, Array(np.uint8, None)]
    words: Annotated[ndarray, Array(np.uint8, None, None)]
    compress: NotRequired[bool]  # most counts are 0


class LatentState(TreebankModelState):
    """The skeleton, the grammars that vote, and the lightly split one that prunes for them."""

    skeleton: Annotated[
        SkeletonState,
        Rule(
            lambda state: is_sound(state["skeleton"], len(state["lexicon"]["tags"])),
            "has rules that do not fit its symbols",
        ),
    ]
    grammars: Annotated[dict[str, PackedCounts], Rule(lambda state: state["grammars"], "is empty")]
    pruner: PackedCounts | None


def fit_latent(
    treebank: Treebank, lexicon: TagLexicon, settings: PCFGSettings, *, seed: int, title: str
) -> LatentState:
    """Train several grammars by split-merge EM from different starts, and return the state.

    Half of a large treebank's rules occur once or twice. They cost time and are often mistakes, so
    the trees that need them are left out.
    """
    state, trees = fit_skeleton([analysis for _, analysis in treebank], lexicon.tags)
    if rare := min(2, len(trees) // TREES_FOR_A_COUNT):
        is_usual = (state["counts"][tree.edges[:, RULE]].min() > rare for tree in trees)
        treebank = list(compress(treebank, is_usual)) or treebank
        state, trees = fit_skeleton([analysis for _, analysis in treebank], lexicon.tags)
    rows = [lexicon.rows(words) for words, _ in treebank]
    trainer = SplitMergeTrainer(Skeleton(state, len(lexicon.tags)), lexicon, trees, rows)
    del trees
    grammars, pruner = {}, None
    steps = settings.grammars * settings.cycles * (SPLIT_ITERATIONS + MERGE_ITERATIONS)
    with progress(total=steps, desc=title) as bar:
        for i in range(settings.grammars):
            counts, rng = trainer.unsplit(), np.random.default_rng([seed, i])
            for cycle in range(settings.cycles):
                if i == 0 and cycle == PRUNER_CYCLES:
                    pruner = _pack(counts)
                counts = trainer.cycle(counts, rng, bar.update)
            grammars[str(i)] = _pack(counts)
    return {"skeleton": state, "grammars": grammars, "pruner": pruner, "lexicon": lexicon.state}


def _pack(counts: RefinedCounts) -> PackedCounts:
    def to_bytes(array: ndarray) -> ndarray:
        steps = STEPS_PER_DOUBLING * np.log2(np.maximum(array / SMALLEST_COUNT, 0.5))
        return np.clip(np.round(steps) + 1, 0, 255).astype(np.uint8)

    layout, rules, words = counts
    rules, words = to_bytes(rules), to_bytes(words)
    return {"sizes": layout.sizes, "rules": rules, "words": words, "compress": True}


def _unpack(state: PackedCounts, skeleton: Skeleton, lexicon: TagLexicon) -> Refinement:
    values = np.append([0], SMALLEST_COUNT * 2 ** (np.arange(255) / STEPS_PER_DOUBLING))
    rules, words = (values.astype(np.float32)[steps] for steps in (state["rules"], state["words"]))
    return Refinement(RefinedCounts(BlockLayout(skeleton, state["sizes"]), rules, words), lexicon)


class LatentGrammar(TreebankModel):
    """A product of PCFGs with latent annotations, as in the Berkeley parser."""

    state: LatentState

    def __init__(self, state: LatentState) -> None:
        super().__init__(state)
        self._skeleton = skeleton = Skeleton(state["skeleton"], len(self.lexicon.tags))
        self._grammars = [_unpack(g, skeleton, self.lexicon) for g in state["grammars"].values()]
        self._pruner = state["pruner"] and _unpack(state["pruner"], skeleton, self.lexicon)
        self.labels = skeleton.chains

    def best(self, query: Query) -> Analysis | None:
        for pruning in (FAST, CAREFUL):
            forest, scores = self._score(query, pruning)
            if scores and (edges := forest.best(_max_rule(scores))) is not None:
                return self._analysis(forest, edges)
        return None

    def ranked(self, query: Query) -> Iterator[tuple[Analysis, float]]:
        """Yield the trees that `best` chooses among, and then those of the wider search."""
        seen, lowest, spent = set(), np.inf, -np.inf
        for pruning in (FAST, CAREFUL):
            forest, scores = self._score(query, pruning)
            if not scores:
                continue
            weights, total = _max_rule(scores), _mean_probability(scores)
            log_z = forest.posteriors(weights)[1]
            # The new trees share what the sentence's probability has beyond that of the old.
            left, new_share = total + np.log(max(-np.expm1(spent - total), 1e-9)), 1.0
            for edges, score in forest.ranked(weights):
                analysis = self._analysis(forest, edges)
                if analysis.key in seen:
                    new_share = max(new_share - np.exp(score - log_z), 1e-9)
                    continue
                seen.add(analysis.key)
                lowest = min(lowest, float(left + score - log_z - np.log(new_share)))
                yield analysis, lowest
            spent = total

    def marginals(self, query: Query) -> dict[Phrase, float]:
        forest, scores = self._score(query, CAREFUL)
        if not scores:
            return {}
        posteriors = np.mean([scored.posteriors for scored in scores], axis=0)
        places = forest.nodes[forest.edges[:, HEAD], :2].tolist()
        edges = zip(places, forest.edges[:, RULE].tolist(), posteriors.tolist(), strict=True)
        return sum_phrases((i, j, self.labels[rule], p) for (i, j), rule, p in edges)

    def log_prob(self, query: Query) -> float:
        _, scores = self._score(query, CAREFUL)
        return _mean_probability(scores) if scores else -np.inf

    def _score(self, query: Query, pruning: Pruning) -> tuple[Forest, list[InsideOutside]]:
        """Return the pruned forest, and each grammar's view of it unless it holds no tree."""
        rows = self.lexicon.rows(query.words)
        emissions = self.lexicon.emissions(rows, query.tags, margin=pruning.tags)
        forest = self._skeleton.forest(emissions, query.required, pruning.skeleton)
        if self._pruner:
            leaves = find_leaves(forest, rows, self.lexicon)
            scored = self._pruner.score(forest, leaves, negligible=pruning.states)
            forest = forest.select(scored.posteriors > pruning.pruner)
        leaves = find_leaves(forest, rows, self.lexicon)
        scores = [g.score(forest, leaves, negligible=pruning.states) for g in self._grammars]
        return forest, scores if all(s.log_probs[0] > -np.inf for s in scores) else []

    def _analysis(self, forest: Forest, edges: ndarray) -> Analysis:
        places, rules = forest.nodes[edges[:, HEAD], :2].tolist(), edges[:, RULE].tolist()
        phrases = [
            Phrase(start, end, label)
            for (start, end), rule in zip(places, rules, strict=True)
            for label in self.labels[rule]
        ]
        leaves = forest.nodes[edges[forest.leaves[edges[:, RIGHT]], RIGHT]]
        tags = leaves[np.argsort(leaves[:, START]), SYMBOL].tolist()
        return Analysis([self.lexicon.tags[tag] for tag in tags], in_preorder(phrases))


def _max_rule(scores: list[InsideOutside]) -> ndarray:
    posteriors = np.array([scored.posteriors for scored in scores], float)
    return np.log(posteriors + 1e-30).mean(axis=0) / TEMPERATURE


def _mean_probability(scores: list[InsideOutside]) -> float:
    return float(logsumexp([scored.log_probs[0] for scored in scores], b=1 / len(scores)))
