"""Users' lexicons, from files, folders and dicts.

A file is a table in one of the layouts of lexicon_layouts.py, or has the lines of MPQA:

    type=strongsubj word1=abuse priorpolarity=negative
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import reduce
from operator import or_
from pathlib import Path
from statistics import fmean

from ..errors import ClassicError, line_error
from ..io import json_values
from ..io.files import suffix
from ..io.tables import list_lines
from .lexicon import MAX_VALUE, SentimentLexicon, bundled, emoticons, vader
from .lexicon_columns import POLARITIES
from .lexicon_layouts import LexiconEntry, entries
from .lexicon_table import SAMPLE, Line, to_table
from .matching import MAX_TERM_LENGTH, term_key

Source = str | Mapping[str, float]

MAX_LINE, MAX_ROWS = 10_000, 5_000_000
_NAMED = {"bundled": bundled, "vader": vader, "emoticons": emoticons}
_COMMENTS = ("; ", "# ", ";;", "##")


def load_lexicon(
    sources: Source | Sequence[Source], lang: str, encoding: str = "utf-8"
) -> SentimentLexicon:
    """Join the lexicons of some names, paths and dicts. Later entries replace earlier ones.

    Outside English, all that is bundled is the emoticons.
    """

    def load(source: Source) -> SentimentLexicon:
        if source == "bundled" and lang != "en":
            return emoticons()
        if not isinstance(source, str):
            return SentimentLexicon.of(source, lang)
        return _NAMED[source]() if source in _NAMED else read_lexicon(Path(source), lang, encoding)

    return reduce(or_, map(load, listed(sources)), SentimentLexicon({}))


def listed(sources: Source | Sequence[Source]) -> list[Source]:
    """Return one source, or several, as a list."""
    return [sources] if isinstance(sources, str | Mapping) else list(sources)


def is_path(source: Source) -> bool:
    """Say whether a source is a path, and neither a dict nor the name of a lexicon."""
    return isinstance(source, str) and source not in _NAMED


def read_lexicon(path: Path, lang: str = "en", encoding: str = "utf-8") -> SentimentLexicon:
    """Read a file, or a folder's lists of positive and negative words, averaging any repeats."""
    files = [path]
    if path.is_dir():  # Office and macOS leave files named ~$* and ._* beside those they open
        files = [p for p in sorted(path.iterdir()) if _polarity_of(p) and p.name[0] not in ".~"]
    values: dict[str, list[float]] = defaultdict(list)
    emotions: dict[str, list[str]] = defaultdict(list)
    for file in files:
        for entry in _file_entries(file, lang, encoding):
            key = _checked_key(entry, file, lang)
            if entry.value is not None:
                values[key].append(entry.value)
            if entry.emotion:
                emotions[key].append(entry.emotion)
    if not values and not emotions:
        raise ClassicError(f"{path} holds no lexicon entries.")
    return SentimentLexicon(
        {term: fmean(numbers) for term, numbers in values.items()},
        {term: list(dict.fromkeys(names)) for term, names in emotions.items()},
    )


def _file_entries(path: Path, lang: str, encoding: str) -> Iterator[LexiconEntry]:
    if suffix(path) in json_values.SUFFIXES:
        raise ClassicError(f"{path} is JSON. Give a lexicon as a dict, or as CSV, TSV or .xlsx.")
    lines = []
    for number, line in enumerate(list_lines(path, encoding, limit=MAX_LINE), 1):
        if number > MAX_ROWS:
            raise ClassicError(f"{path} has over {MAX_ROWS:,} lines.")
        is_comment = line.startswith(_COMMENTS) or (number == 1 and line.startswith("sep="))
        if line.strip(" \t\n,;") and not is_comment:
            lines.append((number, line.rstrip("\n")))
    if any("priorpolarity=" in line for _, line in lines[:SAMPLE]):
        yield from _mpqa_entries(lines, path)
        return
    table = to_table(lines, path, is_list=bool(_polarity_of(path)))
    if table.rows:
        yield from entries(table, _polarity_of(path), lang)


def _mpqa_entries(lines: list[Line], path: Path) -> Iterator[LexiconEntry]:
    is_title = True
    for number, line in lines:
        fields = dict(re.findall(r"\b(\w++)=(\S+)", line))
        if (is_title := is_title and not fields) or line.startswith("#"):
            continue
        value = POLARITIES.get(fields.get("priorpolarity", "").lower().removeprefix("weak"))
        if value is None or "word1" not in fields:
            cause = f"{line[:60]!r} lacks word1, or a priorpolarity such as negative."
            raise line_error(path, number, cause)
        yield LexiconEntry(
            number, fields["word1"], value / (1 + (fields.get("type") == "weaksubj"))
        )


def _checked_key(entry: LexiconEntry, path: Path, lang: str) -> str:
    term = re.sub("^'(?=[-=+@])", "", entry.term)  # which kept a spreadsheet from running it
    if not (key := term_key(term, lang)):
        raise line_error(path, entry.line, "the term is empty.")
    if len(key) > MAX_TERM_LENGTH:
        raise line_error(path, entry.line, f"a term may have up to {MAX_TERM_LENGTH} characters.")
    if abs(entry.value or 0) > MAX_VALUE:
        raise line_error(path, entry.line, f"a value must be within {MAX_VALUE:,} of 0.")
    return key


def _polarity_of(path: Path) -> float:
    found = re.findall(r"(?<![a-z])(pos|neg)(?:itiv|ativ|\b|_)", path.name.lower())
    return POLARITIES[found[0]] if len(found) == 1 else 0
