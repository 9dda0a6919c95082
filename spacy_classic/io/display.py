"""Rows of text as a table, for a terminal and for a notebook."""

import math
import re
from collections.abc import Iterable, Sequence
from html import escape
from typing import Any
from unicodedata import combining, east_asian_width

DIGITS = 4
SHADE = "rgba(70, 140, 230, {:.2f})"  # it shows on a light page and on a dark one

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff]")


def number(value: float) -> str:
    """Return a number to a few significant digits, or all those before its point."""
    if 10**DIGITS - 1 <= abs(value) < math.inf:
        return f"{value:,.0f}"
    # The kernels' single precision must not decide which way 0.046875 is rounded.
    return f"{float(f'{value:.6g}') * (1 + 1e-9) + 0.0:.{DIGITS}g}"


def counted(n: int, noun: str) -> str:
    """Return a number with its noun, which takes an s unless the number is 1."""
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def summary(name: str, *facts: str) -> str:
    """Return the repr of an object that is too large to spell out. Empty facts are left out."""
    return f"<{name}: {', '.join(filter(None, facts))}>" if any(facts) else f"<{name}>"


def printable(text: str) -> str:
    """Return a text without the characters that would steer a terminal, or cannot be encoded."""
    return _CONTROL.sub("\ufffd", text)


def width(text: str) -> int:
    """Return how many columns of a terminal a text fills."""
    return sum(0 if combining(char) else 1 + (east_asian_width(char) in "WF") for char in text)


def padded(rows: Iterable[Sequence[str]], right: Sequence[bool]) -> list[list[str]]:
    """Return the cells with spaces that line up each column, on the right or on the left."""
    cells = [list(map(printable, row)) for row in rows]
    widths = [max(map(width, column)) for column in zip(*cells, strict=True)]

    def pad(cell: str, size: int, is_right: bool) -> str:
        gap = " " * (size - width(cell))
        return gap + cell if is_right else cell + gap

    return [list(map(pad, row, widths, right)) for row in cells]


def text_table(rows: Iterable[Sequence[str]], right: Sequence[bool]) -> str:
    """Return the rows as lines, with their columns lined up."""
    return "\n".join("  ".join(row).rstrip() for row in padded(rows, right))


def html_text(text: str) -> str:
    """Return a text as HTML that shows just that text."""
    return escape(printable(text))


def html_cell(html: str, *, tag: str = "td", right: bool = False, style: str = "") -> str:
    """Return a cell of a table around some HTML."""
    return f'<{tag} style="text-align: {"right" if right else "left"}; {style}">{html}</{tag}>'


def side_by_side(tables: Iterable[Any]) -> str:
    """Return the HTML of some objects in a row, which wraps if the page is narrow."""
    style = "display: flex; flex-wrap: wrap; gap: 0 2em; align-items: flex-start"
    parts = "".join(f"<div>{table._repr_html_()}</div>" for table in tables)
    return f'<div style="{style}">{parts}</div>'


def html_table(rows: Iterable[Iterable[str]], caption: str = "") -> str:
    """Return a table of these cells, in which a notebook takes no dollar sign for mathematics."""
    body = "".join(f"<tr>{''.join(row)}</tr>" for row in rows)
    if caption:
        style = "caption-side: top; text-align: left; white-space: nowrap"
        body = f'<caption style="{style}">{html_text(caption)}</caption>{body}'
    return f'<table class="tex2jax_ignore mathjax_ignore">{body}</table>'
