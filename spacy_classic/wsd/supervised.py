"""A classifier for each word, in the manner of IMS (Zhong and Ng 2010), on top of Lesk.

    score(sense) = Lesk's score + the sum over the features of  w[entry, feature, sense]

Lesk has seen the training examples, so in training each fifth of the texts gets the scores of a
Lesk that has not. An entry without examples has Lesk's score alone.

"logistic" follows the log loss and "svm" the hinge loss, both by the shared online learner. "nb" is
naive Bayes by itself: log p(sense) and the sum of log p(feature | sense), from counts.
"""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ..core.model import Model, Settings
from ..errors import check_choice
from ..features.texts import Texts
from ..io import checks
from ..io.storage import State
from ..lexical import BUNDLED
from ..linear import learners
from ..linear._weights import Learner, Weights
from ..linear.learners import LinearSettings
from ..linear.naive_bayes import log_likelihoods, log_priors
from ..linear.weights import pack_cells, unpack
from .counting import Labelled, without
from .features import OPTIONAL, Features
from .inventory import Inventory
from .lesk import Lesk, Method
from .targets import Candidates, Targets

ALGORITHMS = ("logistic", "svm", "nb")
FOLDS, BATCH, MIN_STEPS = 5, 64, 50
MANY = 20_000  # with fewer examples, the L1 penalty shrinks in proportion
MARGIN = 2.0
PRIOR_EXAMPLES = 10  # naive Bayes draws a sense's features toward its word's by so many
REDUNDANCY = 3  # and divides their evidence by this, since they overlap


@dataclass(frozen=True)
class LeskSettings(Settings):
    """knowledge: a file from `spacy-classic words`, "bundled" for any that is bundled, or None."""

    knowledge: str | None = BUNDLED


@dataclass(frozen=True)
class WSDSettings(LeskSettings):
    """The learner's are those of LinearSettings."""

    algorithm: str = "logistic"
    epochs: int = 4
    rate: float = 0.3
    l1: float = 1.5
    dropout: float = 0.1
    prune: float = 0.043

    def check(self) -> None:
        check_choice("algorithm", self.algorithm, ALGORITHMS)
        self.learner(MANY)

    def learner(self, n_examples: int) -> LinearSettings:
        l1, kept = (
            self.l1 * min(1, n_examples / MANY),
            {"dropout": self.dropout, "prune": self.prune},
        )
        return LinearSettings("sgd", self.epochs, rate=self.rate, l1=l1, **kept)  # type: ignore[arg-type]


class Classifiers(Model):
    def __init__(self, state: State, lesk: Lesk) -> None:
        super().__init__(state)
        self._lesk, self._features = lesk, Features(lesk)
        self._is_seen = np.zeros(len(lesk.inventory.lemmas), bool)
        checks.types(state, uses_lesk=bool)
        self._is_seen[checks.array(state, "seen", np.uint32, None)] = True
        self._weights = unpack(state["weights"], _parts(state["seen"], lesk.inventory))

    def scores(self, texts: Texts, targets: Targets, candidates: Candidates) -> ndarray:
        base = self._lesk.scores(texts, targets, candidates, Method())
        keys = _keys(self._features.hashes(texts, targets), targets.entries)
        learned = _scores(self._weights, keys, candidates) + base * self.state["uses_lesk"]
        return np.where(self._is_seen[targets.entries][candidates.owners], learned, base)

    def evidence(
        self, texts: Texts, target: Targets, candidates: Candidates
    ) -> tuple[list[str], ndarray]:
        """The names of one target's features, and what each adds to each candidate."""
        names, scores = ["Lesk"], [self._lesk.scores(texts, target, candidates, Method())]
        if self._is_seen[target.entries[0]]:
            scores[0] *= self.state["uses_lesk"]
            keys = _keys(self._features.hashes(texts, target), target.entries)
            names += [*self._features.names(texts, target), "(the sense itself)"]
            scores += [_scores(self._weights, key, candidates) for key in keys.reshape(-1, 1, 1)]
        return names, np.array(scores)


def fit_classifiers(
    lesk: Lesk, data: Labelled, settings: WSDSettings, seed: int, title: str
) -> State:
    """`lesk` has been fitted to the data."""
    inventory, random = lesk.inventory, np.random.default_rng(seed)
    is_ambiguous = np.diff(inventory.offsets)[data.targets.entries] > 1
    targets, senses = data.targets.select(is_ambiguous), data.senses[is_ambiguous]
    keys, n = _keys(Features(lesk).hashes(data.texts, targets), targets.entries), len(senses)
    state = {
        "seen": np.unique(targets.entries).astype(np.uint32),
        "uses_lesk": settings.algorithm != "nb",
    }
    if settings.algorithm == "nb":
        cells = _naive_bayes(keys, targets.entries, senses, inventory)
        return state | {"weights": pack_cells(*cells, prune=settings.prune)}
    learner, everything = (
        Learner(_parts(targets.entries, inventory)),
        Candidates.of(targets.entries, inventory),
    )
    base = _held_out_scores(lesk, data, is_ambiguous, everything)

    def step(chosen: ndarray) -> None:
        # Half of the examples hide the tags and the parse, so that Docs without them do as well.
        shown = random.random((len(chosen), keys.shape[1])) >= settings.dropout
        shown[:, :-1] &= ~(OPTIONAL & (random.random((len(chosen), 1)) < 0.5))
        own, own_keys = Candidates.of(targets.entries[chosen], inventory), keys[chosen] * shown
        scores = base[everything.offsets[chosen][own.owners] + own.ranks] + _scores(
            learner, own_keys, own
        )
        is_right = own.senses == senses[chosen][own.owners]
        if settings.algorithm == "svm":
            guess = np.bincount(own.best(scores + MARGIN * ~is_right), minlength=len(scores))
        else:
            guess = own.softmax(scores)
        gradient = np.zeros((len(chosen), learner.n_labels), np.float32)
        gradient[own.owners, own.ranks] = guess - is_right
        learner.update(own_keys, gradient)

    def sweep(epoch: int | None) -> float:
        order = random.permutation(np.tile(np.arange(n), 1 + MIN_STEPS // max(n, 1)))
        size = min(BATCH, len(order) // MIN_STEPS + 1)
        for start in range(0, len(order), size):
            step(order[start : start + size])
        return 0.0

    learners.fit([learner], sweep, settings.learner(n), title)
    return state | {"weights": learners.finish(learner, settings.learner(n))}


def _held_out_scores(lesk: Lesk, data: Labelled, kept: ndarray, candidates: Candidates) -> ndarray:
    folds = data.texts.of_word[data.targets.firsts] % FOLDS
    scores = np.zeros(len(candidates.senses))
    for fold in np.unique(folds[kept]):
        targets, other = (
            data.targets.select(kept & (folds == fold)),
            without(lesk, data, folds == fold),
        )
        own = Candidates.of(targets.entries, lesk.inventory)
        scores[(folds[kept] == fold)[candidates.owners]] = other.scores(
            data.texts, targets, own, Method()
        )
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
