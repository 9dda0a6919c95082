"""A tag dictionary: on each line a word, and then the tags that it can have.

A header may name the columns. Then those that hold neither words nor tags are left out.
"""

import csv
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spacy.parts_of_speech import IDS as UPOS

from ..errors import ClassicError, line_error
from ..io.delimited import Record, split_line
from ..io.tables import DELIMITERS, TITLE_LINES, list_lines
from .tagset import Tag

MAX_LINE = 100_000

_WORD_COLUMN = re.compile(r"(word|form|token|word[ _]?form)s?", re.IGNORECASE)
_TAG_COLUMN = re.compile(r"(tag|[ux]?pos([ _]?tag)?|part[ _]of[ _]speech)s?[ _]?\d*", re.IGNORECASE)
_BETWEEN_TAGS = re.compile(r"\s+|(?<=\w),\s*(?=\w)")
_WITH_COMMAS = re.compile(r'("(?:[^"]|"")+"|[^\s,;]+)([,;]) ?\S.*')
_ADVICE = "Give the file a header that names the columns word and tags, below any title."


class _Entry(NamedTuple):
    line: int
    word: str
    tags: list[str]


def read_dictionary(path: Path, encoding: str) -> dict[str, list[Tag]]:
    """Return the tags of each word in a file: as POS if all are universal, and else as TAG."""
    numbered = enumerate(list_lines(path, encoding, limit=MAX_LINE), 1)
    lines = [(number, line.rstrip()) for number, line in numbered if line.strip()]
    rows = _under_header(lines, path)
    entries = list(_entries(_without_header(lines) if rows is None else rows, path))
    if not entries:
        raise ClassicError(f"{path} has no words.")
    if rows is None:
        _refuse_other_columns(entries, path)
    universal = all(tag.upper() in UPOS for entry in entries for tag in entry.tags)
    dictionary: dict[str, list[Tag]] = {}
    for _, word, tags in entries:
        dictionary.setdefault(word, []).extend(
            Tag("", tag.upper()) if universal else Tag(tag, "") for tag in tags
        )
    return dictionary


def _split(line: str, delimiter: str | None) -> list[str]:
    if delimiter is None:
        return line.split()
    if delimiter != "\t":
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter))]
    cells = split_line(line, "\t")  # a quote that swallows a tab was a word
    return [cell.strip() for cell in (line.split("\t") if "\t" in "".join(cells) else cells)]


def _under_header(lines: list[tuple[int, str]], path: Path) -> list[Record] | None:
    """Return each row's word and then its cells of tags. None if the file has no header."""
    for i, (number, line) in enumerate(lines[:TITLE_LINES], 1):
        for delimiter in (*DELIMITERS, None):
            names = list(map(str.strip, split_line(line, delimiter) if delimiter else line.split()))
            word = next((j for j, name in enumerate(names) if _WORD_COLUMN.fullmatch(name)), None)
            tags = {j for j, name in enumerate(names) if _TAG_COLUMN.fullmatch(name)}
            if word is None or not tags:
                continue
            if len({re.sub(r"[\d _]", "", names[j].lower()) for j in tags}) > 1:
                cause = "more than one column has a kind of tag. Keep only the one to use."
                raise line_error(path, number, cause)
            others = {j for j, name in enumerate(names) if name or j < min(tags)} - tags
            rows = ((n, _split(text, delimiter) + [""] * len(names)) for n, text in lines[i:])
            return [
                (n, [cells[word], *(cell for j, cell in enumerate(cells) if j not in others)])
                for n, cells in rows
            ]
    return None


def _without_header(lines: list[tuple[int, str]]) -> list[Record]:
    lines = [(number, line.strip()) for number, line in lines]
    plain = (line for _, line in lines if "\t" not in line)
    matches = [match for line in plain if (match := _WITH_COMMAS.fullmatch(line))]
    if matches and 2 * len(matches) >= len(lines):
        return [(number, _split(line, matches[0][2])) for number, line in lines]
    return [(number, _split(line, "\t" if "\t" in line else None)) for number, line in lines]


def _entries(rows: list[Record], path: Path) -> Iterator[_Entry]:
    for number, (word, *cells) in rows:
        tags = [tag for cell in cells for tag in _BETWEEN_TAGS.split(cell) if tag]
        if word and not tags:
            raise line_error(path, number, f"{word!r} has no tag after it.")
        if not word and any(map(str.isalnum, "".join(tags))):
            raise line_error(path, number, f"the tag {tags[0]!r} has no word before it.")
        if word:
            yield _Entry(number, word, tags)


def _refuse_other_columns(entries: list[_Entry], path: Path) -> None:
    """Without a header, row numbers, counts, lemmas and titles would pass for words and tags."""
    if len(entries) > 1 and all(e.word.isdecimal() and len(e.tags) > 1 for e in entries):
        raise line_error(path, entries[0].line, f"the first column numbers the rows. {_ADVICE}")
    has_capitals = 2 * sum(any(map(str.isupper, e.tags)) for e in entries) >= len(entries)
    is_named = not all(_is_number(tag) for entry in entries for tag in entry.tags)
    for line, _, tags in entries:
        for tag in tags:
            is_word = has_capitals and tag.isalpha() and tag.islower() and tag.upper() not in UPOS
            if is_word or (is_named and _is_number(tag)):
                raise line_error(path, line, f"{tag!r} is not like the other tags. {_ADVICE}")


def _is_number(tag: str) -> bool:
    return tag.replace(".", "", 1).isdecimal()
