"""A bigram HMM that is given as its tables of probabilities, and backs off to nothing.

    p(words, tags) = product over t of  q(y_t | y_t-1) e(x_t | y_t),  times q(END | y_n)

A model without probabilities of ending has 1 for each. The word <unk>, if it is in the table,
stands for all those that are not.
"""

from collections.abc import Sequence
from typing import Annotated, NotRequired

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.sentences import Sentences
from ..features.vocabulary import Vocabulary
from ..io.schema import Array, Rule
from ..io.storage import State
from ..sequence.chain import STRONGEST, LinearChain
from ..sequence.lattice import Constraints, Lattice
from .morphology import HasMorphology
from .tagset import TaggerState, Tagset

UNKNOWN = "<unk>"
_ABOVE_ONE = 1 + 1e-9


def _n_states(state: "TableHMMState") -> int:
    return len(state["labels"]) + 1


class TableHMMState(TaggerState):
    """q as [labels + 1, labels + 1], with the start's row and the end's column last, and e."""

    settings: NotRequired[State]
    trained_on: int
    words: Annotated[
        list[str], Rule(lambda s: len(set(s["words"])) == len(s["words"]), "repeats a word")
    ]
    transitions: Annotated[
        ndarray, Array(np.float64, _n_states, _n_states, low=0, below=_ABOVE_ONE)
    ]
    emissions: Annotated[ndarray, Array(np.float64, "labels", "words", low=0, below=_ABOVE_ONE)]


class TableHMM(LinearChain, HasMorphology):
    """A hidden Markov model whose state is its probabilities."""

    state: TableHMMState

    def __init__(self, state: TableHMMState) -> None:
        super().__init__(state)
        self.tagset, self._words = Tagset(state["labels"]), Vocabulary(state["words"])
        with np.errstate(divide="ignore"):
            self.lattice = Lattice(np.log(state["transitions"]))
            # The last row is for a word that no tag can have.
            self.word_scores = np.log(np.pad(state["emissions"].T, [(0, 1), (0, 0)]), dtype="f4")

    @classmethod
    def of(
        cls, tags: Sequence[str], words: Sequence[str], transitions: ndarray, emissions: ndarray
    ) -> "TableHMM":
        """Return the model with these fine tags and words, and tables as its state has them."""
        labels = [[tag, ""] for tag in tags]
        tables = {"transitions": transitions, "emissions": emissions}
        rest = {"labels": labels, "morphology": None, "trained_on": 0, "words": list(words)}
        return cls(TableHMMState(**rest, **tables))  # type: ignore[typeddict-item]

    def rows(self, words: Sequence[str]) -> ndarray:
        """Return each word's row of `word_scores`."""
        return self._words.find(words, self._words.get(UNKNOWN, len(self._words)))

    def emissions_of(self, words: Sequence[str]) -> ndarray:
        """Return log e(word | label) as float32[words, labels]."""
        return self.word_scores.take(self.rows(words), axis=0)

    def emissions(self, sentences: Sentences) -> ndarray:
        return self.emissions_of(sentences.spell(sentences.words))

    def decode(
        self, sentences: Sentences, constraints: Constraints | None = None, beam: float = np.inf
    ) -> ndarray:
        """The search is exact, since a beam may lose the only path that goes on."""
        try:
            return super().decode(sentences, constraints)
        except ClassicError:
            raise self.impossible(sentences.spell(sentences.words)) from None

    def impossible(self, words: Sequence[str]) -> ClassicError:
        """Return the error for words whose probability is 0."""
        lacking = np.flatnonzero(np.isneginf(self.emissions_of(words)).all(axis=1))
        cause = (
            f"No tag emits {words[lacking[0]]!r}"
            if len(lacking)
            else "Every sequence of tags needs a transition whose probability is 0"
        )
        return ClassicError(f"{cause}, so the sentence has a probability of 0. Smooth the HMM.")

    def evidence(self, sentence: Sentences, t: int) -> tuple[list[str], ndarray]:
        (word,) = sentence.spell(sentence.words[t : t + 1])
        source = "word" if word in self._words else "unseen word"
        return [f"{source}[0]={word}"], self.emissions_of([word])

    def strongest(self, label: int) -> list[tuple[str, float]]:
        """Return the likeliest words of a label, with log e(word | label)."""
        scores, words = self.word_scores[:, label], self.state["words"]
        best = np.argsort(-scores, kind="stable")[:STRONGEST].tolist()
        return [(f"word[0]={words[i]}", float(scores[i])) for i in best if scores[i] > -np.inf]
