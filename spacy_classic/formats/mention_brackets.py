"""Mentions as brackets on words, as CoNLL-2012 and CorefUD both write them: "(1", "(2)", "1)"."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from ..coref import Mention
from ..errors import line_error

_BRACKET = re.compile(r"\(([^()|]+)(\))?|(?<![^()|])([^()|]++)\)|\|")


class Bracket(NamedTuple):
    """A pair of brackets around the words start:end.

    `fields` is what follows the opening one, cut at each "-". `name` is the field that the closing
    one repeats.
    """

    start: int
    end: int
    name: str
    fields: list[str]
    line: int


class Brackets:
    """A reader of one document's mention brackets, word by word."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._open: dict[str, list[int]] = defaultdict(list)
        self._brackets: list[Bracket] = []

    def read(self, text: str, word: int, line: int, name_field: int = 0) -> None:
        """Take the brackets of one word. `name_field` is the place of a cluster's name."""
        if _BRACKET.sub("", text):
            raise line_error(self._source, line, f"{text[:60]!r} is not a run of mention brackets.")
        for opening, is_closed, closing in _BRACKET.findall(text):
            fields = (opening or closing).split("-")
            name = fields[min(name_field, len(fields) - 1)]
            if opening:
                self._open[name].append(len(self._brackets))
                self._brackets.append(Bracket(word, word, name, fields, line))
            if is_closed or closing:
                if not self._open[name]:
                    raise line_error(self._source, line, f"the mention of {name} was never opened.")
                i = self._open[name].pop()
                self._brackets[i] = self._brackets[i]._replace(end=word + 1)

    def finish(self) -> list[Bracket]:
        """Return the pairs in the order in which they open. Fail if one is still open."""
        for start, end, name, _, line in self._brackets:
            if start == end:
                raise line_error(self._source, line, f"the mention of {name} is never closed.")
        return self._brackets


def to_brackets(mentions: Iterable[Mention], n_words: int, separator: str) -> list[str]:
    """Return the brackets of each word. A closing one has the label up to its first "-"."""
    opening, single, closing = ([list[str]() for _ in range(n_words)] for _ in range(3))
    for start, end, label in sorted(mentions, key=lambda mention: (mention[0], -mention[1])):
        if end - start == 1:
            single[start].append(f"({label})")
        else:
            opening[start].append(f"({label}")
            closing[end - 1].append(f"{label.partition('-')[0]})")
    # What ends at a word comes before what goes on from it, so that a cluster's do not mix.
    return [
        separator.join([*closed[::-1], *opened, *whole] if opened else [*whole, *closed[::-1]])
        for opened, whole, closed in zip(opening, single, closing, strict=True)
    ]


def first_owners(mentions: list[Mention]) -> list[Mention]:
    """Return the mentions, keeping one that is marked twice in the cluster that is first."""
    order = {label: i for i, label in enumerate(dict.fromkeys(label for *_, label in mentions))}
    latest_first = sorted(mentions, key=lambda mention: -order[mention[2]])
    return list({mention[:2]: mention for mention in latest_first}.values())
