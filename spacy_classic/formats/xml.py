"""XML files, an element at a time."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from ..core.files import read_lines, source_name
from ..errors import line_error

PIECE = 1_000_000  # characters


def read_elements(path: Path, tag: str, encoding: str = "utf-8") -> Iterator[Element]:
    """Each is valid only until the next is asked for."""
    parser: XMLPullParser = XMLPullParser(["end"])
    has_begun = False
    try:
        for line in read_lines(path, encoding, limit=PIECE):
            parser.feed(line if has_begun else line.lstrip())
            has_begun = has_begun or not line.isspace()
            for *_, element in parser.read_events():
                if isinstance(element, Element) and element.tag == tag:
                    yield element
                    element.clear()
        parser.close()
    except ParseError as error:
        cause = f"this is not well-formed XML: {str(error).partition(':')[0]}."
        raise line_error(source_name(path), error.position[0], cause) from None
