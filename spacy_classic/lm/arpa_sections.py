"""The syntax of an ARPA file: its header, and a section for the n-grams of each length."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError, line_error
from ..io._words import WordTable
from ..io.files import source_name
from ..io.progress import progress
from . import _arpa
from .settings import MAX_ORDER
from .text import MARKS, read_sentence_blocks

_COUNT = re.compile(rb"ngram ?(\d{1,18}) ?= ?(\d{1,18})", re.IGNORECASE)


class Section(NamedTuple):
    """The n-grams of one length.

    ngrams    int32[N, n]: their words' ids
    weights   float32[N, 2]: their probabilities and back-off weights
    lines     int64[N]: the numbers of their lines
    """

    ngrams: ndarray
    weights: ndarray
    lines: ndarray

    def take(self, rows: ndarray) -> "Section":
        """Return the n-grams with these indices, in their order."""
        return Section(*(column.take(rows, axis=0) for column in self))


class SectionReader:
    """Reads one ARPA file. An error names the faulty line."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.name, self.words = source_name(path), WordTable()
        self.words.encode(b" ".join(MARKS))
        self.is_intermediate = False
        self._fields: list[bytes] = []  # of the line that was read last, and none at the end
        self._block, self._offset, self._line = b"", 0, 0
        self._blocks = self._with_progress(read_sentence_blocks(path, encoding))

    def read(self) -> list[Section]:
        """Return the sections, from the 1-grams up. `words` then spells their ids."""
        sections = [self._section(n, count) for n, count in enumerate(self._counts(), 1)]
        self._expect(b"\\end\\")
        self._advance()  # a gzip file's checksum is tested only at its end
        return sections

    def _with_progress(self, blocks: Iterator[bytes]) -> Iterator[bytes]:
        with progress(desc="reading", unit=" lines") as bar:
            for block in blocks:
                bar.update(self._line - bar.n)
                yield block

    def _has_text(self) -> bool:
        """Move to the next block if this one is used up, and say whether any line is left."""
        if self._offset == len(self._block):
            self._block, self._offset = next(self._blocks, b""), 0
        return bool(self._block)

    def _advance(self) -> None:
        """Read the next line that is not blank."""
        self._fields = []
        while not self._fields and self._has_text():
            start, self._offset = self._offset, self._block.index(b"\n", self._offset) + 1
            self._fields = self._block[start : self._offset].split()
            self._line += 1

    def _error(self, cause: str) -> ClassicError:
        return line_error(self.name, self._line, cause)

    def _expect(self, heading: bytes) -> None:
        if b"".join(self._fields).lower() != heading:
            cause = "expected" if self._fields else "the file is cut short before"
            raise self._error(f"{cause} {heading.decode()}")

    def _counts(self) -> list[int]:
        self._advance()
        while b"".join(self._fields).lower() != b"\\data\\":
            if not self._fields:
                raise ClassicError(f"{self.name} is no language model: it has no \\data\\ line.")
            if self._fields[0] == b"qARPA":
                raise self._error(
                    "this is IRSTLM's qARPA. Use the file that it was quantised from."
                )
            self.is_intermediate |= self._fields == [b"iARPA"]
            self._advance()
        self._advance()
        counts: list[int] = []
        while (match := _COUNT.fullmatch(b" ".join(self._fields))) or not counts:
            if not match or int(match[1]) != len(counts) + 1:
                raise self._error(f"expected `ngram {len(counts) + 1}=COUNT`.")
            if len(counts) == MAX_ORDER:
                raise self._error(f"a model may have n-grams of up to {MAX_ORDER:,} words.")
            counts.append(int(match[2]))
            self._advance()
        return counts

    def _section(self, n: int, count: int) -> Section:
        """The arrays grow as lines are read, since the header's count may be wrong."""
        self._expect(b"\\%d-grams:" % n)
        ngrams, weights, lines = columns = bytearray(), bytearray(), bytearray()
        fault, field = _arpa.NO_FAULT, 0
        while self._has_text():
            parts, self._offset, self._line, fault, field = _arpa.parse_ngrams(
                self._block, self._offset, self._line, n, self.words
            )
            for column, part in zip(columns, parts, strict=True):
                column.extend(part.data)
            if self._offset < len(self._block):
                break
        self._advance()
        if fault:
            raise self._error(self._cause(fault, n, field))
        section = Section(
            np.frombuffer(ngrams, np.int32).reshape(-1, n),
            np.frombuffer(weights, np.float32).reshape(-1, 2),
            np.frombuffer(lines, np.int64),
        )
        if (found := len(section.lines)) != count:
            cause = "the section ends" if self._fields else "the file is cut short"
            raise self._error(f"{cause} after {found:,} {n}-grams; the header has {count:,}.")
        return section

    def _cause(self, fault: int, n: int, field: int) -> str:
        if fault == _arpa.FIELD_COUNT:
            return f"a {n}-gram has {n + 1} or {n + 2} fields, not {len(self._fields)}."
        if fault == _arpa.NOT_A_NUMBER:
            return f"expected a number, {n} words and perhaps a number."
        if fault == _arpa.UNKNOWN_WORD:
            return f"{self._fields[field].decode()!r} is not among the 1-grams."
        return f"a log probability must be 0 or less, and a back-off {_arpa.MAX_BACKOFF} or less."
