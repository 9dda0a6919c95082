"""ARPA files, the text form that KenLM, SRILM and speech recognisers share.

IRSTLM's iARPA looks the same, but its probabilities lack the share of the shorter n-grams, which
is added as the file is read.
"""

import re
from array import array
from collections.abc import Iterator
from itertools import accumulate, pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError, line_error
from ..io.files import source_name
from ..io.progress import progress
from . import trie
from .settings import MAX_ORDER
from .text import BOS, CAPITAL_UNK, EOS, MARKS, UNK, read_sentences, with_marks
from .trie import NgramState, TrieLevel

ZERO = -99  # ARPA's log10 of 0
NO_UNK = -100  # an unknown word's, in a file without <unk>, as in KenLM
CHUNK = 100_000

_COUNT = re.compile(rb"ngram ?(\d{1,18}) ?= ?(\d{1,18})", re.IGNORECASE)
_BINARY_FORMS = {
    b"mmap lm ": "KenLM's binary form. Use the ARPA file that it was built from",
    b"blmt": "IRSTLM's binary form. Make ARPA of it with `compile-lm --text=yes`",
    b"Qblmt": "IRSTLM's quantised binary form. Use the file that it was quantised from",
}


class _Section(NamedTuple):
    ngrams: ndarray
    weights: ndarray  # the probability and the back-off weight
    lines: ndarray


def write_arpa(state: NgramState, file: BinaryIO) -> None:
    """Write a model's n-grams to an open file in the ARPA format."""
    rows, counts, start = trie.fields(state["nodes"]), state["counts"].tolist(), 0
    spellings = np.array(state["spellings"].tobytes().split(b"\n"), object)
    firsts = rows["first"].copy()
    file.write(b"\\data\\\n" + b"".join(b"ngram %d=%d\n" % pair for pair in enumerate(counts, 1)))
    for n, count in enumerate(counts, 1):
        file.write(b"\n\\%d-grams:\n" % n)
        weights = ["prob", "backoff"] if n < len(counts) else ["prob"]
        line = b"%.8g\t" + b" ".join([b"%s"] * n) + (b"\t%.8g\n" if n < len(counts) else b"\n")
        for first in progress(range(start, start := start + count, CHUNK), desc=f"{n}-grams"):
            nodes = np.arange(first, min(first + CHUNK, start), dtype=np.int32)
            prob, *backoff = (np.nan_to_num(rows[w][nodes], neginf=ZERO).tolist() for w in weights)
            words = (spellings[c].tolist() for c in trie.spelled(state["words"], firsts, nodes, n))
            file.write(b"".join(map(line.__mod__, zip(prob, *words, *backoff, strict=True))))
    file.write(b"\n\\end\\\n")


def read_arpa(path: Path, encoding: str) -> NgramState:
    """Return the model in an ARPA file, or raise an error that names the faulty line."""
    _refuse_binary_forms(path)
    reader = _ArpaReader(path, encoding)
    sections = [reader.section(n, count) for n, count in enumerate(reader.counts(), 1)]
    reader.expect(b"\\end\\")
    sections[-1].weights[:, 1] = 0  # the longest n-grams are never contexts
    words = list(reader.vocabulary)
    for mark in (UNK, BOS, EOS):
        if (word := _other_spelling(mark, words, sections)) is not None:
            sections = _renumbered(sections, word, mark)
            del words[word]
        if mark != UNK and mark not in sections[0].ngrams:
            raise ClassicError(f"{reader.name} has no 1-gram for {MARKS[mark].decode()}.")
    missing = -np.inf if reader.is_intermediate else np.nan
    state = trie.build(list(_levels(sections, len(words), reader.name, missing)), words)
    if reader.is_intermediate:
        _interpolate(trie.fields(state["nodes"]), state["counts"].tolist())
    return state


def _refuse_binary_forms(path: Path) -> None:
    if path.is_file():  # a pipe can be read only once
        with path.open("rb") as file:
            opening = file.read(16)
        for magic, form in _BINARY_FORMS.items():
            if opening.startswith(magic):
                raise ClassicError(f"{source_name(path)} is in {form}.")


def _other_spelling(mark: int, words: list[bytes], sections: list[_Section]) -> int | None:
    """Return the number of the word that stands for a mark in another letter case, if one does.

    Trainers add a 1-gram <unk> to a model whose text had <UNK>. It gives way, as in KenLM.
    """
    if mark not in sections[0].ngrams:
        spellings = (i for i, word in enumerate(words) if i != mark and word.lower() == MARKS[mark])
        return next(spellings, None)
    if mark == UNK and CAPITAL_UNK in words and not any(UNK in s.ngrams for s in sections[1:]):
        return words.index(CAPITAL_UNK)
    return None


def _renumbered(sections: list[_Section], word: int, mark: int) -> list[_Section]:
    """The word takes the mark's number and its 1-gram's place, and the later words move up."""
    kept = sections[0].ngrams[:, 0] != mark
    unigrams = _Section(*(column[kept] for column in sections[0]))
    return [
        s._replace(ngrams=np.where(s.ngrams == word, mark, s.ngrams - (s.ngrams > word)))
        for s in (unigrams, *sections[1:])
    ]


def _interpolate(rows: ndarray, counts: list[int]) -> None:
    """Add backoff(h) * p(w | h without its first word) to each p(w | h), shortest n-grams first."""
    contexts = rows["first"].searchsorted(np.arange(sum(counts)), side="right") - 1
    for start, end in pairwise(accumulate(counts)):
        shorter, context = rows["shorter"][start:end], contexts[start:end].copy()
        share = rows["prob"][shorter].astype(np.float64)
        # In a pruned model, the next shorter n-gram may lie several back-offs away.
        while (going := context != contexts[shorter]).any():
            share[going] += rows["backoff"][context[going]]
            context[going] = rows["shorter"][context[going]]
        total = np.logaddexp(rows["prob"][start:end] * np.log(10), share * np.log(10))
        rows["prob"][start:end] = np.minimum(total / np.log(10), 0)


def _levels(
    sections: list[_Section], n_words: int, name: str, missing: float
) -> Iterator[TrieLevel]:
    """An n-gram that is missing, though a longer one starts with it, is added with `missing`."""
    prefixes: list[Any] = [np.zeros(len(section.lines), np.int64) for section in sections]
    for n, section in enumerate(sections):
        keys = [p * n_words + s.ngrams[:, n] for p, s in zip(prefixes, sections[n:], strict=True)]
        found = np.unique(np.concatenate(keys)) if n else np.arange(n_words)
        places, *prefixes = map(found.searchsorted, keys)
        if (repeated := np.bincount(places, minlength=1)).max() > 1:
            first, second = section.lines[places == repeated.argmax()][:2]
            raise line_error(name, second, f"this {n + 1}-gram is also on line {first}.")
        weights = np.full((len(found), 2), (missing if n else NO_UNK, 0), np.float32)
        weights[places] = np.where(section.weights == ZERO, -np.inf, section.weights)
        yield TrieLevel(*np.divmod(found, n_words), *weights.T)


class _ArpaReader:
    """`fields` are those of the line that is next to be used, and are empty at the end."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.name, self.vocabulary, self.line = source_name(path), with_marks(), 0
        self.is_intermediate = False
        self._lines = progress(read_sentences(path, encoding), desc="reading", unit=" lines")
        self._rows = enumerate(self._lines, 1)
        self.advance()

    def advance(self) -> None:
        self.fields: list[bytes] = []
        for self.line, text in self._rows:  # noqa: B020
            if fields := text.encode().split():
                self.fields = fields
                return

    def error(self, cause: str) -> ClassicError:
        return line_error(self.name, self.line, cause)

    def expect(self, heading: bytes) -> None:
        if b"".join(self.fields).lower() != heading:
            cause = "expected" if self.fields else "the file is cut short before"
            raise self.error(f"{cause} {heading.decode()}")
        self.advance()

    def counts(self) -> list[int]:
        while b"".join(self.fields).lower() != b"\\data\\":
            if not self.fields:
                raise ClassicError(f"{self.name} is no language model: it has no \\data\\ line.")
            if self.fields[0] == b"qARPA":
                raise self.error("this is IRSTLM's qARPA. Use the file that it was quantised from.")
            self.is_intermediate |= self.fields == [b"iARPA"]
            self.advance()
        self.advance()
        counts: list[int] = []
        while (match := _COUNT.fullmatch(b" ".join(self.fields))) or not counts:
            if not match or int(match[1]) != len(counts) + 1:
                raise self.error(f"expected `ngram {len(counts) + 1}=COUNT`.")
            if len(counts) == MAX_ORDER:
                raise self.error(f"a model may have n-grams of up to {MAX_ORDER:,} words.")
            counts.append(int(match[2]))
            self.advance()
        return counts

    def section(self, n: int, count: int) -> _Section:
        self.expect(b"\\%d-grams:" % n)
        ids = self.vocabulary if n == 1 else dict(self.vocabulary)  # only 1-grams add words
        ngrams, weights, lines = array("i"), array("f"), array("q")
        while (fields := self.fields) and not fields[0].startswith(b"\\"):
            if not n < len(fields) <= n + 2:
                raise self.error(f"a {n}-gram has {n + 1} or {n + 2} fields, not {len(fields)}.")
            try:
                prob, backoff = float(fields[0]), float(fields[-1]) if len(fields) > n + 1 else 0
                ngrams.extend(map(ids.__getitem__, fields[1 : n + 1]))
            except ValueError:
                raise self.error(f"expected a number, {n} words and perhaps a number.") from None
            except KeyError as error:
                raise self.error(f"{error.args[0].decode()!r} is not among the 1-grams.") from None
            if not (prob <= 0 and backoff <= -ZERO):
                raise self.error("a log probability must be 0 or less, and a back-off 99 or less.")
            weights.extend((prob, backoff))
            lines.append(self.line)
            self.advance()
        if len(lines) != count:
            cause = "the section ends" if self.fields else "the file is cut short"
            raise self.error(f"{cause} after {len(lines):,} {n}-grams; the header has {count:,}.")
        return _Section(np.reshape(ngrams, (-1, n)), np.reshape(weights, (-1, 2)), np.array(lines))
