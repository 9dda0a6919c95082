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
_SURROGATE = re.compile("[\ud800-\udfff]")


class SpelledNumber(float):
    """A real number that keeps its spelling, since as labels 401.1 and 401.10 are two."""

    spelling: str


def _real_number(text: str) -> float:
    if repr(number := float(text)) == text:
        return number
    spelled = SpelledNumber(number)
    spelled.spelling = text
    return spelled


# A whole number that is too long for `int` to read is a real one, as 1e999 is.
_DECODER = json.JSONDecoder(
    parse_float=_real_number, parse_int=lambda text: int(text) if len(text) < 300 else float(text)
)


def read_values(path: Path, encoding: str) -> Iterator[tuple[int, Any]]:
    """Yield each JSON value of a file with the number of its line."""
    name, lines = source_name(path), whole_lines(path, encoding, limit=MAX_LINE)
    number = 0
    try:
        for number, line in enumerate(lines, 1):
            if LIST_OF_RECORDS.match(line):
                yield from _items("".join(chain([line], lines)), number)
            elif line.strip() == "{":  # one value, laid out on many lines
                yield number, _DECODER.decode("".join(chain([line], lines)))
            elif line.strip():
                yield number, _DECODER.decode(line.rstrip())
    except json.JSONDecodeError as error:
        cause = (
            f"this is not JSON: {error.msg.removesuffix(' at').lower()} at column {error.colno}."
        )
        raise line_error(name, number + error.lineno - 1, cause) from None
    except RecursionError:
        raise line_error(name, number, "this JSON is nested too deeply.") from None


def has_surrogate(value: Any) -> bool:
    """Say whether a JSON value has half of a surrogate pair, which cannot be stored."""
    waiting = [value]
    while waiting:
        if isinstance(item := waiting.pop(), str):
            if not item.isascii() and _SURROGATE.search(item):
                return True
        elif isinstance(item, list | dict):
            waiting += [*item, *item.values()] if isinstance(item, dict) else item
    return False


def _items(text: str, line: int) -> Iterator[tuple[int, Any]]:
    at, counted = text.index("[") + 1, 0
    while not text.startswith("]", at := _BETWEEN.match(text, at).end()):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, at), at
        value, at = _DECODER.raw_decode(text, at)
        yield line, value
    if text[at + 1 :].strip():
        raise json.JSONDecodeError("Extra data", text, at + 1)
