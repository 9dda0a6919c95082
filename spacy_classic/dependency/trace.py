"""The steps of one parse, as a table for a terminal or a notebook."""

from html import escape
from typing import NamedTuple
from unicodedata import combining, east_asian_width

SHOWN = 5  # words of the stack, and of the buffer
HEADINGS = ("Step", "Stack", "Buffer", "Action", "Arc")


class Step(NamedTuple):
    """The stack and the buffer before an action, and the arc that it makes: head, then child."""

    stack: list[str]
    buffer: list[str]
    action: str
    arc: tuple[str, str] | None


class Trace(list[Step]):
    """The steps of a parse, which print as a table."""

    def __repr__(self) -> str:
        rows = [self._headings(), *self._rows()]
        widths = [max(map(_width, column)) for column in zip(*rows, strict=True)]
        lines = []
        for row in rows:
            gaps = [" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True)]
            # The stack is set to the right, so that its top meets the front of the buffer.
            cells = [gaps[i] + cell if i < 2 else cell + gaps[i] for i, cell in enumerate(row)]
            lines.append("{}  {} | {}  {}  {}".format(*cells).rstrip())
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        def line(row: tuple[str, ...], tag: str) -> str:
            sides = ("right" if i < 2 else "left" for i in range(len(row)))
            cell = f'<{tag} style="text-align: {{}}">{{}}</{tag}>'
            return f"<tr>{''.join(map(cell.format, sides, map(escape, row)))}</tr>"

        body = "".join(line(row, "td") for row in self._rows())
        return f'<table class="tex2jax_ignore">{line(self._headings(), "th")}{body}</table>'

    def _headings(self) -> tuple[str, ...]:
        return HEADINGS if any(step.arc for step in self) else (*HEADINGS[:-1], "")

    def _rows(self) -> list[tuple[str, ...]]:
        return [
            (
                str(number),
                " ".join(["…", *stack[-SHOWN:]] if len(stack) > SHOWN else stack),
                " ".join([*buffer[:SHOWN], "…"] if len(buffer) > SHOWN else buffer),
                action,
                " → ".join(arc or ()),
            )
            for number, (stack, buffer, action, arc) in enumerate(self, 1)
        ]


def _width(text: str) -> int:
    return sum(0 if combining(char) else 1 + (east_asian_width(char) in "WF") for char in text)
