"""XML files, an element at a time."""

from collections.abc import Iterator
from itertools import dropwhile
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from ..errors import line_error
from ..io.files import read_lines, source_name

PIECE = 1_000_000  # characters. The parser reads an unfinished tag or comment again at each
MAX_PIECES = 10  # in which no element ends


def read_elements(path: Path, tag: str, encoding: str = "utf-8") -> Iterator[Element]:
    """Yield the elements with this tag, each valid only until the next is asked for."""
    parser: XMLPullParser = XMLPullParser(["end"])
    idle, since = 0, 1
    try:
        for line, piece in _pieces(path, encoding):
            parser.feed(piece)
            idle, since = idle + 1, since if idle else line
            for *_, element in parser.read_events():
                idle = 0
                if isinstance(element, Element) and element.tag == tag:
                    yield element
                    element.clear()
            if idle > MAX_PIECES:
                cause = f"no element ends in the next {MAX_PIECES * PIECE:,} characters."
                raise line_error(source_name(path), since, cause)
        parser.close()
    except ParseError as error:
        cause = f"this is not well-formed XML: {str(error).partition(':')[0]}."
        raise line_error(source_name(path), error.position[0], cause) from None


def _pieces(path: Path, encoding: str) -> Iterator[tuple[int, str]]:
    """Each with its first line. Space before the first tag is dropped."""
    lines = dropwhile(str.isspace, read_lines(path, encoding, limit=PIECE))
    parts = [next(lines, "").lstrip()]
    number, size = 1, len(parts[0])
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) >= PIECE:
            yield number, (piece := "".join(parts))
            parts, number, size = [], number + piece.count("\n"), 0
    yield number, "".join(parts)
