"""Word vectors, whichever trainer or file they came from."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import spacy
import srsly
from numpy import ndarray
from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab
from thinc.api import to_numpy

from ..core.saving import save_pipeline
from ..core.words import form, is_word
from ..errors import ClassicError, check_choice
from ..features import spelling
from ..features.factorization import unit_rows
from ..features.ranking import top_indices
from ..io.files import suffix
from . import evaluation, files, plot, training
from .epochs import OnEpoch
from .settings import VectorSettings
from .subwords import floret_table, subword_rows
from .vocab import folded_forms, read_vocab, write_vocab

WORDS_FILE = "words.json"  # in a pipeline whose vectors are those of letter n-grams
MAX_PLOTTED = 500


class UnknownWord(ClassicError, KeyError):
    """A word has no vector."""

    __str__ = ClassicError.__str__


class Vectors:
    """`words`, the commonest first, and the float32 `table` that has a row for each.

    `vectors[word]` is a word's row. If all the words are in lower case, any case finds them.
    `losses` has each epoch's mean loss, just after training.
    """

    def __init__(self, words: Iterable[str], table: Any) -> None:
        """Of a word that comes twice, the first row counts."""
        words, table = list(words), np.asarray(table, np.float32)
        if not (words and table.ndim == 2 and table.size and len(words) == len(table)):
            raise ClassicError(f"{len(words):,} words do not fit a table of shape {table.shape}.")
        if not np.isfinite(table).all():
            raise ClassicError("The table has a number that is not finite.")
        firsts = sorted({word: i for i, word in reversed(list(enumerate(words)))}.values())
        self.words = [words[i] for i in firsts]
        self.table = table if len(firsts) == len(table) else table[firsts]
        self.losses: list[float] = []
        self.spellings: dict[str, str] = {}  # further ones, such as "iPhone" for "iphone"
        self._rows = {word: i for i, word in enumerate(self.words)}
        self._is_lower = all(word == word.lower() for word in self.words)
        self._subwords: Any = None

    @classmethod
    def train(
        cls, texts: Iterable[Iterable[str] | Doc], *, on_epoch: OnEpoch = None, **settings: Any
    ) -> Self:
        """Learn vectors from texts, each a list of words or a Doc. They are read once, as a stream.

        `on_epoch` is called with each epoch's number and loss. The settings are the command's.
        """
        lists: Any = (_words_of(x) if isinstance(x, Doc | Span) else x for x in texts)
        chosen = VectorSettings(**settings)
        ngrams = subword_rows if chosen.subwords else None
        words, table, subwords, losses = training.train(lists, chosen, on_epoch, ngrams)
        vectors = cls(words, table)
        vectors._subwords = None if subwords is None else floret_table(subwords)
        vectors.losses = losses
        return vectors

    @classmethod
    def load(
        cls,
        path: str | Path,
        *,
        format: str | None = None,
        encoding: str = "utf-8",
        limit: int | None = None,
    ) -> Self:
        """Read a file, or the vectors of a pipeline's folder. `limit` takes only the first words.

        A file that ends in .bin is taken as binary, and any other as word2vec's text or GloVe's.
        """
        if not (path := Path(path)).is_dir():
            return cls(*files.read_vectors(path, _checked(format), encoding, limit))
        if not (path / "vocab").is_dir():
            raise ClassicError(f"{path} is a folder, but not a spaCy pipeline.")
        listed = srsly.read_json(path / WORDS_FILE) if (path / WORDS_FILE).exists() else None
        vocab = Vocab().from_disk(path / "vocab")
        vectors = cls.from_vocab(vocab, listed if vocab.vectors.mode == "floret" else None)
        return cls.from_vocab(vocab, vectors.words[:limit]) if limit else vectors

    def save(
        self, path: str | Path, *, format: str | None = None, nlp: Language | None = None
    ) -> None:
        """Write a file in the `format` "text", "binary" or "glove", or else as its name says.

        .txt and .vec are text, and .bin is binary. Any other name is the folder of a pipeline that
        takes these vectors: `nlp`, or a blank English one. In a file, whitespace inside a word
        becomes an underscore.
        """
        if format := _checked(format) or files.SUFFIXES.get(suffix(Path(path))):
            joined = Vectors((re.sub(r"[ \t\n\r]|^$", "_", w) for w in self.words), self.table)
            files.write_vectors(joined.words, joined.table, Path(path), format)
        else:
            self.to_vocab((nlp := nlp or spacy.blank("en")).vocab)
            save_pipeline(nlp, Path(path), {WORDS_FILE: self.words} if self._subwords else None)

    @classmethod
    def from_vocab(cls, vocab: Vocab, words: Sequence[str] | None = None) -> Self:
        """Take the vectors of `nlp.vocab`, or only those of some words."""
        words, table, spellings, subwords = read_vocab(vocab, words)
        vectors = cls(words, table)
        vectors.spellings, vectors._subwords = spellings, subwords
        return vectors

    def to_vocab(self, vocab: Vocab) -> None:
        """Make these the vectors of `nlp.vocab`, in place of any that it has.

        Words in lower case also stand for their capitalised and upper case, and any `spellings`.
        """
        cases = [*map(str.capitalize, self), *map(str.upper, self)] if self._is_lower else []
        found = ((w, self._row(w)) for w in [*cases, *self.spellings] if w not in self._rows)
        # The words come last, since spaCy names a row by its last key.
        rows = {word: row for word, row in found if row is not None} | self._rows
        write_vocab(vocab, rows, self.table, self._subwords, self._is_lower)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[str]:
        return iter(self.words)

    def __contains__(self, word: str) -> bool:
        return self._row(word) is not None

    def __getitem__(self, word: str) -> ndarray:
        if (vector := self.get(word)) is None:
            raise UnknownWord(f"There is no vector for {word!r}.")
        return vector

    def __repr__(self) -> str:
        return f"<Vectors: {len(self):,} words, {self.table.shape[1]} dimensions>"

    def get(self, word: str) -> ndarray | None:
        """Return a word's vector, or None. With subwords, any word has one."""
        if (row := self._row(word)) is not None:
            return self.table[row].copy()
        if self._subwords and word:
            return to_numpy(self._subwords.get_batch([word.lower() if self._is_lower else word]))[0]
        return None

    def similarity(self, word: str, other: str) -> float:
        """Return the cosine of two words' vectors."""
        return float(unit_rows(self[word]) @ unit_rows(self[other]))

    def neighbours(self, word: str | ndarray, k: int = 10) -> list[tuple[str, float]]:
        """Return the k other words that are nearest a word or a vector, with their cosines."""
        if isinstance(word, str):
            return self._nearest(self[word], k, [word])
        if np.shape(word) != self.table.shape[1:]:
            raise ClassicError(f"Give one word, or a vector of {self.table.shape[1]} numbers.")
        return self._nearest(np.asarray(word, np.float32), k, [])

    def analogy(self, a: str, b: str, c: str, k: int = 1) -> list[tuple[str, float]]:
        """Answer "a is to b as c is to what?" with the k other words nearest b - a + c."""
        unit = unit_rows(np.array([self[a], self[b], self[c]]))
        return self._nearest(unit[1] - unit[0] + unit[2], k, [a, b, c])

    def score_similarity(
        self, path: str | Path, *, encoding: str = "utf-8"
    ) -> evaluation.SimilarityScore:
        """Compare the cosines with a file whose lines have two words and people's rating."""

        def vector_of(word: str) -> ndarray | None:
            row = self._rows.get(word, self._caseless.get(word.lower()))
            vector = self.get(word) if row is None else self.table[row]
            return None if vector is None else unit_rows(vector)

        return evaluation.score_similarity(vector_of, Path(path), encoding)

    def score_analogies(
        self, path: str | Path, *, limit: int = 30_000, encoding: str = "utf-8"
    ) -> evaluation.AnalogyScore:
        """Answer a file whose lines have four words, from the `limit` commonest in any case."""
        rows = {word: row for word, row in self._caseless.items() if row < max(limit, 1)}
        return evaluation.score_analogies(rows, self._unit, Path(path), encoding)

    def plot(self, words: Iterable[str]) -> plot.Picture:
        """Return an SVG picture of some words, along their two principal components."""
        words = list(dict.fromkeys(words.split() if isinstance(words, str) else words))
        if not 0 < len(words) <= MAX_PLOTTED:
            raise ClassicError(f"A plot takes 1 to {MAX_PLOTTED} words, not {len(words):,}.")
        return plot.draw(words, plot.project(unit_rows(np.array([self[word] for word in words]))))

    @cached_property
    def _unit(self) -> ndarray:
        return unit_rows(self.table)

    @cached_property
    def _caseless(self) -> dict[str, int]:
        """The row of each word's commonest spelling, by its lower case."""
        return {word.lower(): row for word, row in reversed(self._rows.items())}

    def _row(self, word: str) -> int | None:
        if word in self._rows or word in self.spellings:
            return self._rows.get(word, self._rows.get(self.spellings.get(word, word)))
        forms = folded_forms(word) if self._is_lower else [spelling.plain(word)]
        return next((self._rows[each] for each in forms if each in self._rows), None)

    def _nearest(self, vector: ndarray, k: int, given: list[str]) -> list[tuple[str, float]]:
        cosines, skipped = self._unit @ unit_rows(vector), set(map(self._row, given))
        best = (i for i in top_indices(cosines, k + len(given)).tolist() if i not in skipped)
        return [(self.words[i], float(cosines[i])) for i in best][: max(k, 0)]


def _words_of(doc: Doc | Span) -> list[str]:
    return [form(token) for token in doc if is_word(token)]


def _checked(format: str | None) -> str | None:
    if format is not None:
        check_choice("format", format, files.FORMATS)
    return format
