"""The steps of one parse, as a table for a terminal or a notebook."""

from typing import NamedTuple

from ..io import display

SHOWN = 5  # words of the stack, and of the buffer
HEADINGS = ("Step", "Stack", "Buffer", "Action", "Arc")
# The stack is set to the right, so that its top meets the front of the buffer.
RIGHT = (True, True, False, False, False)


class Step(NamedTuple):
    """The stack and the buffer before an action, and the arc that it makes: head, then child."""

    stack: list[str]
    buffer: list[str]
    action: str
    arc: tuple[str, str] | None


class Trace(list[Step]):
    """The steps of a parse, which print as a table."""

    def __repr__(self) -> str:
        rows = display.padded([self._headings(), *self._rows()], RIGHT)
        return "\n".join("{}  {} | {}  {}  {}".format(*row).rstrip() for row in rows)

    def _repr_html_(self) -> str:
        def cells(row: tuple[str, ...], tag: str) -> list[str]:
            texts = zip(map(display.html_text, row), RIGHT, strict=True)
            return [display.html_cell(text, tag=tag, right=right) for text, right in texts]

        body = (cells(row, "td") for row in self._rows())
        return display.html_table([cells(self._headings(), "th"), *body])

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
