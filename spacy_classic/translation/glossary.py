"""A user's terms, whose translations are forced."""

import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from ..errors import ClassicError, line_error
from ..io.tables import read_table
from .decoder import MAX_LENGTH

MAX_TERM = 1000  # characters. Each start of a term is kept


class Term(NamedTuple):
    """A stretch of source words, and the words that must translate it."""

    start: int
    end: int
    words: list[str]


class Glossary:
    """Forced translations. A term is found in any case, whatever spaces its punctuation has."""

    def __init__(self, entries: dict[str, str]) -> None:
        self.entries = entries
        self._targets = {_key(term): target.split() for term, target in entries.items()}
        for term, target in entries.items():
            if not term.strip() or not target.strip():
                raise ClassicError(f"The glossary's entry {term!r}: {target!r} has an empty side.")
            if len(term) > MAX_TERM:
                raise ClassicError(f"The term {term[:40]!r}... has over {MAX_TERM:,} characters.")
            if self._targets[_key(term)] != target.split():
                raise ClassicError(f"The glossary has two translations of {term!r}.")
        self._starts = {key[:n] for key in self._targets for n in range(1, len(key) + 1)}

    def updated(self, entries: Mapping[str, str]) -> "Glossary":
        """Return a glossary with these entries too, which replace those for the same terms."""
        keys = set(map(_key, entries))
        return Glossary(
            {k: v for k, v in self.entries.items() if _key(k) not in keys} | {**entries}
        )

    def find(self, words: Sequence[str]) -> Iterator[Term]:
        """Yield the terms among the words, from the left and the longest at each place."""
        start = 0
        while self._targets and start < len(words):
            found, key = None, ""
            for end, word in enumerate(words[start : start + MAX_LENGTH], start + 1):
                if (key := _key(f"{key} {word}")) not in self._starts:
                    break
                found = Term(start, end, self._targets[key]) if key in self._targets else found
            if found:
                yield found
            start = found.end if found else start + 1


def read_glossary(path: Path, encoding: str) -> dict[str, str]:
    """Return the terms of a table with the columns source and target, and their translations."""
    entries: dict[str, str] = {}
    targets: dict[str, list[str]] = {}
    for row in read_table(path, ("source", "target"), encoding):
        term, target = (row.text(column).strip() for column in ("source", "target"))
        if not term or not target:
            raise line_error(path, row.line, "a term needs both a source and a target.")
        if len(term) > MAX_TERM:
            raise line_error(path, row.line, f"a term may have up to {MAX_TERM:,} characters.")
        if targets.setdefault(_key(term), target.split()) != target.split():
            raise line_error(path, row.line, f"{term!r} already has another translation.")
        entries[term] = target
    if not entries:
        raise ClassicError(f"The glossary {path} has no rows.")
    return entries


def _key(text: str) -> str:
    return re.sub(r"(?<=\W) | (?=\W)", "", " ".join(text.lower().split()))
