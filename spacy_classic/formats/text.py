"""Plain text files, read a paragraph at a time."""

import re
from collections.abc import Iterator
from pathlib import Path

from ..io.files import read_lines

MAX_CHARACTERS = 50_000

# Where to cut an overlong paragraph: the first of these that its second half has, at the last one.
_CUTS = (
    re.compile(r"(?<=[^\W\d_A-Z]{4})[.?!][\"'”’)]*\s+(?=[\"'“‘(]?[A-Z])"),
    re.compile(r"[.?!]\s+|[。？！]"),
    re.compile(r"\n\s*"),
    re.compile(r"\s+"),
)


def read_paragraphs(path: Path, encoding: str = "utf-8") -> Iterator[str]:
    """Yield the text between blank lines. A paragraph past MAX_CHARACTERS comes in pieces."""
    text, at_line_start = "", True
    for line in read_lines(path, encoding, limit=MAX_CHARACTERS):
        if at_line_start and line.isspace():
            yield from _stripped(text)
            text = ""
        else:
            text += line
        at_line_start = line.endswith("\n")
        while len(text) > MAX_CHARACTERS:
            cut = _cut(text)
            yield from _stripped(text[:cut])
            text = text[cut:]
    yield from _stripped(text)


def _stripped(text: str) -> list[str]:
    return [text.strip()] if text.strip() else []


def _cut(text: str) -> int:
    for pattern in _CUTS:
        if matches := list(pattern.finditer(text, MAX_CHARACTERS // 2, MAX_CHARACTERS)):
            return matches[-1].end()
    return MAX_CHARACTERS
