"""`doc._.columns`: the other cells of a text's row. A span group's attrs survive a DocBin."""

from collections.abc import Mapping, Sequence
from typing import Any

from spacy.tokens import Doc, SpanGroup

from ..errors import ClassicError

GROUP = "columns"


def get_columns(doc: Doc) -> dict[str, Any]:
    """Return a Doc's cells by the names of their columns, which may be none."""
    return doc.spans[GROUP].attrs if GROUP in doc.spans else {}


def set_columns(doc: Doc, columns: Mapping[str, Any]) -> None:
    """Keep these cells on a Doc, as plain values, in place of any that it has."""
    plain = {name: v.item() if hasattr(v, "item") else v for name, v in columns.items()}
    # msgpack has no room for a longer integer
    plain |= {k: str(v) for k, v in plain.items() if isinstance(v, int) and abs(v) >= 2**63}
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=plain)


def chosen_columns(cells: Mapping[str, Any], names: Sequence[str]) -> dict[str, Any]:
    """Return the cells with these names, in any letter case. A missing one is an error."""
    found = {str(name).casefold(): cell for name, cell in cells.items()}
    if missing := [name for name in names if name.casefold() not in found]:
        raise ClassicError(
            f"The features read the column {missing[0]!r}, and this text has "
            f"{', '.join(map(repr, cells)) or 'none'}. Set doc._.columns first."
        )
    return {name: found[name.casefold()] for name in names}
