"""The files of word2vec and GloVe.

A text file has a word and its numbers on each line. word2vec's starts with a line that has the
count of words and their dimensions, and GloVe's does not. The binary file has that line too, and
then each word, a space, and its numbers as little-endian float32s.
"""

import gzip
import re
import zlib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import BinaryIO, cast

import numpy as np
from numpy import ndarray

from ..errors import ClassicError, line_error
from ..io.files import replacing_text, source_name, suffix, whole_lines

FORMATS = ("text", "binary", "glove")
SUFFIXES = {".txt": "text", ".vec": "text", ".bin": "binary"}
MAX_LINE, MAX_WORD, MAX_DIMENSIONS = 1_000_000, 100_000, 100_000

Entries = Iterator[tuple[str, ndarray]]

_HEADER = re.compile(r"([0-9]{1,12})[ \t]+([0-9]{1,12})")


def read_vectors(
    path: Path, format: str | None, encoding: str, limit: int | None
) -> tuple[list[str], ndarray]:
    """Return a file's words and their table, or only the first `limit`."""
    is_binary = (format or SUFFIXES.get(suffix(path))) == "binary"
    entries = (
        _binary_entries(path, encoding) if is_binary else _text_entries(path, encoding, format)
    )
    words, numbers = [], bytearray()
    for word, vector in islice(entries, limit):
        words.append(word)
        numbers += vector.data
    if not words:
        raise ClassicError(f"{source_name(path)} holds no vectors.")
    return words, np.frombuffer(numbers, np.float32).reshape(len(words), -1)


def write_vectors(words: Sequence[str], table: ndarray, path: Path, format: str) -> None:
    """Write words, which have no whitespace, and their vectors to their last digit."""
    layout = " %.9g" * table.shape[1] + "\n"
    with replacing_text(path) as file:
        if format != "glove":
            file.write(f"{len(words)} {table.shape[1]}\n".encode())
        for word, vector in zip(words, table, strict=True):
            if format == "binary":
                file.write(b"%s %s\n" % (word.encode(), vector.astype("<f4").tobytes()))
            else:
                file.write((word + layout % tuple(vector.tolist())).encode())


def _text_entries(path: Path, encoding: str, format: str | None) -> Entries:
    name = source_name(path)
    stripped = (line.strip(" \t\n") for line in whole_lines(path, encoding, limit=MAX_LINE))
    lines: Iterator[tuple[int, str]] = (pair for pair in enumerate(stripped, 1) if pair[1])
    if not (first := next(lines, None)):
        return
    if header := format != "glove" and _HEADER.fullmatch(first[1]):
        expected, dimensions = map(int, header.groups())
    else:
        expected, dimensions, lines = None, len(_fields(first[1])) - 1, chain([first], lines)
    if not dimensions:
        raise line_error(name, first[0], "a word's numbers must follow it, with spaces between.")
    count = 0
    for count, (number, line) in enumerate(lines, 1):
        if expected is not None and count > expected:
            raise line_error(name, number, f"the first line promises only {expected:,} words.")
        try:
            yield _entry(_fields(line), dimensions)
        except ValueError as error:
            raise line_error(name, number, str(error)) from None
    if expected not in (None, count):
        raise line_error(name, first[0], f"this promises {expected:,} words, and {count:,} follow.")


def _fields(line: str) -> list[str]:
    """Other kinds of space may be part of a word."""
    fields = line.replace("\t", " ").split(" ")
    return list(filter(None, fields)) if "" in fields else fields


def _entry(fields: list[str], dimensions: int) -> tuple[str, ndarray]:
    """A word may have spaces, as some of GloVe's do, unless it then ends with a number."""
    n_parts = len(fields) - dimensions
    if n_parts < 1 or (n_parts > 1 and _is_number(fields[n_parts - 1])):
        raise ValueError(f"{fields[0][:40]!r} has {len(fields) - 1} numbers, not {dimensions}.")
    with suppress(ValueError), np.errstate(over="ignore"):
        if np.isfinite(vector := np.array(fields[n_parts:], np.float32)).all():
            return " ".join(fields[:n_parts]), vector
    odd = next(f for f in fields[n_parts:] if not (_is_number(f) and abs(float(f)) < 3.4e38))
    raise ValueError(f"{odd[:40]!r} is not a finite number.")


def _is_number(field: str) -> bool:
    try:
        float(field)
    except ValueError:
        return False
    return True


def _binary_entries(path: Path, encoding: str) -> Entries:
    name = source_name(path)
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            yield from _unpacked(cast(BinaryIO, file), name, encoding)
    except (gzip.BadGzipFile, EOFError, zlib.error):
        raise ClassicError(f"Cannot read {name}: it is not a whole gzip file.") from None
    except OSError as error:
        raise ClassicError(f"Cannot read {name}: {error.strerror}.") from None


def _unpacked(file: BinaryIO, name: str, encoding: str) -> Entries:
    header = _HEADER.fullmatch(file.readline(100).decode("latin-1").strip())
    if not header or not 0 < int(header[2]) <= MAX_DIMENSIONS:
        raise ClassicError(
            f"{name} is not in word2vec's binary format, whose first line has two counts. "
            "Of fastText's files, give the one that ends in .vec."
        )
    expected, size = int(header[1]), 4 * int(header[2])
    buffer, start = b"", 0
    for count in range(1, expected + 1):
        if len(buffer) - start <= MAX_WORD + size:
            buffer, start = buffer[start:] + file.read(10 * (MAX_WORD + size)), 0
        end = buffer.find(b" ", start, start + MAX_WORD)
        place = f"{name}, word {count:,} of the {expected:,} that its first line promises"
        if end < 0 or end + size >= len(buffer):
            raise ClassicError(f"{place}: the file ends here, or is damaged.")
        vector = np.frombuffer(buffer, "<f4", size // 4, end + 1).astype(np.float32)
        if not np.isfinite(vector).all():
            raise ClassicError(f"{place}: one of its numbers is not finite.")
        try:
            yield buffer[start:end].lstrip(b"\n").decode(encoding), vector
        except UnicodeError:
            raise ClassicError(f"{place}: this is not {encoding} text.") from None
        start = end + 1 + size
    if (buffer[start:] + file.read(MAX_WORD)).strip():
        raise ClassicError(f"{name} has more than the {expected:,} words of its first line.")
