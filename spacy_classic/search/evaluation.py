"""TREC's runs and judgements, and the measures of trec_eval."""

from collections.abc import Iterable, Iterator, Mapping
from math import isfinite, log2
from pathlib import Path
from urllib.parse import quote

from ..errors import ClassicError, line_error
from ..io.files import source_name, whole_lines

MAX_LINE = 10_000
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
    """Read lines of `query 0 document grade`, or BEIR's, which lack the 0 and have a header."""
    return _read(Path(path), encoding, {4: (0, 2, 3), 3: (0, 1, 2)}, "query 0 document grade")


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


def _read(path: Path, encoding: str, layouts: dict[int, tuple[int, ...]], form: str) -> Table:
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
