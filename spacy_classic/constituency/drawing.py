"""A tree as an SVG picture."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from ..io.svg import FONT_SIZE, line, picture, room, text
from .steps import CLOSE, Open, Step, with_depths

LEVEL = 42


@dataclass
class _Box:
    """A node's room on the page. Its text is at `x`, and both are measured from its parent's."""

    text: str
    depth: int
    is_word: bool
    parent: "_Box | None"
    children: list["_Box"] = field(default_factory=list)
    left: float = 0
    width: float = 0
    x: float = 0


def svg(steps: Iterable[Step]) -> str:
    """Return the SVG picture of a tree."""
    boxes = _lay_out(steps)
    width, height = boxes[0].width, LEVEL * max(box.depth for box in boxes) + 2 * FONT_SIZE
    parts = []
    for box in boxes:
        y = FONT_SIZE + 4 + LEVEL * box.depth
        if box.parent:
            parts.append(line(box.parent.x, y - LEVEL + 5, box.x, y - FONT_SIZE))
        style = 'font-style="italic"' if box.is_word else 'font-weight="bold"'
        parts.append(text(box.text, box.x, y, style))
    return picture(parts, width, height)


def _lay_out(steps: Iterable[Step]) -> list[_Box]:
    """Give each node room for its text and its children, and centre the text over theirs."""
    boxes: list[_Box] = []
    around: list[_Box] = []
    for step, depth in with_depths(steps):
        if step is not CLOSE:
            label = step.label if isinstance(step, Open) else str(step)
            box = _Box(
                label, depth, not isinstance(step, Open), around[depth - 1] if depth else None
            )
            if box.parent:
                box.parent.children.append(box)
            around[depth:] = [box]
            boxes.append(box)
    for box in reversed(boxes):
        text_width = room(box.text)
        inner = sum(child.width for child in box.children)
        box.width = max(text_width, inner)
        left = (box.width - inner) / 2
        for child in box.children:
            child.left, left = left, left + child.width
        ends = [child.left + child.x for child in box.children[:1] + box.children[-1:]]
        box.x = min(max(sum(ends) / 2, text_width / 2), box.width - text_width / 2)
    for box in boxes:
        box.left += box.parent.left if box.parent else 0
        box.x += box.left
    return boxes
