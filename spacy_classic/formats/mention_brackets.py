"""Mentions as brackets on words, as CoNLL-2012 and CorefUD both write them: "(1", "(2)", "1)"."""

import re
from collections import defaultdict
from collections.abc import Iterable

from ..coref import Mention
from ..errors import line_error

_BRACKET = re.compile(r"\(([^()|]+)(\))?|(?<![^()|])([^()|]++)\)|\|")


class Brackets:
    """Reads those of one document, word by word."""

    def __init__(self, source: str) -> None:
        self._source = source
        self._open: dict[str, list[tuple[int, int, int]]] = defaultdict(list)
        self._mentions: list[tuple[int, Mention]] = []
        self._opened = 0

    def read(self, text: str, start: int, end: int, line: int) -> None:
        """They stand on the words start:end. A cluster's name ends at a "-"."""
        if _BRACKET.sub("", text):
            raise line_error(self._source, line, f"{text[:60]!r} is not a run of mention brackets.")
        for opening, is_closed, closing in _BRACKET.findall(text):
            name = (opening or closing).partition("-")[0]
            if opening:
                self._open[name].append((self._opened, start, line))
                self._opened += 1
            if is_closed or closing:
                if not self._open[name]:
                    raise line_error(self._source, line, f"the mention of {name} was never opened.")
                order, first, _ = self._open[name].pop()
                if first < end and not re.search(
                    r"\[(?!1/)\d+/", name
                ):  # of one in parts, the first
                    self._mentions.append((order, (first, end, name.partition("[")[0])))

    def finish(self) -> list[Mention]:
        """In the order in which they open."""
        for name, starts in self._open.items():
            if starts:
                raise line_error(
                    self._source, starts[0][2], f"the mention of {name} is never closed."
                )
        return [mention for _, mention in sorted(self._mentions)]


def to_brackets(mentions: Iterable[Mention], n_words: int, separator: str) -> list[str]:
    """The brackets of each word. `mentions` are in order of start and then longest."""
    opening, closing = ([list[str]() for _ in range(n_words)] for _ in range(2))
    for start, end, label in mentions:
        if end - start == 1:
            opening[start].append(f"({label})")
        else:
            opening[start].append(f"({label}")
            closing[end - 1].insert(0, f"{label})")
    # What ends at a word comes before what goes on from it, so that a cluster's do not mix.
    return [
        separator.join(
            [*(b for b in own if b[-1] == ")"), *closed, *(b for b in own if b[-1] != ")")]
            if closed
            else own
        )
        for own, closed in zip(opening, closing, strict=True)
    ]
