"""Reading facts: a table of triples, or N-Triples."""

import re
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from urllib.parse import unquote

from ..errors import ClassicError, line_error
from ..io.delimited import split_line
from ..io.files import source_name, suffix
from ..io.tables import list_lines
from .graph import Fact

MAX_LINE, SAMPLE = 100_000, 50
DELIMITERS = "\t|;,"
_HEADINGS = (
    ("subject", "head", "entity", "source", "s"),
    ("relation", "predicate", "property", "attribute", "p"),
    ("object", "tail", "value", "target", "o"),
)
_NODE = r"<[^>]*>|_:\S+"
_TRIPLE = re.compile(
    rf'\s*({_NODE})\s*(<[^>]*>)\s*({_NODE}|"(?:[^"\\]|\\.)*")(@[\w-]+|\^\^<[^>]*>)?\s*\.\s*(#.*)?'
)
_ESCAPE = re.compile(r"\\(u[0-9A-Fa-f]{4}|U000[0-9A-Fa-f]{5}|.)")
_ESCAPED = {"t": "\t", "b": "\b", "n": "\n", "r": "\r", "f": "\f"}


def read_facts(path: str | Path, encoding: str = "utf-8", lang: str = "en") -> list[Fact]:
    """Return a file's facts. Of N-Triples' texts in several languages, it takes those in `lang`."""
    path = Path(path)
    if not path.exists() or path.is_dir():
        raise ClassicError(f"Cannot read the facts {path}: there is no such file.")
    numbered = enumerate(list_lines(path, encoding, limit=MAX_LINE), 1)
    lines = ((n, line.strip("\r\n")) for n, line in numbered if line.strip(f" \r\n{DELIMITERS}"))
    is_rdf = suffix(path) in (".nt", ".ntriples")
    if not (facts := _rdf(lines, path, lang) if is_rdf else list(_table(lines, path))):
        raise ClassicError(f"{source_name(path)} holds no facts.")
    return facts


def _table(lines: Iterator[tuple[int, str]], path: Path) -> Iterator[Fact]:
    """The delimiter is the one that gives three cells most often. A header may give their order."""
    top = list(islice(lines, SAMPLE))
    delimiter = max(
        DELIMITERS,
        key=lambda d: sum(
            (len(c := split_line(line, d)) == 3) + (len(c) > 3) / 2 for _, line in top
        ),
    )
    headers = ((i, _columns(split_line(line, delimiter))) for i, (_, line) in enumerate(top[:10]))
    first, columns = next(((i + 1, found) for i, found in headers if found), (0, None))
    for n, line in chain(top[first:], lines):
        cells = [" ".join(cell.split()) for cell in split_line(line, delimiter)]
        triple = [cells[i] if i < len(cells) else "" for i in columns or range(3)]
        if all(triple) and (columns or not any(cells[3:])):
            yield Fact(*triple)
        elif not line.startswith("#"):
            cause = f"a fact needs three cells: subject, relation and object. This is {line!r}."
            raise line_error(source_name(path), n, cause)


def _columns(cells: list[str]) -> list[int] | None:
    names = [cell.strip().lower() for cell in cells]
    found = [next((names.index(name) for name in own if name in names), -1) for own in _HEADINGS]
    return None if -1 in found else found


def _rdf(lines: Iterator[tuple[int, str]], path: Path, lang: str) -> list[Fact]:
    """An address is known by its last part, unless another address has the same."""
    rows = []
    for n, line in lines:
        if match := _TRIPLE.fullmatch(line):
            tag = match[4] or ""
            if not tag.startswith("@") or lang in ("xx", tag[1:].lower().partition("-")[0]):
                rows.append(match.groups()[:3])
        elif not line.lstrip().startswith("#"):
            raise line_error(source_name(path), n, "a line must be `<subject> <relation> object .`")
    names: list[dict[str, str]] = []
    for places in ((0, 2), (1,)):
        owners: dict[str, str] = {}
        names.append({})
        for term in dict.fromkeys(row[i] for row in rows for i in places):
            name = text = _ESCAPE.sub(_unescaped, term if term[0] == "_" else term[1:-1])
            if term[0] == "<":
                name = unquote(re.split("[/#]", text.rstrip("/"))[-1])
                name = name.replace("_", " ") if 0 in places else name
                name = name if name and owners.setdefault(name, term) == term else text
            names[-1][term] = name
    nodes, relations = names
    return [Fact(nodes[a], relations[relation], nodes[b]) for a, relation, b in rows if nodes[b]]


def _unescaped(match: re.Match) -> str:
    code = match[1]
    letter = chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)
    return letter.encode(errors="replace").decode()
