"""Users' lexicons, in the layouts of the well-known ones. A file's rows show which it is.

VADER, AFINN, CSV    a term and a number or "positive", "negative", "neutral"; then anything
NRC                  a term, an emotion or a polarity, and 1 or 0; or a column for each of those
MPQA                 type=strongsubj word1=abuse priorpolarity=negative
Hu and Liu           a term on each line, with "pos" or "neg" in the file's name
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import reduce
from operator import or_
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

from ..core.files import whole_lines
from ..core.tables import DELIMITERS, split_line, to_number
from ..errors import ClassicError, line_error
from .lexicon import MAX_VALUE, Lexicon, bundled, emoticons, vader
from .matching import LONGEST, term_key

Source = str | Mapping[str, float]

MAX_LINE, MAX_ROWS = 10_000, 5_000_000
SAMPLE = 300  # lines that show a file's layout
POLARITIES = {"positive": 2.0, "pos": 2.0, "negative": -2.0, "neg": -2.0, "neutral": 0.0, "both": 0}
YEAR = 1000  # a first row with such a number is a title
_TERM_NAMES = ("word", "term", "token")
_VALUE_NAMES = ("value", "score", "valence", "weight", "polarity", "sentiment")
_BAD_VALUE = re.compile(r"[-+]?[\d.,]+\w?$|#?n/?an?$")
_NAMED = {"bundled": bundled, "vader": vader, "emoticons": emoticons}


class _Row(NamedTuple):
    term: str
    value: float | None
    emotion: str | None = None


def load_lexicon(sources: Source | Sequence[Source], lang: str, encoding: str = "utf-8") -> Lexicon:
    """Each source is a name, a path, or a dict. A later one's entries replace an earlier one's.

    Outside English, all that is bundled is the emoticons.
    """

    def load(source: Source) -> Lexicon:
        if source == "bundled" and lang != "en":
            return emoticons()
        if not isinstance(source, str):
            return Lexicon.of(source, lang)
        return _NAMED[source]() if source in _NAMED else read_lexicon(Path(source), lang, encoding)

    return reduce(or_, map(load, listed(sources)), Lexicon({}))


def listed(sources: Source | Sequence[Source]) -> list[Source]:
    return [sources] if isinstance(sources, str | Mapping) else list(sources)


def is_path(source: Source) -> bool:
    return isinstance(source, str) and source not in _NAMED


def read_lexicon(path: Path, lang: str = "en", encoding: str = "utf-8") -> Lexicon:
    """A folder stands for its lists of positive and negative words. Repeated terms are averaged."""
    files = [p for p in sorted(path.iterdir()) if _polarity_of(p)] if path.is_dir() else [path]
    values: dict[str, list[float]] = defaultdict(list)
    emotions: dict[str, list[str]] = defaultdict(list)
    for term, value, emotion in (row for file in files for row in _rows(file, encoding)):
        if value is not None:
            values[term_key(term, lang)].append(value)
        if emotion and emotion not in emotions[term_key(term, lang)]:
            emotions[term_key(term, lang)].append(emotion)
    if not values and not emotions:
        raise ClassicError(f"{path} holds no lexicon entries.")
    return Lexicon({term: fmean(own) for term, own in values.items()}, dict(emotions))


def _rows(path: Path, encoding: str) -> list[_Row]:
    lines = []
    for number, line in enumerate(whole_lines(path, encoding, limit=MAX_LINE), 1):
        if number > MAX_ROWS:
            raise ClassicError(f"{path} has over {MAX_ROWS:,} lines.")
        if line.strip(" \t\n,;") and not line.startswith(("; ", "# ", ";;")):
            lines.append((number, line.rstrip("\n")))
    sample = [line for _, line in lines[:SAMPLE]]
    fits = {mark: sum(_row(line, mark) is not None for line in sample) for mark in DELIMITERS}
    delimiter = max(fits, key=fits.__getitem__)
    if not fits[delimiter] or (_polarity_of(path) and 2 * fits[delimiter] < len(sample)):
        return _word_list(path, lines)
    rows: list[_Row] = []
    header: list[str] = []
    for number, line in lines:
        cells = [cell.strip().lower() for cell in split_line(line, delimiter)] + ["", ""]
        is_header = not rows and (cells[0] in _TERM_NAMES or {*cells} >= {"positive", "negative"})
        own = None if is_header and not _is_number(cells[1]) else _entries(line, delimiter, header)
        if own is not None and (rows or abs(own[0].value or 0) < YEAR):
            rows += [_checked(row, path, number) for row in own]
        elif own is None and not line.startswith("#") and (rows or _BAD_VALUE.match(cells[1])):
            cause = f"{line[:60]!r} is not a term and then a number, or positive or negative."
            raise line_error(path, number, cause)
        elif not rows:  # before the first entry come titles and headings
            header = cells
    return rows


def _entries(line: str, delimiter: str, header: list[str]) -> list[_Row] | None:
    """A header may name the column of values, or one for each polarity and emotion."""
    term, *cells = [*map(str.strip, split_line(line, delimiter)), *[""] * len(header)]
    named = dict(zip(header[1:], cells, strict=False))
    if {"positive", "negative"} <= named.keys():
        if not (term and _is_number(named["positive"]) and _is_number(named["negative"])):
            return None
        value = 2 * (to_number(named.pop("positive")) - to_number(named.pop("negative")))
        return [_Row(term, value), *(_Row(term, None, k) for k, v in named.items() if v == "1")]
    if column := next(filter(named.__contains__, _VALUE_NAMES), None):
        row = _entry(term, named[column], named.get("association", ""))
    else:
        row = _row(line, delimiter)
    return row and [row]


def _is_number(text: str) -> bool:
    with suppress(ValueError):
        return to_number(text) is not None
    return False


def _checked(row: _Row, path: Path, line: int) -> _Row:
    if len(term_key(row.term, "")) > LONGEST:
        raise line_error(path, line, f"a term may have up to {LONGEST} characters.")
    if abs(row.value or 0) > MAX_VALUE:
        raise line_error(path, line, f"a value must be within {MAX_VALUE:,} of 0.")
    return row


def _word_list(path: Path, lines: list[tuple[int, str]]) -> list[_Row]:
    if lines and not _polarity_of(path):
        raise ClassicError(
            f"{path} has no row with a term and then its value. A plain list of words needs "
            '"positive" or "negative" in the name of its file.'
        )
    terms, value = ((number, line.strip()) for number, line in lines), _polarity_of(path)
    return [_checked(_Row(term, value), path, n) for n, term in terms if term[:1] not in ";#"]


def _polarity_of(path: Path) -> float:
    found = re.findall(r"(?<![a-z])(pos|neg)(?:itiv|ativ|\b|_)", path.name.lower())
    return POLARITIES[found[0]] if len(found) == 1 else 0


def _row(line: str, delimiter: str) -> _Row | None:
    if "priorpolarity=" in line:
        fields = dict(re.findall(r"(\w+)=(\S+)", line))
        value = POLARITIES.get(fields.get("priorpolarity", "").lower().removeprefix("weak"))
        if value is None or "word1" not in fields:
            return None
        return _Row(fields["word1"], value / (1 + (fields.get("type") == "weaksubj")))
    term, second, third, *_ = [*map(str.strip, split_line(line, delimiter)), "", "", ""]
    return _entry(term, second, third)


def _entry(term: str, second: str, third: str) -> _Row | None:
    term = re.sub("^'(?=[-=+@])", "", term)  # which kept a spreadsheet from running it
    if not term_key(term, ""):
        return None
    with suppress(ValueError):
        return _Row(term, to_number(second))
    polarity = POLARITIES.get(second.lower())
    if third in ("0", "1") and second.isalpha():
        return (
            _Row(term, polarity, None if polarity else second.lower())
            if third == "1"
            else _Row(term, None)
        )
    return None if polarity is None else _Row(term, polarity)
