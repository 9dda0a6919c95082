"""JSON files with a value on each line, or one list of them."""

import json
import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

from ..errors import line_error
from .files import source_name, whole_lines

SUFFIXES = (".jsonl", ".json", ".ndjson")
MAX_LINE = 500_000_000  # characters; a whole export may be one line

LIST_OF_RECORDS = re.compile(r"\s*\[\s*(\{|\[|\]|$)")
_BETWEEN = re.compile(r"[\s,]*")


def read_values(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Yield each value with its line."""
    name, lines = source_name(path), whole_lines(path, encoding, limit=MAX_LINE)
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if LIST_OF_RECORDS.match(line):
                yield from _items("".join(chain([line], lines)), number)
            elif line.strip():
                yield number, json.loads(line.rstrip())
    except json.JSONDecodeError as error:
        cause = (
            f"this is not JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}."
        )
        raise line_error(name, number + error.lineno - 1, cause) from None
    except RecursionError:
        raise line_error(name, number, "this JSON is nested too deeply.") from None


def _items(text: str, line: int) -> Iterator[tuple[int, Any]]:
    decoder, at, counted = json.JSONDecoder(), text.index("[") + 1, 0
    while not text.startswith("]", at := _BETWEEN.match(text, at).end()):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        value, at = decoder.raw_decode(text, at)
        yield line, value
    if text[at + 1 :].strip():
        raise json.JSONDecodeError("Extra data", text, at + 1)
