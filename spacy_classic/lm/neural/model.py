"""A trained neural language model, perhaps interpolated with n-grams:

p(w | history) = (1 - weight) p_network(w | history) + weight p_ngrams(w | history)
"""

import math
from collections.abc import Iterable
from typing import Annotated, Any, Self, TypedDict

import numpy as np
from numpy import ndarray
from scipy.optimize import minimize_scalar

from ...errors import ClassicError
from ...features.given import Words
from ...io.schema import Array, Rule
from ...layers.fitting import with_weights
from ..model import NEURAL_FACTORY, LanguageModel, NgramModel
from ..text import BOS, EOS, MARKS
from .lines import END, Lines
from .log_linear import Features, LogLinear
from .networks import LSTMNetwork, Network, TransformerNetwork, WindowNetwork
from .settings import ARCHITECTURES

NETWORKS = {"window": WindowNetwork, "lstm": LSTMNetwork, "transformer": TransformerNetwork}


def _is_ranking(state: Any) -> bool:
    ranks = state["ranks"]
    is_whole = np.array_equal(np.sort(np.delete(ranks, BOS)), np.arange(len(ranks) - 1))
    return len(ranks) == state["spellings"].tobytes().count(b"\n") + 1 > len(MARKS) and is_whole


class NeuralState(TypedDict):
    """`ranks` has each word's id in the network, where BOS and EOS are both END."""

    architecture: Annotated[str, Rule(lambda state: state["architecture"] in ARCHITECTURES)]
    settings: dict[str, Any]
    spellings: Annotated[ndarray, Array(np.uint8, None)]
    ranks: Annotated[
        ndarray,
        Array(np.int32, None),
        Rule(_is_ranking),
        Rule(lambda state: state["ranks"][BOS] == state["ranks"][EOS] == END),
    ]
    features: Annotated[
        Features | None,
        Rule(
            lambda s: (
                s["architecture"] in NETWORKS
                or len(s["features"]["classes"]) == len(s["ranks"]) - 1
            )
        ),
    ]
    weights: dict[str, ndarray]
    ngrams: Any  # an NgramState, which its model checks, or None
    ngram_weight: Annotated[float, Rule(lambda state: 0 <= state["ngram_weight"] <= 1)]


def make_network(settings: Any, n_words: int, features: Any) -> Network | LogLinear:
    """Return the network of these settings, without weights."""
    if settings.architecture in NETWORKS:
        return NETWORKS[settings.architecture](settings, n_words)
    return LogLinear(settings, features)


class NeuralModel(LanguageModel):
    """A neural or log-linear language model, with the methods of an n-gram model."""

    kind = NEURAL_FACTORY
    state: NeuralState

    def __init__(self, state: NeuralState) -> None:
        super().__init__(state)
        self.settings = ARCHITECTURES[state["architecture"]].from_state(state["settings"])
        self.ngrams = NgramModel(state["ngrams"]) if state["ngrams"] else None
        self.ngram_weight, self._ranks = state["ngram_weight"], state["ranks"]
        if self.ngrams and self.ngrams.n_words != self.n_words:
            raise ValueError("its n-grams have other words")
        self.network = self.new_network()

    def __repr__(self) -> str:
        mixed = f", n-grams weighing {self.ngram_weight:.2f}" if self.ngrams else ""
        return f"<NeuralModel: {self.settings.architecture}, {self.n_words:,} words{mixed}>"

    @property
    def n_words(self) -> int:
        return len(self._ranks)

    def new_network(self) -> Network | LogLinear:
        """Return a network with the weights of the state."""
        network = make_network(self.settings, self.n_words - 1, self.state["features"])
        with_weights(network.model, self.state["weights"])
        return network

    def lines(self, text: ndarray) -> Lines:
        """Return an encoded text as the network reads it."""
        return Lines(self._ranks[text[text != BOS]])

    def log10_probs(self, text: ndarray) -> ndarray:
        result = self._own_log_probs(text)
        if self.ngrams:
            theirs = 10.0 ** self.ngrams.log10_probs(text).astype(np.float64)
            result = np.log(self._mixed(np.exp(result), theirs)) * (text != BOS)
        return (result / math.log(10)).astype(np.float32)

    def distribution(self, text: ndarray) -> ndarray:
        start = max(np.flatnonzero(self.checked(text) == BOS), default=0)
        line = self.lines(np.append(text[start:], [EOS]))
        p = self.network.distribution(line)[self._ranks].astype(np.float64)
        p[BOS] = 0
        return self._mixed(p, self.ngrams.distribution(text)) if self.ngrams else p

    def interpolate(self, ngrams: NgramModel, held_out: Iterable[Words]) -> Self:
        """Return this model mixed with n-grams, at the weight that suits held-out sentences."""
        if ours_alone := self.vocabulary.keys() ^ ngrams.vocabulary.keys():
            raise ClassicError(
                f"Only one of the models has the word {min(ours_alone).decode()!r}, so their mix "
                "would not sum to one. Train both on the same text, with the same min_count."
            )
        ranks = self._ranks[self.vocabulary.find(ngrams.vocabulary, 0)]
        state: Any = self.state | {"spellings": ngrams.state["spellings"], "ranks": ranks}
        model = type(self)(state | {"ngrams": None})
        if not len(text := model.encode(held_out)):
            raise ClassicError("There are no held-out sentences to fit the weight on.")
        ours, theirs = np.exp(model._own_log_probs(text)), 10.0 ** ngrams.log10_probs(text)
        ours, theirs = ours[text != BOS], theirs[text != BOS]
        best = minimize_scalar(lambda w: -np.log((1 - w) * ours + w * theirs).sum(), bounds=(0, 1))
        return type(self)(state | {"ngrams": ngrams.state, "ngram_weight": float(best.x)})

    def _own_log_probs(self, text: ndarray) -> ndarray:
        result = np.zeros(len(self.checked(text)))
        if len(text):
            lines = self.lines(np.append(text, [EOS]) if text[-1] != EOS else text)
            result[text != BOS] = self.network.log_probs(lines)[: np.count_nonzero(text != BOS)]
        return result

    def _mixed(self, ours: ndarray, theirs: ndarray) -> ndarray:
        return (1 - self.ngram_weight) * ours + self.ngram_weight * theirs
