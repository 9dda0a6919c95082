"""SVG pictures of words. They take the page's text colour, so they also show on a dark one."""

import re
from collections.abc import Iterable
from xml.sax.saxutils import escape

from . import display

FONT_SIZE = 14
GAP = 14  # between two words

_CHARACTER = 0.62 * FONT_SIZE  # the width of one in a monospaced font
_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


def room(words: str) -> float:
    """Return the width of a text, with the gap beside it."""
    return GAP + _CHARACTER * display.width(words)


def text(words: str, x: float, y: float, style: str = "") -> str:
    """Return the element of a text at (x, y), with any further attributes in `style`."""
    return f'<text x="{x:.1f}" y="{y:.0f}" {style}>{_safe(words)}</text>'


def title(words: str) -> str:
    """Return a tooltip for the element that it is put in."""
    return f"<title>{_safe(words)}</title>"


def line(x1: float, y1: float, x2: float, y2: float, opacity: float = 1) -> str:
    """Return the element of a grey line between two points."""
    return f'<path d="M{x1:.1f} {y1:.0f}L{x2:.1f} {y2:.0f}" stroke="gray" opacity="{opacity:.2g}"/>'


def picture(parts: Iterable[str], width: float, height: float) -> str:
    """Return a whole SVG picture of these elements."""
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height:.0f}" '
        f'viewBox="0 0 {width:.0f} {height:.0f}" font-family="monospace" font-size="{FONT_SIZE}" '
        f'text-anchor="middle" fill="currentColor">{"".join(parts)}</svg>'
    )


def _safe(words: str) -> str:
    return escape(_NOT_XML.sub("\ufffd", words))
