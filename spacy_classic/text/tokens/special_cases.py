"""The tokens that a user lays down for certain strings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.errors import Errors

from ..social_words import UNSPACED

_LETTER = rf"[^\W{UNSPACED}]"
_ATOM = re.compile(rf"{_LETTER}+|\S")
_INSIDE_WORD = re.compile(rf"(?<={_LETTER}){_LETTER}|(?<={_LETTER})(?=['’]{_LETTER})")

Case = list[tuple[str, str]]  # each token's text, and its norm or ""


class SpecialCases(dict[str, Case]):
    """The tokens of each string. A string is found wherever it is no part of a longer word."""

    def __init__(self, cases: Mapping[str, Case] | None = None) -> None:
        super().__init__()
        self._by_start: dict[str, list[str]] = defaultdict(list)
        for string, case in (cases or {}).items():
            self.add(string, [{"ORTH": text, "NORM": norm} for text, norm in case])

    def add(self, string: str, tokens: Sequence[Mapping[Any, str]]) -> None:
        """Take a case as spaCy's tokenizer does, and refuse what that refuses."""
        attributes = [intify_attrs(token) for token in tokens]
        if (spelled := "".join(token.get(ORTH, "") for token in attributes)) != string:
            raise ValueError(Errors.E997.format(chunk=string, orth=spelled, token_attrs=tokens))
        if others := {name for token in attributes for name in token} - {ORTH, NORM}:
            raise ValueError(Errors.E1005.format(attr=others.pop(), chunk=string))
        if (first := _ATOM.match(string)) and string not in self:
            self._by_start[first[0]] = sorted([*self._by_start[first[0]], string], key=len)
        self[string] = [(t[ORTH], t.get(NORM, "")) for t in attributes if t.get(ORTH)]

    def find(self, text: str) -> Iterator[tuple[list[int], Case]]:
        """Yield the boundaries and the tokens of the longest cases, from left to right."""
        end = 0
        for atom in _ATOM.finditer(text):
            start = atom.start()
            for string in reversed(self._by_start.get(atom[0], ())) if start >= end else ():
                if text.startswith(string, start) and not _INSIDE_WORD.match(
                    text, start + len(string)
                ):
                    case, end = self[string], start + len(string)
                    yield list(accumulate((len(part) for part, _ in case), initial=start)), case
                    break
