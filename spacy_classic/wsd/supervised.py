"""A classifier for each word, in the manner of IMS (Zhong and Ng 2010), on top of Lesk.

    score(sense) = Lesk's score + the sum over the features of  w[entry, feature, sense]

Lesk has seen the training examples, so in training each fifth of the texts gets the scores of a
Lesk that has not. An entry without examples has Lesk's score alone.

"logistic" follows the log loss and "svm" the hinge loss, both by the shared online learner. "nb" is
naive Bayes by itself: log p(sense) and the sum of log p(feature | sense), from counts.
"""

from dataclasses import dataclass
from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model, Settings
from ..errors import check_choice
from ..features.texts import Texts
from ..io.schema import Array
from ..lexical import BUNDLED
from ..linear import learners
from ..linear._learner import Learner
from ..linear._weights import Weights
from ..linear.learners import LinearSettings
from ..linear.naive_bayes import log_likelihoods, log_priors
from ..linear.weights import pack_cells, unpack
from .counting import SenseExamples, held_out_lesk
from .features import OPTIONAL, SenseFeatures
from .inventory import Inventory
from .lesk import Lesk, LeskMethod
from .targets import Candidates, Targets

ALGORITHMS = ("logistic", "svm", "nb")
FOLDS, BATCH, MIN_STEPS = 5, 64, 50
MANY = 20_000  # with fewer examples, the L1 penalty shrinks in proportion
MARGIN = 2.0
PRIOR_EXAMPLES = 10  # naive Bayes draws a sense's features toward its word's by so many
REDUNDANCY = 3  # and divides their evidence by this, since they overlap


@dataclass(frozen=True)
class LeskSettings(Settings):
    """The word vectors and clusters that a disambiguator uses.

    knowledge: a file from `spacy-classic words`, "bundled" for any that is bundled, or None.
    """

    knowledge: str | None = BUNDLED


@dataclass(frozen=True)
class WSDSettings(LeskSettings):
    """The algorithm of the supervised classifiers, and the LinearSettings of their learner."""

    algorithm: str = "logistic"
    epochs: int = 4
    rate: float = 0.3
    l1: float = 1.5
    dropout: float = 0.1
    prune: float = 0.043
    max_size: float | None = None

    def check(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        self.learner(MANY)

    def learner(self, n_examples: int) -> LinearSettings:
        """Return the learner's settings for so many examples."""
        l1 = self.l1 * min(1, n_examples / MANY)
        shared = {name: getattr(self, name) for name in ("rate", "dropout", "prune", "max_size")}
        return LinearSettings("sgd", self.epochs, l1=l1, **shared)


class ClassifiersState(TypedDict):
    """The entries that had examples, whether Lesk's score is added, and the packed weights."""

    seen: Annotated[ndarray, Array(np.uint32, None)]
    uses_lesk: bool
    weights: Any


class SenseClassifiers(Model):
    """The classifiers of all the entries, in one table of hashed weights."""

    state: ClassifiersState

    def __init__(self, state: ClassifiersState, lesk: Lesk) -> None:
        super().__init__(state)
        self._lesk, self._features = lesk, SenseFeatures(lesk)
        self._is_seen = np.zeros(len(lesk.inventory.lemmas), bool)
        self._is_seen[state["seen"]] = True
        self._weights = unpack(state["weights"], _parts(state["seen"], lesk.inventory))

    def scores(self, texts: Texts, targets: Targets, candidates: Candidates) -> ndarray:
        """Return the log of each candidate's probability, up to a constant for its target."""
        base = self._lesk.scores(texts, targets, candidates, LeskMethod())
        keys = _keys(self._features.hashes(texts, targets), targets.entries)
        learned = _scores(self._weights, keys, candidates) + base * self.state["uses_lesk"]
        return np.where(self._is_seen[targets.entries][candidates.owners], learned, base)

    def evidence(
        self, texts: Texts, target: Targets, candidates: Candidates
    ) -> tuple[list[str], ndarray]:
        """Return the names of one target's features, and what each adds to each candidate."""
        names, scores = ["Lesk"], [self._lesk.scores(texts, target, candidates, LeskMethod())]
        if self._is_seen[target.entries[0]]:
            scores[0] *= self.state["uses_lesk"]
            keys = _keys(self._features.hashes(texts, target), target.entries)
            names += [*self._features.names(texts, target), "(the sense itself)"]
            scores += [_scores(self._weights, key, candidates) for key in keys.reshape(-1, 1, 1)]
        return names, np.array(scores)


def fit_classifiers(
    lesk: Lesk, data: SenseExamples, settings: WSDSettings, seed: int, title: str
) -> ClassifiersState:
    """Fit the classifiers to examples, on top of a Lesk that has been fitted to the same."""
    inventory, random = lesk.inventory, np.random.default_rng(seed)
    is_ambiguous = np.diff(inventory.offsets)[data.targets.entries] > 1
    targets, senses = data.targets.select(is_ambiguous), data.senses[is_ambiguous]
    keys, n = _keys(SenseFeatures(lesk).hashes(data.texts, targets), targets.entries), len(senses)
    seen = np.unique(targets.entries).astype(np.uint32)
    if settings.algorithm == "nb":
        cells = _naive_bayes(keys, targets.entries, senses, inventory)
        weights = pack_cells(*cells, prune=settings.prune)
        return {"seen": seen, "uses_lesk": False, "weights": weights}
    learner = Learner(_parts(targets.entries, inventory))
    everything = Candidates.of(targets.entries, inventory)
    base = _held_out_scores(lesk, data, is_ambiguous, everything)

    def step(chosen: ndarray) -> None:
        # Half of the examples hide the tags and the parse, so that Docs without them do as well.
        shown = random.random((len(chosen), keys.shape[1])) >= settings.dropout
        shown[:, :-1] &= ~(OPTIONAL & (random.random((len(chosen), 1)) < 0.5))
        candidates = Candidates.of(targets.entries[chosen], inventory)
        shown_keys = keys[chosen] * shown
        scores = base[everything.offsets[chosen][candidates.owners] + candidates.ranks]
        scores += _scores(learner, shown_keys, candidates)
        is_right = candidates.senses == senses[chosen][candidates.owners]
        if settings.algorithm == "svm":
            guess = np.bincount(candidates.best(scores + MARGIN * ~is_right), minlength=len(scores))
        else:
            guess = candidates.softmax(scores)
        gradient = np.zeros((len(chosen), learner.n_labels), np.float32)
        gradient[candidates.owners, candidates.ranks] = guess - is_right
        learner.update(shown_keys, gradient)

    def sweep(epoch: int | None) -> float:
        order = random.permutation(np.tile(np.arange(n), 1 + MIN_STEPS // max(n, 1)))
        size = min(BATCH, len(order) // MIN_STEPS + 1)
        for start in range(0, len(order), size):
            step(order[start : start + size])
        return 0.0

    learners.fit([learner], sweep, settings.learner(n), title)
    weights = learners.finish(learner, settings.learner(n))
    return {"seen": seen, "uses_lesk": True, "weights": weights}


def _held_out_scores(
    lesk: Lesk, data: SenseExamples, kept: ndarray, candidates: Candidates
) -> ndarray:
    folds = data.texts.of_word[data.targets.firsts] % FOLDS
    scores = np.zeros(len(candidates.senses))
    for fold in np.unique(folds[kept]):
        targets = data.targets.select(kept & (folds == fold))
        senses = Candidates.of(targets.entries, lesk.inventory)
        blind = held_out_lesk(lesk, data, folds == fold)
        is_in_fold = (folds[kept] == fold)[candidates.owners]
        scores[is_in_fold] = blind.scores(data.texts, targets, senses, LeskMethod())
    return scores


def _naive_bayes(
    keys: ndarray, entries: ndarray, senses: ndarray, inventory: Inventory
) -> tuple[ndarray, ndarray, ndarray]:
    """Each weight's key, sense and value. A feature that a word never had is left out."""
    owners, features = np.nonzero(keys)
    rows, firsts, row_of = np.unique(keys[owners, features], return_index=True, return_inverse=True)
    cells = Candidates.of(entries[owners[firsts]], inventory)
    ranks = (senses - inventory.offsets[entries])[owners]
    fits = entries[owners] == entries[owners[firsts]][row_of]  # two hashes may be the same
    counts = np.bincount((cells.offsets[row_of] + ranks)[fits], minlength=len(cells.senses))
    seen = np.bincount(senses, minlength=len(inventory.counts))[cells.senses]
    overall = (cells.reduce(np.add, counts) / cells.reduce(np.add, seen))[cells.owners]
    likelihoods = log_likelihoods(counts, seen, PRIOR_EXAMPLES * overall, PRIOR_EXAMPLES)
    ratios = (
        likelihoods - np.log(overall)
    ) / REDUNDANCY  # near 0, to be pruned, if it tells little
    is_bias = (features[firsts] == keys.shape[1] - 1)[cells.owners]
    weights = np.where(is_bias, log_priors(seen, 0.1), ratios)
    return rows[cells.owners], cells.ranks.astype(np.uint16), weights.astype(np.float32)


def _keys(hashes: ndarray, entries: ndarray) -> ndarray:
    """Return uint32[targets, the features and then a bias]."""
    hashes = np.column_stack([hashes, np.ones(len(hashes), np.uint64)])
    mixed = hashes ^ (entries.astype(np.uint64)[:, None] * np.uint64(0xD1B54A32D192ED03))
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    return np.ascontiguousarray((mixed >> np.uint64(32)).astype(np.uint32) * (hashes != 0))


def _parts(entries: ndarray, inventory: Inventory) -> ndarray:
    """A label is a sense's place among those of its entry."""
    return np.arange(np.diff(inventory.offsets)[entries].max(initial=1), dtype=np.int32)[None]


def _scores(weights: Weights, keys: ndarray, candidates: Candidates) -> ndarray:
    return weights.totals(keys)[candidates.owners, candidates.ranks.clip(max=weights.n_labels - 1)]
