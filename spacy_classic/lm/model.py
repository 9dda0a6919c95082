"""A language model in use: scores, next words and samples."""

from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError
from ..io import checks, storage
from ..io.files import replacing_text, suffix
from ..io.storage import State
from . import _trie, trie
from .arpa import read_arpa, write_arpa
from .vocabulary import BOS, EOS, MARKS, UNK, Vocabulary

FACTORY = "classic_ngram_lm"


class Scores(NamedTuple):
    """For each sentence: its log10 probability, its words and end, and its unknown words."""

    log10: ndarray
    tokens: ndarray
    unknown: ndarray


def perplexity(log10: float, tokens: int) -> float:
    with np.errstate(over="ignore"):
        return float(np.power(10.0, -log10 / tokens))


class NgramModel(Model):
    """Its state is trie.py's arrays, and `spellings`: the words, with a line break between."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.counts: list[int] = checks.array(state, "counts", np.int32, None, low=0).tolist()
        self.words = checks.array(state, "words", np.int32, sum(self.counts))
        self.nodes = checks.array(state, "nodes", np.int32, len(self.words) + 1, 4)
        spellings = checks.array(state, "spellings", np.uint8, None).tobytes()
        spellings.decode()  # raises unless each word can be
        self._spellings: list[bytes] = spellings.split(b"\n")
        has_marks = tuple(self._spellings[: len(MARKS)]) == MARKS
        checks.fits(has_marks and len(self._spellings) == self.counts[0], "n-grams", "words")
        checks.fits(_trie.is_sound(self.words, self.nodes, self.counts[0]), "n-grams", "tree")

    @classmethod
    def load(cls, path: str | Path, encoding: str = "utf-8") -> Self:
        """Read an ARPA file, or map a binary one, or the one in a saved pipeline's folder."""
        path = storage.find(FACTORY, Path(path), "language model")
        if not storage.is_model_file(path):
            return cls(read_arpa(path, encoding))
        with storage.reading(path):
            return cls(storage.load(FACTORY, path))

    def save(self, path: str | Path) -> None:
        """As ARPA if the name ends in .arpa or .arpa.gz, or else in the binary form."""
        if suffix(path := Path(path)) == ".arpa":
            with replacing_text(path) as file:
                write_arpa(self.state, file)
        elif path.name == "-" or path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip"):
            raise ClassicError(f"Cannot write {path}: a binary model is a plain file, for mapping.")
        else:
            storage.save(FACTORY, self.state, path)

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(self._spellings)

    def log10_probs(self, text: ndarray) -> ndarray:
        """One for each number of a text that the vocabulary encoded. BOS has 0."""
        return _trie.score(self.words, self.nodes, self._checked(text))

    def score(self, sentences: Iterable[str]) -> Scores:
        text = self.vocabulary.encode(sentences)
        starts = np.flatnonzero(text == BOS)
        return Scores(
            np.add.reduceat(self.log10_probs(text), starts, dtype=np.float64),
            np.diff(starts, append=len(text)) - 1,
            np.add.reduceat(text == UNK, starts, dtype=np.int64),
        )

    def log10(self, sentence: str) -> float:
        """One sentence's log10 probability, sooner than `score` gives it."""
        probs = _trie.score(self.words, self.nodes, self.vocabulary.encode([sentence]))
        return float(probs.sum(dtype=np.float64))

    def next_words(self, start: str, k: int = 10) -> list[tuple[str, float]]:
        """The likeliest words after this start of a sentence, with their probabilities."""
        p = self.distribution(self.vocabulary.encode([start])[:-1])
        best = np.argsort(-p, kind="stable")[: max(k, 0)]
        return [(self._spellings[word].decode(), float(p[word])) for word in best if p[word]]

    def sample(self, start: str = "", *, seed: int = 0, max_words: int = 100) -> list[str]:
        """Draw words until the sentence ends. The unknown word is never drawn."""
        random, text = np.random.default_rng(seed), self.vocabulary.encode([start])[:-1]
        words: list[str] = []
        while len(words) < max_words:
            p = self.distribution(text[-len(self.counts) :])
            p[UNK] = 0
            if not p.any() or (word := random.choice(len(p), p=p / p.sum())) == EOS:
                break
            words.append(self._spellings[word].decode())
            text = np.append(text, np.int32(word))
        return words

    def distribution(self, text: ndarray) -> ndarray:
        """The probability of every word after these."""
        rows, contexts = trie.fields(self.nodes), []
        node = _trie.last_state(self.words, self.nodes, self._checked(text))
        while node >= 0:
            contexts.append(node)
            node = rows["shorter"][node]
        log10 = rows["prob"][: self.counts[0]].astype(np.float64)
        for node in reversed(contexts):
            seen = slice(*rows["first"][node : node + 2])
            log10 += rows["backoff"][node]
            log10[self.words[seen]] = rows["prob"][seen]
        log10[BOS] = -np.inf
        return 10 ** np.minimum(log10, 0)  # an ARPA file's back-off weights may be any

    def _checked(self, text: ndarray) -> ndarray:
        if len(text) >= 2**31:
            raise ClassicError("Score fewer than 2**31 tokens at a time.")
        if not 0 <= text.min(initial=0) <= text.max(initial=0) < self.counts[0]:
            raise ClassicError("The text was encoded by another model's vocabulary.")
        return text
