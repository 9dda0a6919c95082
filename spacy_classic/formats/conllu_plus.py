"""CoNLL-U Plus, whose `# global.columns` comment names the columns that a file has."""

import re
from collections.abc import Sequence

from ..errors import ClassicError

STANDARD = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")

_DECLARATION = re.compile(r"\s*#\s*global\.columns\s*=(.*)", re.IGNORECASE)
_FORMER_NAMES = {"UPOSTAG": "UPOS", "XPOSTAG": "XPOS"}


def declared_columns(line: str) -> tuple[str, ...] | None:
    """Return the names in upper case, or None if the line does not declare columns."""
    if not (match := _DECLARATION.match(line)):
        return None
    return tuple(_FORMER_NAMES.get(name, name) for name in match[1].upper().split())


def check_columns(names: Sequence[str]) -> None:
    """Raise an error unless the names of `global.columns` are distinct and include FORM."""
    if "FORM" not in names or len(set(names)) < len(names):
        raise ClassicError("global.columns must name FORM, and no column twice.")


def standard_fields(names: Sequence[str], cells: Sequence[str], next_id: int) -> list[str]:
    """Return a row's ten standard fields. A column of any other name becomes an item of MISC."""
    if len(cells) != len(names):
        raise ClassicError(
            f"global.columns names {len(names)} columns, but this row has {len(cells)}."
        )
    given = {name: cell.strip() for name, cell in zip(names, cells, strict=True)}
    misc = [given["MISC"]] if given.get("MISC", "") not in ("", "_") else []
    for name, cell in given.items():
        if name not in STANDARD and cell not in ("", "_"):
            misc.append(f"{name}={cell}".replace("|", r"\p"))
    fields = {"ID": str(next_id)} | given | {"MISC": "|".join(misc)}
    return [fields.get(name, "_") for name in STANDARD]
