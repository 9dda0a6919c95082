"""Write the results into the README and the manual.

A page marks each place with `<!-- figures: NAME... -->` and `<!-- end -->`. The names are those of
tables, whose rows are then joined into one, or that of a template in benchmarks/templates/.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from jinja2 import Environment, StrictUndefined

from . import results
from .results import ROOT, Cell, Result, Row, is_cost, row_name

TEMPLATES = ROOT / "benchmarks" / "templates"
BLOCK = re.compile(r"^<!-- figures: ([^\n]*?) -->\n.*?^<!-- end -->$", re.DOTALL | re.MULTILINE)
RATIO = "Times as fast"
CARRIED_OVER = "†"


def paths() -> list[Path]:
    """Return the pages that may hold figures."""
    return [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


def write() -> None:
    """Bring every page up to date with the results."""
    measured = results.load()
    for path in paths():
        text = path.read_text("utf-8")
        if (new := filled(text, measured)) != text:
            path.write_text(new, "utf-8")


def filled(text: str, measured: Mapping[str, Result]) -> str:
    """Return a page with its marked blocks written afresh."""

    def block(match: re.Match[str]) -> str:
        if (template := TEMPLATES / f"{match[1]}.md.jinja").exists():
            body = from_template(template.read_text("utf-8"), measured)
        else:
            tables = {name: measured[name] for name in match[1].split() if name in measured}
            has_rows = any(result.rows for result in tables.values())
            body = markdown(tables) if has_rows else "This has not been measured."
        return f"<!-- figures: {match[1]} -->\n\n{body}\n\n<!-- end -->"

    return BLOCK.sub(block, text)


def from_template(source: str, measured: Mapping[str, Result]) -> str:
    """Fill a Jinja template, which has the `results` and the filter `rough`."""
    environment = Environment(undefined=StrictUndefined, trim_blocks=True)
    environment.filters["rough"] = rough
    return environment.from_string(source).render(results=measured).strip()


def markdown(tables: Mapping[str, Result]) -> str:
    """Return the rows of some tables as one, with a line on how they were measured."""
    rows = [_written(row, result) for result in tables.values() for row in result.rows]
    headings = _headings(rows)
    cells = [cell for result in tables.values() for row in result.rows for cell in row.items()]
    textual = {heading for heading, cell in cells if isinstance(cell, str)}
    lines = [
        f"| {' | '.join(headings)} |",
        f"|{'|'.join('---' if heading in textual else '--:' for heading in headings)}|",
        *(f"| {' | '.join(row.get(heading, '') for heading in headings)} |" for row in rows),
    ]
    return "\n".join([*lines, "", _caption(tables)])


def rough(number: float, digits: int = 3) -> str:
    """Write a number to a few significant digits, since more of a timing would be noise."""
    scientific = f"{number:.{digits - 1}e}"
    places = digits - 1 - int(scientific.partition("e")[2])
    return f"{float(scientific):,.{max(places, 0)}f}"


def _written(row: Row, result: Result) -> dict[str, str]:
    written = {}
    for heading, cell in row.items():
        written[heading] = _written_cell(heading, cell, result)
        if result.beside[:1] == [heading] and not row_name(row).startswith(result.beside[1]):
            written[RATIO] = rough(result.times_as_fast(row_name(row)), 2)
    if result.carried_over:
        written[next(iter(row))] += f" {CARRIED_OVER}"
    return written


def _written_cell(heading: str, cell: Cell, result: Result) -> str:
    if isinstance(cell, str):
        return cell
    if isinstance(cell, int):
        return f"{cell:,}"
    if is_cost(heading):
        return rough(cell, 3 if cell >= 10 else 2)
    return f"{cell:,.{result.decimals}f}"


def _headings(rows: Iterable[Mapping[str, str]]) -> list[str]:
    """Return all the rows' headings. A new one goes before the next of its row that is known."""
    headings: list[str] = []
    for row in rows:
        place = len(headings)
        for heading in reversed(list(row)):
            if heading in headings:
                place = headings.index(heading)
            else:
                headings.insert(place, heading)
    return headings


def _caption(tables: Mapping[str, Result]) -> str:
    groups = defaultdict(list)
    for name, result in tables.items():
        run = result.carried_over, result.date, result.commit, result.machine, result.cores
        groups[run].append(name)
    sentences = []
    for (carried_over, date, commit, machine, cores), names in groups.items():
        versions = {key: value for name in names for key, value in tables[name].versions.items()}
        facts = [
            f"measured at commit {commit}" if carried_over else f"{date}, commit {commit}",
            f"{machine} ({cores} {'core' if cores == 1 else 'cores'})",
            *(f"{package} {version}" for package, version in versions.items()),
        ]
        mark = f"{CARRIED_OVER} " if carried_over else ""
        sentences.append(f"{mark}`{'`, `'.join(names)}`: {', '.join(facts)}.")
    ratios = dict.fromkeys(result.beside[1] for result in tables.values() if result.beside)
    sentences += (f"Ratios are to {peer} at its fastest." for peer in ratios)
    return f"<small>{' '.join(sentences)}</small>"
