"""A tree as an SVG picture. It takes the page's text colour, so it also shows on a dark one."""

import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from .steps import CLOSE, Open, Step, with_depths

FONT_SIZE = 14
CHARACTER = 0.62 * FONT_SIZE  # the width of one in a monospaced font
GAP = 14
LEVEL = 42

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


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
    boxes = _lay_out(steps)
    width, height = boxes[0].width, LEVEL * max(box.depth for box in boxes) + 2 * FONT_SIZE
    lines, texts = [], []
    for box in boxes:
        y = FONT_SIZE + 4 + LEVEL * box.depth
        if box.parent:
            start, end = f"{box.parent.x:.1f} {y - LEVEL + 5}", f"{box.x:.1f} {y - FONT_SIZE}"
            lines.append(f"M{start}L{end}")
        style = 'font-style="italic"' if box.is_word else 'font-weight="bold"'
        text = escape(_NOT_XML.sub("\ufffd", box.text))
        texts.append(f'<text x="{box.x:.1f}" y="{y}" {style}>{text}</text>')
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" font-size="{FONT_SIZE}" '
        'text-anchor="middle" fill="currentColor">'
        f'<path d="{"".join(lines)}" fill="none" stroke="gray"/>{"".join(texts)}</svg>'
    )


def _lay_out(steps: Iterable[Step]) -> list[_Box]:
    """Give each node room for its text and its children, and centre the text over theirs."""
    boxes: list[_Box] = []
    around: list[_Box] = []
    for step, depth in with_depths(steps):
        if step is not CLOSE:
            text = step.label if isinstance(step, Open) else str(step)
            box = _Box(
                text, depth, not isinstance(step, Open), around[depth - 1] if depth else None
            )
            if box.parent:
                box.parent.children.append(box)
            around[depth:] = [box]
            boxes.append(box)
    for box in reversed(boxes):
        own = GAP + CHARACTER * sum(1 + (unicodedata.east_asian_width(c) in "WF") for c in box.text)
        inner = sum(child.width for child in box.children)
        box.width = max(own, inner)
        left = (box.width - inner) / 2
        for child in box.children:
            child.left, left = left, left + child.width
        ends = [child.left + child.x for child in box.children[:1] + box.children[-1:]]
        box.x = min(max(sum(ends) / 2, own / 2), box.width - own / 2)
    for box in boxes:
        box.left += box.parent.left if box.parent else 0
        box.x += box.left
    return boxes
