"""The log-linear language model (Rosenfeld 1996), with a softmax by classes (Goodman 2001).

    p(w | history) = p(class of w | history) p(w | its class, history)

In each factor, a choice's score is the sum of its features' weights. A template reads a context
from the history, and gives a feature for each choice. The cache gives one for each recent word of
the line, by its distance and how common it is, to that word and to its class.

The weights are hashed into one table (Mikolov et al. 2011). A context that the training text has
only once would mostly read others' weights, so it is left out. All this is sparse, and so it runs
on the CPU.
"""

from collections.abc import Iterator, Sequence
from typing import Annotated, TypedDict

import numpy as np
from numpy import ndarray
from scipy import sparse
from thinc.api import Model, NumpyOps

from ...features._features import row_hashes
from ...features.vocabulary import Vocabulary
from ...io.schema import Array, Rule
from ...layers.arrays import set_params
from ...layers.fitting import TUNING_RATE
from ...lexical import cluster
from ._log_linear import CACHE_SHAPE, Scorer
from .lines import Lines
from .settings import ATOM, LogLinearSettings

CACHE_RATE = 40  # over the root of the text's length, since its few weights take so many steps
SUFFIX, RUN = 3, 20_000
WEIGHTS_A_WORD, FLAGS_A_WORD = 16, 64  # of the training text


class Features(TypedDict):
    """Each word's class and suffix, the size of the table, and a bit for each known context."""

    classes: Annotated[ndarray, Array(np.int32, None, below=4096)]
    suffixes: Annotated[ndarray, Array(np.int32, "classes")]
    known: Annotated[ndarray, Array(np.uint8, None), Rule(lambda s: len(s["known"]), "is empty")]
    size: int


def find_features(lines: Lines, words: Sequence[str], settings: LogLinearSettings) -> Features:
    """Cluster the words, and note which contexts come more than once."""
    pairs = (np.ones(len(lines), np.int64), (np.roll(lines.words, 1), lines.words))
    bigrams = sparse.csr_array(pairs, (len(words), len(words)))
    classes = cluster(bigrams, max(2, min(settings.classes, len(words) // 4)))
    size = min(2**settings.bits, WEIGHTS_A_WORD * len(lines))
    is_known = np.zeros(FLAGS_A_WORD * -(-size // WEIGHTS_A_WORD), bool)
    features: Features = {
        "classes": np.unique(classes, return_inverse=True)[1].astype(np.int32),
        "suffixes": Vocabulary[str]().add(word[-SUFFIX:] for word in words),
        "known": np.zeros(0, np.uint8),
        "size": size + len(words) + 1,
    }
    for hashes in _contexts(lines, np.arange(len(lines)), features, settings):
        hashes.sort()
        is_known[_flags(hashes[1:][hashes[1:] == hashes[:-1]], len(is_known))] = True
    features["known"] = np.packbits(is_known, bitorder="little")
    return features


def _contexts(
    lines: Lines, places: ndarray, features: Features, settings: LogLinearSettings
) -> Iterator[ndarray]:
    """Yield each template's hashes at some places. The first template reads nothing."""
    tables, columns = {"class": features["classes"], "suffix": features["suffixes"]}, {}
    for number, template in enumerate(["", *settings.templates], 1):
        for kind, distance in (atoms := ATOM.findall(template)):
            if (kind, distance) not in columns:
                words = lines.before(places, int(distance))
                columns[kind, distance] = tables[kind][words] if kind in tables else words
        yield row_hashes([np.full(len(places), number), *(columns[atom] for atom in atoms)])


def _flags(hashes: ndarray, n_flags: int) -> ndarray:
    return ((hashes >> np.uint64(16)) % np.uint64(n_flags)).astype(np.int64)


class LogLinear:
    """It has the methods of a `Network`, and keeps its weights in a thinc Model too."""

    def __init__(self, settings: LogLinearSettings, features: Features) -> None:
        self.settings, self.features, classes = settings, features, features["classes"]
        self.sizes, self.order = (
            np.bincount(classes).astype(np.int32),
            classes.argsort(kind="stable"),
        )
        self.places = np.empty_like(classes)
        self.places[self.order] = np.arange(len(classes)) - classes[self.order].searchsorted(
            classes[self.order]
        )
        params = dict.fromkeys(["weights", "cache"])
        self.model = Model(
            "log_linear", self._forward, init=self._init, params=params, ops=NumpyOps()
        )

    def _init(self, model: Model, X: object = None, Y: object = None) -> None:
        weights = np.zeros(self.features["size"], np.float32)
        set_params(model, weights=weights, cache=np.zeros(CACHE_SHAPE))

    def _forward(self, model: Model, lines: Lines, is_train: bool) -> tuple[ndarray, None]:
        return self.log_probs(lines), None

    def batches(self, lines: Lines, size: int, random: np.random.Generator) -> list[tuple]:
        """Cut a text into places to learn from, in their order."""
        parts = np.array_split(random.permutation(len(lines)), -(-len(lines) // size))
        return [(lines, places) for places in parts]

    def learn(self, batch: tuple[Lines, ndarray], rate: float | None) -> float:
        """Take a step for each word, and return their mean loss."""
        (lines, places), settings = batch, self.settings
        contexts = self._known_contexts(lines, places)
        is_dropped = np.random.random(contexts.shape) < settings.dropout  # noqa: NPY002
        contexts[:, 1:][is_dropped[:, 1:]] = 0
        rate = TUNING_RATE * settings.learn_rate if rate is None else rate
        rates = rate, rate * min(1, CACHE_RATE / len(lines) ** 0.5), settings.weight_decay
        found = self._scorer().run(lines.words, lines.positions, places, contexts, *rates)
        return -float(found.mean())

    def log_probs(self, lines: Lines) -> ndarray:
        """Return the natural logarithm of each word's probability."""
        run, parts = (
            self._scorer().run,
            np.array_split(np.arange(len(lines)), 1 + len(lines) // RUN),
        )
        return np.concatenate(
            [run(lines.words, lines.positions, at, self._known_contexts(lines, at)) for at in parts]
        )

    def distribution(self, line: Lines) -> ndarray:
        """Return every word's probability at the last place of one line."""
        softmax = self._scorer().probabilities
        (contexts,) = self._known_contexts(line, np.array([len(line) - 1]))
        shares = enumerate(softmax(line.words, contexts, -1))
        result = np.empty(len(self.order), np.float32)
        result[self.order] = np.hstack([p * softmax(line.words, contexts, c) for c, p in shares])
        return result

    def _scorer(self) -> Scorer:
        weights, cache = map(self.model.get_param, ("weights", "cache"))
        classes = self.features["classes"]
        return Scorer(weights, cache, classes, self.places, self.sizes, self.settings.cache)

    def _known_contexts(self, lines: Lines, places: ndarray) -> ndarray:
        contexts = np.column_stack([*_contexts(lines, places, self.features, self.settings)])
        flags = _flags(contexts, 8 * len(known := self.features["known"]))
        contexts[known[flags >> 3] >> (flags & 7) & 1 == 0] = 0
        return contexts
