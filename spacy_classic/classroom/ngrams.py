"""An n-gram language model, with its counts and its probabilities as tables."""

import math
from collections.abc import Callable, Iterable
from typing import Any, Self

import numpy as np
from numpy import ndarray

from ..core.table import Table
from ..errors import ClassicError
from ..features.given import Words, checked, words_of
from ..io import display
from ..lm import BOS, EOS, UNK, NgramModel, NgramSettings, count_ngrams, estimate, perplexity


class Ngrams:
    """An n-gram model. A sentence starts with one <s>, and ends with </s>.

    The vocabulary is the words, </s> and <unk>. `model` is the NgramModel, which can be saved.
    """

    def __init__(self, model: NgramModel, text: ndarray) -> None:
        """`text` is what the model was estimated from, as it encodes that."""
        self.model, self._spellings = model, [word.decode() for word in model.vocabulary]
        n_words, order = len(self._spellings), len(model.counts)
        # The words of the text come first, and the marks last. <s> is never predicted.
        self._columns = np.array([*range(EOS + 1, n_words), EOS, UNK])
        self._counts: dict[tuple[int, ...], dict[int, int]] = {}
        shorter: list[tuple[int, ...]] = [()]
        for n, level in enumerate(count_ngrams(text, n_words, order), 1):
            pairs = zip(level.contexts.tolist(), level.words.tolist(), strict=True)
            shorter = [(*shorter[context], word) for context, word in pairs]
            for (*history, word), count in zip(shorter, level.counts.tolist(), strict=True):
                if count and (n == order or history[:1] == [BOS]):
                    self._counts.setdefault(tuple(history), {})[word] = count

    @classmethod
    def train(
        cls, sentences: Iterable[Words], order: int = 2, smoothing: str = "mle", **settings: Any
    ) -> Self:
        """Return the model of some sentences, by default with their relative frequencies.

        The other settings are those of NgramSettings, such as `k` for the smoothing "add-k".
        """
        text = list(map(_line, checked(sentences)))
        model = estimate(text, NgramSettings(order, smoothing, **settings))
        return cls(model, model.encode(text))

    @property
    def counts(self) -> Table:
        """How often each word follows each history of the training text."""
        rows = list(self._counts.values())
        n_words = len(self._spellings)
        return self._table(
            "Counts", lambda i: np.bincount(list(rows[i]), list(rows[i].values()), n_words)
        )

    @property
    def probabilities(self) -> Table:
        """p(word | history), for each history of the training text."""
        histories = [np.array(history, np.int32) for history in self._counts]
        return self._table("p(column | row)", lambda i: self.model.distribution(histories[i]))

    def factors(self, sent: Words) -> Table:
        """Return the probability of each word of a sentence, and their running product."""
        text, memory = self.model.encode([_line(sent)]), len(self.model.counts) - 1
        p, names = 10 ** self.model.log10_probs(text)[1:].astype(float), []
        for t in range(1, len(text)):
            history = self._spelled(text[max(0, t - memory) : t])
            names.append(f"p({self._spellings[text[t]]}{history and ' | '}{history})")
        values = np.column_stack([p, p.cumprod()])
        return Table("The factors of a sentence", names, ["factor", "product"], values)

    def log_prob(self, sent: Words) -> float:
        """Return the natural logarithm of the probability of a sentence, with its end."""
        return float(self.model.score([_line(sent)]).log10[0]) * math.log(10)

    def probability(self, sent: Words) -> float:
        """Return the probability of a sentence, with its end."""
        return math.exp(self.log_prob(sent))

    def perplexity(self, sentences: Iterable[Words]) -> float:
        """Return the perplexity of some sentences, over their words and ends."""
        if not (text := list(map(_line, checked(sentences)))):
            raise ClassicError("Perplexity needs at least one sentence.")
        scores = self.model.score(text)
        return perplexity(scores.log10.sum(), scores.tokens.sum())

    def next_words(self, start: Words = "", k: int = 10) -> list[tuple[str, float]]:
        """Return the k likeliest words after this start of a sentence, with their probabilities."""
        return self.model.next_words(_line(start), k)

    def sample(self, start: Words = "", *, seed: int = 0, max_words: int = 100) -> list[str]:
        """Return words that are drawn to follow this start, until the sentence ends."""
        return self.model.sample(_line(start), seed=seed, max_words=max_words)

    def __repr__(self) -> str:
        return repr(self.probabilities)

    def _repr_html_(self) -> str:
        return display.side_by_side([self.counts, self.probabilities])

    def _spelled(self, ids: Iterable[int]) -> str:
        return " ".join(self._spellings[word] for word in ids)

    def _table(self, title: str, row_at: Callable[[int], ndarray]) -> Table:
        words = [self._spellings[word] for word in self._columns]
        histories = map(self._spelled, self._counts)
        return Table(title, histories, words, lambda i: row_at(i)[self._columns])


def _line(sentence: Words) -> str:
    return " ".join(words_of(sentence))
