"""A language model in use: scores, next words and samples."""

from collections.abc import Iterable
from functools import cached_property
from importlib import import_module
from math import fsum
from pathlib import Path
from typing import ClassVar, NamedTuple, Self

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError
from ..features.given import Words
from ..features.vocabulary import Vocabulary
from ..io import storage
from ..io.files import replacing_text, suffix
from . import _trie, trie
from .arpa import read_arpa, write_arpa
from .text import BOS, EOS, UNK, encode
from .trie import NgramState

FACTORY, NEURAL_FACTORY = "classic_ngram_lm", "classic_neural_lm"


class SentenceScores(NamedTuple):
    """For each sentence: its log10 probability, its words and end, and its unknown words."""

    log10: ndarray
    tokens: ndarray
    unknown: ndarray


def perplexity(log10: float, tokens: int) -> float:
    """Return the perplexity of so many tokens with this log10 probability."""
    with np.errstate(over="ignore"):
        return float(np.power(10.0, -log10 / tokens))


class LanguageModel(Model):
    """What every language model does with its words' probabilities. Its state has their spellings.

    A sentence is a list of words, or a string with spaces between them.
    """

    kind: ClassVar[str]  # of its file

    @property
    def n_words(self) -> int:
        """The size of the vocabulary, with its marks."""
        raise NotImplementedError

    def log10_probs(self, text: ndarray) -> ndarray:
        """Return the log10 probability of each id of an encoded text. BOS has 0."""
        raise NotImplementedError

    def distribution(self, text: ndarray) -> ndarray:
        """Return the probability of every word after these ids."""
        raise NotImplementedError

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Map a binary file, or the one in a saved pipeline's folder."""
        path = storage.find(cls.kind, Path(path), "language model")
        with storage.reading(path):
            return cls(storage.load(cls.kind, path))

    def save(self, path: str | Path) -> None:
        """Write the binary form."""
        self.check_path(Path(path))
        storage.save(self.kind, self.state, Path(path))

    @staticmethod
    def check_path(path: Path) -> None:
        """Refuse a name that promises another form than the binary one."""
        if suffix(path) == ".arpa":
            raise ClassicError(f"Cannot write {path}: only n-grams have an ARPA form.")
        if path.name == "-" or path.suffix.lower() in (".gz", ".bz2", ".xz", ".zst", ".zip"):
            raise ClassicError(f"Cannot write {path}: a binary model is a plain file, for mapping.")

    @cached_property
    def vocabulary(self) -> Vocabulary[bytes]:
        """The model's words, in UTF-8, with their ids."""
        return Vocabulary(self._spellings)

    def encode(self, sentences: Iterable[Words]) -> ndarray:
        """Return the ids of the sentences' words, with each sentence between BOS and EOS."""
        return encode(sentences, self.vocabulary)

    def score(self, sentences: Iterable[Words]) -> SentenceScores:
        """Score each of many sentences."""
        text = self.encode(sentences)
        starts = np.flatnonzero(text == BOS)
        return SentenceScores(
            np.add.reduceat(self.log10_probs(text), starts, dtype=np.float64),
            np.diff(starts, append=len(text)) - 1,
            np.add.reduceat(text == UNK, starts, dtype=np.int64),
        )

    def log10(self, sentence: Words) -> float:
        """Return one sentence's log10 probability, sooner than `score` gives it."""
        return float(self.log10_probs(self.encode([sentence])).sum(dtype=np.float64))

    def next_words(self, start: Words, k: int = 10) -> list[tuple[str, float]]:
        """Return the likeliest words after this start of a sentence, with their probabilities."""
        p = self.distribution(self.encode([start])[:-1])
        best = np.argsort(-p, kind="stable")[: max(k, 0)]
        return [(self._spellings[word].decode(), float(p[word])) for word in best if p[word]]

    def sample(self, start: Words = "", *, seed: int = 0, max_words: int = 100) -> list[str]:
        """Draw words until the sentence ends. The unknown word is never drawn."""
        random, text = np.random.default_rng(seed), self.encode([start])[:-1]
        words: list[str] = []
        while len(words) < max_words:
            p = self.distribution(text)
            p[UNK] = 0
            if not p.any() or (word := random.choice(len(p), p=p / p.sum())) == EOS:
                break
            words.append(self._spellings[word].decode())
            text = np.append(text, np.int32(word))
        return words

    @cached_property
    def _spellings(self) -> list[bytes]:
        return self.state["spellings"].tobytes().split(b"\n")

    def checked(self, text: ndarray) -> ndarray:
        """Return an encoded text, or refuse one that is too long or has other words."""
        if len(text) >= 2**31:
            raise ClassicError("Score fewer than 2**31 tokens at a time.")
        if not 0 <= text.min(initial=0) <= text.max(initial=0) < self.n_words:
            raise ClassicError("The text was encoded by another model's vocabulary.")
        return text


class NgramModel(LanguageModel):
    """A back-off n-gram model, which scores sentences, and predicts and draws words."""

    kind = FACTORY
    state: NgramState

    def __init__(self, state: NgramState) -> None:
        super().__init__(state)
        self.counts: list[int] = state["counts"].tolist()
        self.words, self.nodes = state["words"], state["nodes"]

    def __repr__(self) -> str:
        return f"<NgramModel: {' / '.join(f'{n:,}' for n in self.counts)} n-grams>"

    @property
    def n_words(self) -> int:
        return self.counts[0]

    @classmethod
    def load(cls, path: str | Path, encoding: str = "utf-8") -> Self:
        """Read an ARPA file, or map a binary one, or the one in a saved pipeline's folder."""
        path = storage.find(FACTORY, Path(path), "language model")
        return super().load(path) if storage.is_model_file(path) else cls(read_arpa(path, encoding))

    def save(self, path: str | Path) -> None:
        """Write ARPA if the name ends in .arpa or .arpa.gz, or else the binary form."""
        if suffix(Path(path)) != ".arpa":
            return super().save(path)
        with replacing_text(Path(path)) as file:
            write_arpa(self.state, file)

    def log10_probs(self, text: ndarray) -> ndarray:
        return _trie.score(self.words, self.nodes, self.checked(text))

    def log10(self, sentence: Words) -> float:
        # Its own ids need no check, which would take as long as scoring a short sentence.
        return fsum(_trie.score(self.words, self.nodes, self.encode([sentence])).data)

    def distribution(self, text: ndarray) -> ndarray:
        rows, contexts = trie.fields(self.nodes), []
        node = _trie.last_state(self.words, self.nodes, self.checked(text[-len(self.counts) :]))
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


def load_model(path: str | Path, encoding: str = "utf-8") -> LanguageModel:
    """Return the language model in a file or a saved pipeline, whatever its kind."""
    files = Path(path).glob(f"*/{storage.MODEL_FILE}") if Path(path).is_dir() else [Path(path)]
    if any(storage.is_model_file(file, NEURAL_FACTORY) for file in files):
        return import_module(".neural", __package__).NeuralModel.load(path)  # which imports spaCy
    return NgramModel.load(path, encoding)
