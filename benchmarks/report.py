"""Printing benchmarks as the tables of docs/benchmarks.md."""

import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from measure import Result, in_new_process

COSTS = {
    "Words/s": "speed",
    "First pass": "first_speed",
    "From text": "raw_speed",
    "Training, s": "seconds",
    "Peak MB": "megabytes",
}


@dataclass
class Table:
    scores: dict[str, str]  # each column's heading, and its key among a result's scores

    def row(self, name: str, benchmark: Callable[..., Result], *arguments: Any) -> Result:
        result = in_new_process(benchmark, *arguments)
        scores = (result.scores.get(key) for key in self.scores.values())
        costs = (getattr(result, key) for key in COSTS.values())
        cells = [
            *("" if score is None else f"{100 * score:.2f}" for score in scores),
            *("" if cost is None else f"{cost:,.{int(cost < 10)}f}" for cost in costs),
        ]
        print(f"| {name} | {' | '.join(cells)} |", flush=True)
        return result


def row(*cells: Any) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def header(*cells: str) -> None:
    print()
    row(*cells)
    print("|---|" + "--:|" * (len(cells) - 1))


def run_suites(suites: Sequence[Callable[[], None]], usage: str) -> None:
    """Run those that the command line names, or all. Each prints a table of its own."""
    by_name = {suite.__name__: suite for suite in suites}
    if set(sys.argv[1:]) - set(by_name):
        sys.exit(usage)
    for name in sys.argv[1:] or by_name:
        by_name[name]()


def ratio(what: str, ours: Result, peer: Result) -> str:
    best, first = ours.speed / peer.speed, ours.first_speed / peer.first_speed
    return f"{what}: {best:.1f} times its speed ({first:.1f} on the first pass)"


def main(table: Table, suites: Sequence[Callable[[], list[str]]], usage: str) -> None:
    """Run the suites that the command line names, or all. Each prints rows, and returns notes."""
    by_name = {suite.__name__: suite for suite in suites}
    if set(sys.argv[1:]) - set(by_name):
        sys.exit(usage)
    os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")
    print(f"| System | {' | '.join([*table.scores, *COSTS])} |")
    print("|---|" + "--:|" * (len(table.scores) + len(COSTS)))
    notes = [note for name in sys.argv[1:] or by_name for note in by_name[name]()]
    print("", *(f"- {note}" for note in notes), sep="\n")
