"""The measurements as they are kept: one JSON file for each table, in benchmarks/results/."""

import json
import re
from dataclasses import asdict, dataclass, field
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FOLDER = ROOT / "benchmarks" / "results"

Cell = str | int | float
# A row's cells by their headings. The first names the row, and scores are percentages.
Row = dict[str, Cell]


@dataclass
class Result:
    """A table's rows, with when, where and on what they were measured.

    `commit` is the last that changed the package, with a `+` if it had changed since. `beside`
    names a column of speeds or times, and how the names of the peer's rows begin. A result that is
    `carried_over` was not written by this harness, but copied from the manual of its commit.
    """

    date: str
    commit: str
    machine: str
    cores: int
    versions: dict[str, str]
    rows: list[Row]
    decimals: int = 2
    beside: list[str] = field(default_factory=list)
    carried_over: bool = False

    def cell(self, row: str, heading: str) -> Cell:
        """Return a cell of the row with this name."""
        return {row_name(cells): cells for cells in self.rows}[row][heading]

    def best(self, peer: str, heading: str) -> float:
        """Return the best figure in a column among the rows whose names begin with `peer`."""
        rows = (row for row in self.rows if row_name(row).startswith(peer) and heading in row)
        return (min if is_lower_better(heading) else max)(row[heading] for row in rows)

    def times_as_fast(self, row: str) -> float:
        """Return a row's speed as a multiple of that of the peer's fastest row."""
        heading, peer = self.beside
        ratio = self.cell(row, heading) / self.best(peer, heading)
        return 1 / ratio if is_lower_better(heading) else ratio


def row_name(row: Row) -> str:
    """Return the first cell of a row, as text."""
    return str(next(iter(row.values())))


def is_cost(heading: str) -> bool:
    """Say whether a heading ends in a unit of speed, time or memory."""
    return bool(re.search(r"(/s|\bm?s|MB)$", heading))


def is_lower_better(heading: str) -> bool:
    """Say whether a heading is that of a time, a size, an error rate or a perplexity."""
    return heading in ("AER", "Perplexity") or (is_cost(heading) and not heading.endswith("/s"))


def save(name: str, result: Result, folder: Path = FOLDER) -> None:
    """Replace one table's file."""
    text = json.dumps(asdict(result), indent=1, ensure_ascii=False, allow_nan=False)
    (folder / f"{name}.json").write_text(text + "\n", "utf-8")


def load(folder: Path = FOLDER) -> dict[str, Result]:
    """Return every table's result under its name."""
    paths = sorted(folder.glob("*.json"))
    return {path.stem: Result(**json.loads(path.read_text("utf-8"))) for path in paths}
