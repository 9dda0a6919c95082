"""Linear-time classifiers that close chart cells (after Roark and Hollingshead 2008).

At each word, logistic regressions on the words around it say which tag it has, which kinds of
phrase of several words begin with it, and which end with it. A kind is a label, or a part of a
phrase with that label. A parser tries a kind over a span only if the product of the probabilities
at the span's two ends is above a floor.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features.sentences import Sentences
from ..features.templates import (
    Attributes,
    Lexicons,
    attribute_names,
    expand,
    template_text,
)
from ..features.vocabulary import Vocabulary
from ..io.schema import Rule
from ..io.storage import State
from ..lexical import ATTRIBUTES, BUNDLED, families, find_knowledge, restore_knowledge
from ..linear import learners
from ..linear._learner import Learner
from ..linear.learners import LinearSettings
from ..linear.steps import Gradients
from ..linear.weights import unpack
from ..sequence.lattice import Constraints
from ..sequence.window import WindowScorer, parse_window_templates
from ..sequence.window_model import Problem, usual_labels
from ..sequence.window_training import WindowTraining
from .analysis import Analysis
from .lexicon import TagLexicon

MIN_WORDS = 20_000  # a smaller treebank has a small grammar, and could not teach the classifiers
SETTINGS = LinearSettings(epochs=4, rate=0.15, l1=0.5, dropout=0.15, prune=0.03, max_size=0.9)
USUAL = 0.05  # the share of a word's occurrences that puts a tag in its lexicon entry
ODDS = -3.0  # the log odds from which each classifier starts

# `tags` is the set of tags that a word is known with.
TEMPLATES = (
    *("word[0]", "shape[0]", "prefix2[0]", "suffix1[0]", "suffix2[0]", "suffix3[0]", "suffix4[0]"),
    *("class[0] suffix2[0]", "cluster[0]", "usual_cluster3[0]", "casing[0] class[0]"),
    *(f"{name}[{i}]" for name in ("lower", "tags") for i in range(-2, 3)),
    *(f"{name}[{i}]" for name in ("shape", "suffix2", "cluster2") for i in (-1, 1)),
    *(f"cluster3[{i}]" for i in (-2, -1, 1, 2)),
    *(f"tags[{i}] tags[{i + 1}]" for i in range(-2, 3)),
    *("lower[-1] lower[0]", "lower[0] lower[1]", "lower[0] tags[1]", "lower[-1] tags[0]"),
    *("tags[0] lower[1]", "class[-1] class[0] class[1]"),
)


class Odds(NamedTuple):
    """For each word, the probabilities of its tags, and that each kind begins and ends there."""

    tags: ndarray
    begins: ndarray
    ends: ndarray

    def select(self, words: slice | ndarray) -> "Odds":
        """Return those of some of the words."""
        return Odds(self.tags[words], self.begins[words], self.ends[words])


class BoundaryState(TypedDict):
    """The outputs of the weights are the tags, the kinds that begin, and the kinds that end."""

    lang: str
    n_tags: Annotated[int, Rule(lambda state: 0 < state["n_tags"] < 10_000, "is out of range")]
    n_kinds: Annotated[int, Rule(lambda state: 0 < state["n_kinds"] < 10_000, "is out of range")]
    templates: list[str]
    lexicons: Lexicons
    knowledge: State | str | None
    weights: Mapping[str, Any]


class Boundaries(Model):
    """The classifiers of a treebank."""

    state: BoundaryState

    def __init__(self, state: BoundaryState) -> None:
        super().__init__(state)
        self.n_tags, self.n_kinds = state["n_tags"], state["n_kinds"]
        templates = parse_window_templates(state["templates"], ("tags", *ATTRIBUTES))
        self._names = attribute_names(templates)
        self._knowledge = restore_knowledge(state["knowledge"], state["lang"])
        attributes = Attributes(self._names, state["lang"], state["lexicons"], self._knowledge)
        if attributes.of_token:
            raise ValueError("its templates do not fit its inputs")
        weights = unpack(state["weights"], _parts(self.n_tags + 2 * self.n_kinds))
        self._scorer = WindowScorer(templates, weights, attributes)

    def odds(self, sentences: Sentences) -> Odds:
        """Return what the classifiers say of each word."""
        p, kinds = _logistic(self._scorer.scores(sentences)), self.n_tags + self.n_kinds
        return Odds(p[:, : self.n_tags], p[:, self.n_tags : kinds], p[:, kinds:])

    def whole_state(self) -> State:
        """Return the state, with a copy of any bundled word knowledge that it reads."""
        kept = self._knowledge and self._knowledge.for_attributes(self._names)
        return {**self.state, "knowledge": kept}


def fit_boundaries(
    treebank: Sequence[tuple[Sequence[str], Analysis]],
    phrases: Sequence[ndarray],
    n_kinds: int,
    lexicon: TagLexicon,
    *,
    seed: int,
    title: str,
) -> BoundaryState | None:
    """Fit the classifiers, if there are words enough. Each tree has rows of (start, end, kind)."""
    offsets = np.cumsum([0, *(len(words) for words, _ in treebank)])
    if offsets[-1] < MIN_WORDS or not n_kinds:
        return None
    vocabulary, n_tags, lang = Vocabulary[str](), len(lexicon.tags), lexicon.state["lang"]
    ids = vocabulary.add(word for words, _ in treebank for word in words).astype(np.uint64)
    tags = np.array([lexicon.tag_ids[tag] for _, analysis in treebank for tag in analysis.tags])
    sentences = Sentences(ids, offsets, spelled := list(vocabulary))
    (starts, ends, kinds), firsts = np.concatenate(phrases).T, offsets[:-1]
    starts, ends = (edge + firsts.repeat(list(map(len, phrases))) for edge in (starts, ends))
    truths = np.zeros((len(ids), n_tags + 2 * n_kinds), bool)
    truths[np.arange(len(ids)), tags] = True
    truths[starts, n_tags + kinds] = truths[ends - 1, n_tags + n_kinds + kinds] = True

    def learn_lexicons(sentences: Sentences, gold: Constraints) -> Lexicons:
        counts = Counter(zip(sentences.words.tolist(), tags[gold.rows].tolist(), strict=True))
        seen = ((spelled[word], str(tag), n) for (word, tag), n in counts.items())
        return {"tags": usual_labels(seen, USUAL, lang)}

    knowledge = find_knowledge(BUNDLED, lang)
    templates = expand(parse_window_templates(TEMPLATES, None), families(knowledge))
    gold, parts = Constraints(np.arange(len(ids)), truths), _parts(truths.shape[1])
    problem = Problem(sentences, gold, parts, templates, lang, learn_lexicons, knowledge)
    training = _Training(problem, SETTINGS, seed)
    learners.fit([training.emissions], training.sweep, SETTINGS, f"{title}, boundaries")
    return {
        "lang": lang,
        "n_tags": n_tags,
        "n_kinds": n_kinds,
        "templates": [template_text(template) for template in templates if template],
        "lexicons": training.lexicons,
        "knowledge": BUNDLED if knowledge else None,
        "weights": learners.finish(training.emissions, SETTINGS),
    }


class _Training(WindowTraining):
    """The gold constraints say which classifiers should say yes. There are no transitions."""

    def __init__(self, problem: Problem, settings: LinearSettings, seed: int) -> None:
        super().__init__(problem, settings, seed)
        self.transitions = Learner(_parts(1))

    def gradients(
        self, keys: ndarray, words: ndarray, offsets: ndarray, *, exact: bool
    ) -> Gradients:
        errors = _logistic(self.emissions.scores(keys)) - self.problem.gold.allowed[words]
        nothing = self.transitions.gradient(keys[:0], errors[:0])
        return 0.0, [self.emissions.gradient(keys, errors), nothing]


def _logistic(scores: ndarray) -> ndarray:
    """It works in place."""
    np.exp(np.subtract(-ODDS, scores.clip(-30, 30, out=scores), out=scores), out=scores)
    scores += 1
    return np.reciprocal(scores, out=scores)


def _parts(n_outputs: int) -> ndarray:
    return np.arange(n_outputs, dtype=np.int32)[None]
