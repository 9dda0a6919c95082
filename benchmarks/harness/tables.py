"""How a suite declares its tables, and how one is found and measured."""

import os
import pkgutil
import platform
import re
import subprocess
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from importlib import import_module
from importlib.metadata import version
from pathlib import Path

from .results import ROOT, Result, Row

Rows = Callable[[], Iterable[Row]]


@dataclass
class Table:
    """A function that yields rows, with the settings that `table` describes."""

    rows: Rows
    peers: Sequence[str]
    beside: Sequence[str]
    decimals: int
    cores: int

    @property
    def name(self) -> str:
        """The names of the suite and of the function, joined by a dot."""
        return f"{self.rows.__module__.removeprefix('suites.')}.{self.rows.__name__}"

    @property
    def summary(self) -> str:
        """The first line of the function's docstring."""
        return (self.rows.__doc__ or "").partition("\n")[0]

    def measure(self) -> Result:
        """Run the function on as many cores as it asks for. Its processes inherit that limit."""
        allowed = os.sched_getaffinity(0)
        if len(allowed) < self.cores:
            sys.exit(f"{self.name} needs {self.cores} cores, and may use only {len(allowed)}.")
        result = Result(
            date=date.today().isoformat(),
            commit=_commit(),
            machine=_processor(),
            cores=self.cores,
            versions={"Python": platform.python_version()}
            | {package: version(package) for package in ("spacy", *self.peers)},
            rows=[],
            decimals=self.decimals,
            beside=list(self.beside),
        )
        os.sched_setaffinity(0, sorted(allowed)[-self.cores :])
        try:
            for row in self.rows():
                result.rows.append(_rounded(row))
                print(result.rows[-1], file=sys.stderr)  # a later row may fail, an hour from now
        finally:
            os.sched_setaffinity(0, allowed)
        return result


def table(
    *, peers: Sequence[str] = (), beside: Sequence[str] = (), decimals: int = 2, cores: int = 1
) -> Callable[[Rows], Table]:
    """Make a table of a suite's function, which yields a dict of cells for each row.

    `peers` are the packages whose versions are recorded. `beside` is the heading of a speed or a
    time, and how the names of a peer's rows begin: the manual then gives each other row's ratio to
    the fastest of those. Scores are shown with `decimals` places.
    """
    return lambda rows: Table(rows, peers, beside, decimals, cores)


def select(names: Sequence[str]) -> list[Table]:
    """Return the tables that the names of suites and tables stand for, or with no name all."""
    suites = [module.name for module in pkgutil.iter_modules([str(ROOT / "benchmarks/suites")])]
    chosen: dict[str, Table] = {}
    for name in names or suites:
        suite = name.partition(".")[0]
        if suite not in suites:
            raise LookupError(f"There is no suite {suite!r}, only {', '.join(suites)}.")
        members = vars(import_module(f"suites.{suite}")).values()
        tables = {member.name: member for member in members if isinstance(member, Table)}
        if name != suite and name not in tables:
            raise LookupError(f"There is no table {name!r}, only {', '.join(tables)}.")
        chosen |= tables if name == suite else {name: tables[name]}
    return list(chosen.values())


def _rounded(row: Row) -> Row:
    return {key: float(f"{n:.7g}") if isinstance(n, float) else n for key, n in row.items()}


def _commit() -> str:
    def git(*arguments: str) -> str:
        command = ["git", "-C", str(ROOT), *arguments, "--", "spacy_classic", "configs"]
        return subprocess.run(command, capture_output=True, text=True).stdout.strip()

    commit = git("log", "-1", "--format=%h") or "unknown"
    return f"{commit}+" if git("status", "--porcelain") else commit


def _processor() -> str:
    names = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    return names[0] if names else platform.machine()
