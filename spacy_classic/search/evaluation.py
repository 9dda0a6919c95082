"""TREC's runs and judgements, and the measures of trec_eval."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import chain, islice
from math import isfinite, log2
from pathlib import Path
from urllib.parse import quote

from ..errors import ClassicError, line_error
from ..io.files import source_name, whole_lines
from ..io.tables import read_table, to_number

MAX_LINE = 10_000
BEIR_COLUMNS = ("query-id", "corpus-id", "score")
Table = dict[str, dict[str, float]]  # for each query, the score or the grade of some documents


def trec_id(id: object) -> str:
    """Return an id as those files have it, with any whitespace written as in a URL."""
    return "".join(quote(letter) if letter.isspace() else letter for letter in str(id))


def run_lines(run: Mapping[str, Mapping], name: str = "spacy-classic") -> Iterator[str]:
    """Yield the lines of a run's file, from the scores of each query's documents."""
    for query, scores in run.items():
        for rank, id in enumerate(sorted(scores, key=scores.__getitem__, reverse=True), 1):
            yield f"{trec_id(query)} Q0 {trec_id(id)} {rank} {scores[id]!r} {trec_id(name)}\n"


def read_run(path: str | Path, encoding: str = "utf-8") -> Table:
    """Read lines of `query Q0 document rank score name`."""
    return _read(Path(path), encoding, {6: (0, 2, 4)}, "query Q0 document rank score name")


def read_judgements(path: str | Path, encoding: str = "utf-8") -> Table:
    """Read lines of `query 0 document grade`, with or without the 0, or BEIR's table."""
    path, layouts = Path(path), {4: (0, 2, 3), 3: (0, 1, 2)}
    table = _read_beir(path, encoding) or _read(path, encoding, layouts, "query 0 document grade")
    if not table:
        raise ClassicError(f"{source_name(path)} holds no judgements.")
    return table


def evaluate_run(
    run: Mapping[str, Mapping], judgements: Mapping[str, Mapping], k: int = 10
) -> dict[str, float]:
    """Return nDCG at k, MAP and MRR, as means over the judged queries.

    A query that the run lacks scores 0. Of equal scores, the later id in the alphabet comes first.
    """
    if not judgements:
        raise ClassicError("There are no judgements.")
    found = {trec_id(query): scores for query, scores in run.items()}
    totals = dict.fromkeys([f"nDCG@{k}", "MAP", "MRR"], 0.0)
    for query, judged in judgements.items():
        grades = {trec_id(id): max(grade, 0) for id, grade in judged.items()}
        scores = found.get(trec_id(query), {})
        ranked = sorted(((score, trec_id(id)) for id, score in scores.items()), reverse=True)
        gains = [grades.get(id, 0) for _, id in ranked]
        if ranks := [rank for rank, gain in enumerate(gains, 1) if gain >= 1]:
            best = sorted(grades.values(), reverse=True)
            precisions = sum(i / rank for i, rank in enumerate(ranks, 1))
            totals[f"nDCG@{k}"] += _discounted(gains[:k]) / _discounted(best[:k])
            totals["MAP"] += precisions / sum(grade >= 1 for grade in best)
            totals["MRR"] += 1 / ranks[0]
    return {name: total / len(judgements) for name, total in totals.items()}


def _discounted(gains: Iterable[float]) -> float:
    return sum(gain / log2(rank + 1) for rank, gain in enumerate(gains, 1))


def _read_beir(path: Path, encoding: str) -> Table:
    """Empty for a file without BEIR's header. A pipe can be read only once, and so as lines."""
    table: Table = {}
    rows = read_table(path, BEIR_COLUMNS, encoding)
    try:
        first = list(islice(rows, path.is_file()))
    except ClassicError:
        return table
    for row in chain(first, rows) if first else ():
        query, id, grade = (row.text(column).strip() for column in BEIR_COLUMNS)
        try:
            table.setdefault(query, {})[id] = to_number(grade)
        except ValueError:
            raise line_error(source_name(path), row.line, f"{grade!r} is not a grade.") from None
    return table


def _read(path: Path, encoding: str, layouts: Mapping[int, tuple[int, ...]], form: str) -> Table:
    table: Table = {}
    for n, line in enumerate(whole_lines(path, encoding, limit=MAX_LINE), 1):
        cells = line.split()
        cells = line.strip().split(",") if len(cells) == 1 else cells
        if not any(cells) or line.startswith("#"):
            continue
        try:
            query, id, value = (cells[i] for i in layouts[len(cells)])
            if not table and value.isalpha() and not query[-1].isdigit():  # a header
                continue
            if not isfinite(number := float(value)):
                raise ValueError(value)
        except (KeyError, ValueError):
            raise line_error(source_name(path), n, f"a line must be `{form}`.") from None
        table.setdefault(query, {})[id] = number
    return table
