"""A tag dictionary: on each line a word, and then the tags that it can have."""

import csv
import re
from pathlib import Path

from spacy.parts_of_speech import IDS as UPOS

from ..core.files import whole_lines
from ..errors import ClassicError, line_error
from .tagset import Tag

MAX_LINE = 100_000

_HEADER = re.compile(r"(word|form|token)s?\W+(tag|pos|upos|xpos)s?\W*", re.IGNORECASE)
_BETWEEN_TAGS = re.compile(r"\s+|(?<=\w),\s*(?=\w)")
_WITH_COMMAS = re.compile(r'("(?:[^"]|"")+"|[^\s,;]+)([,;])\S.*')


def read_dictionary(path: Path, encoding: str) -> dict[str, list[Tag]]:
    """Tags that are all universal parts of speech are POS, and any others are TAG."""
    lines = [line.strip() for line in whole_lines(path, encoding, limit=MAX_LINE)]
    first = next((i + 1 for i, line in enumerate(lines[:20]) if _HEADER.fullmatch(line)), 0)
    rows = [(number, line) for number, line in enumerate(lines[first:], first + 1) if line]
    matches = [match for _, line in rows if (match := _WITH_COMMAS.fullmatch(line))]
    separator = matches[0][2] if matches and 2 * len(matches) >= len(rows) else None
    entries: dict[str, list[str]] = {}
    for number, line in rows:
        if separator:
            cells = [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]
        else:
            cells = line.split("\t" if "\t" in line else None)
        cells[1:] = [tag for cell in cells[1:] for tag in _BETWEEN_TAGS.split(cell) if tag]
        if len(cells) == 1 and cells[0]:
            raise line_error(path, number, f"{cells[0]!r} has no tag after it.")
        if cells[0]:
            entries.setdefault(cells[0], []).extend(cells[1:])
    if not entries:
        raise ClassicError(f"{path} has no words.")
    universal = all(tag.upper() in UPOS for tags in entries.values() for tag in tags)
    return {
        word: [Tag("", tag.upper()) if universal else Tag(tag, "") for tag in tags]
        for word, tags in entries.items()
    }
