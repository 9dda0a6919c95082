"""Parsing with latent states: coarse to fine, and by max-rule (Petrov and Klein 2007).

Classifiers close most cells of the chart. The skeleton finds the edges that are likely enough to
try, a lightly split grammar thins them, and the full grammars give each edge that is left its
posterior. Finding the likeliest tree would be NP-hard, since it sums over states. Max-rule takes
the tree with the highest product of its edges' posteriors. Grammars from different random starts
make different mistakes, so several are trained and their posteriors multiplied (Petrov 2010).

A sentence's probability is the mean over the grammars. It is shared out among the trees by their
max-rule scores, so that the n best start with the parser's own choice.
"""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Annotated, Any, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..io.progress import progress
from ..io.schema import Array, Rule
from .analysis import Analysis, Phrase, Query
from .arrays import Chains, Trees
from .boundaries import BoundaryState, Odds, fit_boundaries
from .forest import END, HEAD, LEFT, RIGHT, RULE, Forest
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
    """The probabilities below which things are dropped."""

    tags: float  # beside the word's likeliest tag
    skeleton: float  # of an edge
    pruner: float  # of an edge
    states: float  # of a state of a node
    boundaries: float | None = None  # of a symbol's beginning and ending. None does not ask.


GUIDED = Pruning(5e-2, 3e-5, 5e-3, 3e-3, 2e-3)  # for the best tree
FAST = Pruning(1e-2, 2e-5, 1e-3, 1e-4)  # where that leaves none, or there are no classifiers
CAREFUL = Pruning(0, 1e-7, 1e-6, 0)  # for probabilities, and where FAST leaves no tree
GUIDANCE = 0.35  # the power of the classifiers' probabilities in the skeleton's chart


class Words(NamedTuple):
    """Sentences: each word's row in the lexicon, its tag's number or -1, and any Odds."""

    rows: ndarray
    tags: ndarray
    offsets: ndarray
    odds: Odds | None
    required: Sequence[Phrase] = ()
    longest: int | None = None  # a sentence with more words is not parsed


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
    rows, skeleton = (
        [lexicon.rows(words) for words, _ in treebank],
        Skeleton(state, len(lexicon.tags)),
    )
    boundaries = _fit_boundaries(treebank, trees, skeleton, lexicon, seed, title)
    trainer = SplitMergeTrainer(skeleton, lexicon, trees, rows)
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
    return {
        "skeleton": state,
        "grammars": grammars,
        "pruner": pruner,
        "lexicon": lexicon.state,
        "boundaries": boundaries,
    }


def _fit_boundaries(
    treebank: Treebank,
    trees: Sequence[Forest],
    skeleton: Skeleton,
    lexicon: TagLexicon,
    seed: int,
    title: str,
) -> BoundaryState | None:
    """The kinds of phrase are the skeleton's symbols after the tags."""
    shift = np.array([0, 0, skeleton.n_tags])
    phrases = [tree.nodes[tree.edges[tree.edges[:, LEFT] >= 0, HEAD]] - shift for tree in trees]
    n_kinds = skeleton.root - skeleton.n_tags
    return fit_boundaries(treebank, phrases, n_kinds, lexicon, seed=seed, title=title)


def _pack(counts: RefinedCounts) -> PackedCounts:
    def to_bytes(array: ndarray) -> ndarray:
        steps = STEPS_PER_DOUBLING * np.log2(np.maximum(array / SMALLEST_COUNT, 0.5))
        return np.clip(np.round(steps) + 1, 0, 255).astype(np.uint8)

    layout, rules, words = counts
    rules, words = to_bytes(rules), to_bytes(words)
    return {"sizes": layout.sizes, "rules": rules, "words": words, "compress": True}


def _looked_up(values: ndarray, steps: ndarray) -> ndarray:
    """Most steps are 0, and stand for 0."""
    result, used = np.zeros(steps.size, values.dtype), np.flatnonzero(steps != 0)
    result[used] = values[steps.ravel()[used]]
    return result.reshape(steps.shape)


def _unpack(state: PackedCounts, skeleton: Skeleton, lexicon: TagLexicon) -> Refinement:
    values = np.append([0], SMALLEST_COUNT * 2 ** (np.arange(255) / STEPS_PER_DOUBLING))
    rules, words = (
        _looked_up(values.astype(np.float32), steps) for steps in (state["rules"], state["words"])
    )
    return Refinement(
        RefinedCounts(BlockLayout(skeleton, state["sizes"]), rules, words), lexicon, in_place=True
    )


class LatentGrammar(TreebankModel):
    """A product of PCFGs with latent annotations, as in the Berkeley parser."""

    state: LatentState

    def __init__(self, state: LatentState) -> None:
        super().__init__(state)
        self._skeleton = skeleton = Skeleton(state["skeleton"], len(self.lexicon.tags))
        self._grammars = [_unpack(g, skeleton, self.lexicon) for g in state["grammars"].values()]
        self._pruner = state["pruner"] and _unpack(state["pruner"], skeleton, self.lexicon)
        self.labels, self._chains = skeleton.chains, Chains(skeleton.chains, self.lexicon.tags)
        self.check_boundaries(skeleton.root - skeleton.n_tags)

    def best_trees(self, sentences: Sentences, odds: Odds | None, longest: int) -> Trees:
        words = Words(*self.lexicon.read(sentences), sentences.offsets, odds, longest=longest)
        return self._best(words, GUIDED if odds else FAST)

    def best(self, query: Query) -> Analysis | None:
        words = self._words(query)
        trees = (self._best(words, pruning) for pruning in _prunings(words))
        return next((tree.analysis() for tree in trees if tree.found[0]), None)

    def ranked(self, query: Query) -> Iterator[tuple[Analysis, float]]:
        """Yield the trees that `best` chooses among, and then those of the wider searches."""
        words, seen, lowest, spent = self._words(query), set(), np.inf, -np.inf
        for pruning in _prunings(words):
            forest, scores = self._score(words, pruning)
            if (total := _mean_probability(scores)) == -np.inf:
                continue
            weights = self._max_rule(forest, scores, words.odds)
            log_z = forest.posteriors(weights)[1]
            # The new trees share what the sentence's probability has beyond that of the old.
            left, new_share = total + np.log(max(-np.expm1(spent - total), 1e-9)), 1.0
            for edges, score in forest.ranked(weights):
                analysis = self._trees(forest, edges, np.ones(1, bool)).analysis()
                if analysis.key in seen:
                    new_share = max(new_share - np.exp(score - log_z), 1e-9)
                    continue
                seen.add(analysis.key)
                lowest = min(lowest, float(left + score - log_z - np.log(new_share)))
                yield analysis, lowest
            spent = total

    def marginals(self, query: Query) -> dict[Phrase, float]:
        forest, scores = self._score(self._words(query), CAREFUL)
        if _mean_probability(scores) == -np.inf:
            return {}
        posteriors = np.mean([scored.posteriors for scored in scores], axis=0)
        places = forest.nodes[forest.edges[:, HEAD], :2].tolist()
        edges = zip(places, forest.edges[:, RULE].tolist(), posteriors.tolist(), strict=True)
        return sum_phrases((i, j, self.labels[rule], p) for (i, j), rule, p in edges)

    def log_prob(self, query: Query) -> float:
        return _mean_probability(self._score(self._words(query), CAREFUL)[1])

    def _words(self, query: Query) -> Words:
        tags = self.lexicon.tag_numbers(query.tags)
        rows, offsets = self.lexicon.rows(query.words), np.array([0, len(tags)])
        return Words(rows, tags, offsets, None if query.required else query.odds, query.required)

    def _best(self, words: Words, pruning: Pruning) -> Trees:
        forest, scores = self._score(words, pruning)
        edges, found = forest.best(self._max_rule(forest, scores, words.odds))
        return self._trees(forest, edges, found)

    def _score(self, words: Words, pruning: Pruning) -> tuple[Forest, list[InsideOutside]]:
        """Return the pruned forest, and each grammar's view of it."""
        rows, odds, limits = words.rows, words.odds if pruning.boundaries else None, None
        emissions = self.lexicon.emissions_for(rows, words.tags, pruning.tags, odds and odds.tags)
        if odds and pruning.boundaries:
            tags, begins, ends = (np.exp(GUIDANCE * np.log(p)) for p in odds)  # faster than a power
            emissions *= tags
            limits = begins, ends, pruning.boundaries**GUIDANCE
        forest = self._skeleton.forest(
            emissions,
            words.required,
            pruning.skeleton,
            offsets=words.offsets,
            longest=words.longest,
            limits=limits,
        )
        options: dict[str, Any] = {"n_roots": forest.n_roots, "negligible": pruning.states}
        if self._pruner:
            scored = self._pruner.score(forest, find_leaves(forest, rows, self.lexicon), **options)
            forest = forest.select(scored.posteriors > pruning.pruner)
        leaves = find_leaves(forest, rows, self.lexicon)
        return forest, [grammar.score(forest, leaves, **options) for grammar in self._grammars]

    def _max_rule(self, forest: Forest, scores: list[InsideOutside], odds: Odds | None) -> ndarray:
        """The log weight of each edge. The classifiers vote on the bottom symbols."""
        posteriors = np.array([scored.posteriors for scored in scores]) + np.float32(1e-30)
        weights = np.log(posteriors).sum(axis=0, dtype=float) / len(scores)
        if odds:
            unary = (forest.edges[:, LEFT] < 0).nonzero()[0]
            below = forest.edges[unary, RIGHT]
            is_root = forest.edges[unary, HEAD] < forest.n_roots
            starts, ends, symbols = forest.nodes.take(below, axis=0).T
            kinds, is_tag = np.maximum(symbols - self._skeleton.n_tags, 0), forest.leaves[below]
            of_phrase = odds.begins[starts, kinds] * odds.ends[ends - 1, kinds]
            votes = np.where(is_tag, odds.tags[starts, symbols * is_tag], of_phrase)
            weights[unary] += np.log(votes + 1e-30) * ~is_root
        return weights / TEMPERATURE

    def _trees(self, forest: Forest, edges: ndarray, found: ndarray) -> Trees:
        edges = edges.compress(edges[:, LEFT] < 0, axis=0)  # only unary rules stand for labels
        starts, ends, symbols = forest.nodes.take(edges[:, RIGHT], axis=0).T
        tags, is_tag = (
            np.full(forest.nodes[len(found) - 1, END], -1),
            forest.leaves[edges[:, RIGHT]],
        )
        tags[starts[is_tag]] = symbols[is_tag]
        phrases = self._chains.phrases(starts, ends, edges[:, RULE])
        return Trees(phrases, tags, self._chains.labels, found)


def _prunings(words: Words) -> tuple[Pruning, ...]:
    return (GUIDED, FAST, CAREFUL) if words.odds else (FAST, CAREFUL)


def _mean_probability(scores: list[InsideOutside]) -> float:
    """Its log, for the first sentence."""
    log_probs = [scored.log_probs[0] for scored in scores]
    return float(np.logaddexp.reduce(log_probs) - np.log(len(scores)))
