"""Scoring word vectors against people's ratings of similarity, and on analogies."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from math import nan
from pathlib import Path
from typing import NamedTuple, TypeVar

import numpy as np
from numpy import ndarray

from ..errors import ClassicError, line_error
from ..io.delimited import split_line
from ..io.files import source_name
from ..io.tables import DELIMITERS, list_lines, to_number

MAX_LINE = 10_000
SCORES = 20_000_000  # of questions with words, that are held at once

T = TypeVar("T")


class SimilarityScore(NamedTuple):
    """Spearman's correlation over so many pairs. Those with an unknown word were skipped."""

    spearman: float
    pairs: int
    skipped: int


class AnalogyScore(NamedTuple):
    """The accuracy over so many questions, and in each section. Others were skipped."""

    accuracy: float
    questions: int
    skipped: int
    sections: dict[str, float]


def score_similarity(
    vector_of: Callable[[str], ndarray | None], path: Path, encoding: str
) -> SimilarityScore:
    """Each line has two words and then a rating. `vector_of` gives unit vectors."""
    from scipy.stats import spearmanr

    rows = [row for _, row in _records(path, encoding, _rated_pair, "two words and a rating")]
    found = ((vector_of(first), vector_of(second), rating) for first, second, rating in rows)
    known = [(float(a @ b), rating) for a, b, rating in found if a is not None and b is not None]
    columns = list(zip(*known, strict=True))
    varies = known and all(len(set(column)) > 1 for column in columns)
    rho = float(spearmanr(*columns).statistic) if varies else nan
    return SimilarityScore(rho, len(known), len(rows) - len(known))


def score_analogies(
    rows: Mapping[str, int], unit: ndarray, path: Path, encoding: str
) -> AnalogyScore:
    """Each line says that a is to b as c is to d. The answer is the word nearest b - a + c.

    `rows` has the words that may answer, in lower case. A line `: name` opens a section.
    """
    asked = list(_records(path, encoding, _question, "four words"))
    known = [(section, words) for section, words in asked if all(word in rows for word in words)]
    places = {word: i for i, word in enumerate(rows)}
    table, step = unit[list(rows.values())], SCORES // len(rows) + 1
    results = defaultdict(list)
    for start in range(0, len(known), step):
        sections, questions = zip(*known[start : start + step], strict=True)
        a, b, c, d = np.array([[places[word] for word in words] for words in questions]).T
        scores = (table[b] - table[a] + table[c]) @ table.T
        np.put_along_axis(scores, np.column_stack([a, b, c]), -np.inf, axis=1)
        for section, is_right in zip(sections, scores.argmax(axis=1) == d, strict=True):
            results[section].append(is_right)
    accuracy = sum(map(sum, results.values())) / len(known) if known else nan
    by_section = {name: float(np.mean(rights)) for name, rights in results.items() if name}
    return AnalogyScore(float(accuracy), len(known), len(asked) - len(known), by_section)


def _rated_pair(cells: list[str]) -> tuple[str, str, float] | None:
    """The rating is the first number after the words."""
    for cell in cells[2:]:
        with suppress(ValueError):
            return cells[0], cells[1], to_number(cell)
    return None


def _question(cells: list[str]) -> list[str] | None:
    return [cell.lower() for cell in cells] if len(cells) == 4 else None


def _records(
    path: Path, encoding: str, parse: Callable[[list[str]], T | None], wanted: str
) -> Iterator[tuple[str, T]]:
    """Yield each record with its section. The delimiter is the one that reads the most lines.

    Comments, and any title or header before the first record, are skipped.
    """
    numbered = enumerate(map(str.strip, list_lines(path, encoding, limit=MAX_LINE)), 1)
    lines = [
        (n, line) for n, line in numbered if line.strip("".join(DELIMITERS)) and line[0] != "#"
    ]

    def read(line: str, delimiter: str | None) -> T | None:
        cells = split_line(line, delimiter) if delimiter else line.split()
        return None if line[0] == ":" else parse(list(filter(None, map(str.strip, cells))))

    best = max([*DELIMITERS, None], key=lambda d: sum(bool(read(s, d)) for _, s in lines[:200]))
    section, has_begun = "", False
    for number, line in lines:
        if record := read(line, best):
            has_begun = True
            yield section, record
        elif line[0] == ":":
            section = line[1:].strip("".join(DELIMITERS) + " ")
        elif has_begun:
            raise line_error(source_name(path), number, f"a line must have {wanted}.")
    if not has_begun:
        raise ClassicError(f"{source_name(path)} has no line with {wanted}.")
