"""The tokens that a user lays down for certain strings."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.errors import Errors

from ..social_words import UNSPACED
from .cleaning import clean
from .whole import whole_spans

_LETTER = rf"[^\W{UNSPACED}]"
_ATOM = re.compile(rf"{_LETTER}+|.", re.DOTALL)
# A place inside a word, a number or a row of dots, at which no case starts or ends
_INSIDE = re.compile(
    rf"(?<={_LETTER})(?:{_LETTER}|['’](?!s\b){_LETTER})|(?<=\d)[.,:/]\d|(?<=\d[.,:/])\d|(?<=\.)\."
)

Case = list[tuple[str, str]]  # each token's text, and its norm or ""


class SpecialCases(dict[str, Case]):
    """The tokens of each string. It is found wherever it is no part of a word or an address."""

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
        parts = [(clean(t[ORTH])[0], t.get(NORM, "")) for t in attributes if t.get(ORTH)]
        string = "".join(part for part, _ in parts)  # as the text is read
        if (first := _ATOM.match(string)) and string not in self:
            self._by_start[first[0]] = sorted([*self._by_start[first[0]], string], key=len)
        self[string] = [(part, norm) for part, norm in parts if part]

    def find(self, text: str) -> Iterator[tuple[list[int], Case]]:
        """Yield the boundaries and the tokens of the longest cases, from left to right."""
        whole = {i for a, b in whole_spans(text, is_unspaced=False) for i in range(a + 1, b)}

        def fits(string: str, start: int) -> bool:
            edges = start, start + len(string)
            is_inside = any(edge in whole or _INSIDE.match(text, edge) for edge in edges)
            return text.startswith(string, start) and not is_inside

        end = 0
        for atom in _ATOM.finditer(text):
            start, strings = atom.start(), self._by_start.get(atom[0])
            if strings and start >= end and (found := [s for s in strings if fits(s, start)]):
                case, end = self[found[-1]], start + len(found[-1])
                yield list(accumulate((len(part) for part, _ in case), initial=start)), case
