"""Which line breaks end a sentence, and which only wrap prose.

A line of wrapped prose is full: the next word would not have fitted on it. The lines of a list, a
heading or an address stop short, or all start with a capital and end with no full stop. A line that
starts with a bullet or a number is an item, and its marker is part of it.
"""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

FULL = 0.8  # of the widest line. It is under 1 for text from a page, whose letters differ in width.
NARROW, WIDE = 30, 200  # prose is rarely wrapped to a width outside these

BULLETS = "•◦▪▫‣⁃●○■□➢►▶✓✔☐"
_NUMBER = r"\(?(?:\d{1,3}|[^\W\d_]|[ivx]{2,4})(?:\.\)?|\))|\d{1,2}(?:\.\d{1,2})+\."
MARKER = re.compile(rf"[{BULLETS}]|(?:[-*+–·]|>(?: ?>){{0,3}}|#{{1,6}}|{_NUMBER})(?= \S)")
_ENDED = re.compile(r"""[.?!…。？！؟۔।]["'”’»«)\]]*$""")
_ADDRESS = re.compile(r"\S*(?:@|://)|www\.")
_PUNCTUATED = re.compile(r"[.?!,] ")


class Layout:
    """The lines of one paragraph, without the whitespace at their ends."""

    def __init__(self, lines: Sequence[str], is_stop_word: Callable[[str], bool]) -> None:
        self._is_quoted = [line[0] == ">" for line in lines]
        self._lines = lines = [line.lstrip("> ") or "." for line in lines]
        self._is_stop_word = is_stop_word
        self._styles = list(map(_style, lines))
        self._n_marked = Counter(self._styles)
        self._is_ended = _is_ended(lines[-1])
        self._has_stops = self._is_ended or any(map(_PUNCTUATED.search, lines))
        # The lines that a sentence runs on from show the width best, if there are a few.
        wrapped = [line for line, following in pairwise(lines) if _goes_on(following)]
        measured = filter(_could_wrap, wrapped if len(wrapped) > 2 else lines)
        self._width = min(max(map(len, measured), default=1), WIDE)
        # Wide lines need one sign of being prose. Narrow ones need both, and the first often.
        if self._width >= NARROW:
            self._is_prose = bool(wrapped) or self._is_ended
        else:
            self._is_prose = 2 * len(wrapped) >= len(lines) - 1 and self._is_ended

    def starts(self) -> list[int]:
        """For each line after the first, give 1 if it starts a sentence, -1 if not, 0 if either."""
        return list(map(self._start, range(1, len(self._lines))))

    def _start(self, i: int) -> int:
        """In a quoted reply, the marks would mislead a model, so nothing is left to it."""
        if self._opens_item(i) or self._stands_apart(i):
            return 1
        if self._is_quoted[i] or self._is_quoted[i - 1]:
            is_new = self._is_quoted[i] != self._is_quoted[i - 1] or _is_ended(self._lines[i - 1])
            return 1 if is_new and self._lines[i] != "." else -1
        return 0

    def _opens_item(self, i: int) -> bool:
        """One line that starts with a dash, a number or an initial may still be prose."""
        if not (style := self._styles[i]):
            return False
        before = self._lines[i - 1]
        follows_stop = _is_ended(before) and not self._lines[i][0].isupper()
        follows_break = not self._is_full(i - 1) or before[-1] == ":" or follows_stop
        return style in BULLETS or self._n_marked[style] > 1 or follows_break

    def _stands_apart(self, i: int) -> bool:
        """A line that starts with a capital does, unless the one before runs on into it.

        One with a small letter does only among several that are a column or have no full stop.
        """
        last = self._lines[i - 1].rpartition(" ")[2]
        is_dangling = self._has_stops and last.islower() and self._is_stop_word(last)
        if is_dangling or (self._is_prose and self._is_full(i - 1)):
            return False
        if not _goes_on(self._lines[i]):
            return True
        is_column = self._is_short(i) and (self._is_short(i - 1) or last[-1] == ":")
        return len(self._lines) > 2 and (is_column or not self._is_ended) and self._lines[i] != "."

    def _is_full(self, i: int) -> bool:
        size, next_word = len(self._lines[i]), self._lines[i + 1].partition(" ")[0]
        return size <= WIDE and size + 1 + len(next_word) > FULL * self._width

    def _is_short(self, i: int) -> bool:
        return len(self._lines[i]) < self._width / 2


def _is_ended(line: str) -> bool:
    return bool(_ENDED.search(line[-8:]))


def _style(line: str) -> str:
    """The line's marker with its number or letter left out, or "" if it has none."""
    marker = MARKER.match(line)
    return re.sub(r"\w+", "0", marker[0]) if marker else ""


def _could_wrap(line: str) -> bool:
    """One long word, such as a URL, shows nothing of the width, unless its script has no spaces."""
    return " " in line or (line[0].isalpha() and line[0].upper() == line[0].lower())


def _goes_on(line: str) -> bool:
    """Whether a line starts as no sentence does."""
    if line[0].islower():
        return not (MARKER.match(line) or _ADDRESS.match(line))
    return line[0] in ",;.)?!"
