"""Texts with labelled character offsets, in the JSON that annotation tools export.

Prodigy        {"text", "spans": [{"start", "end", "label"}], "answer"}
doccano        {"text", "label": [[start, end, label]]}, or "entities" with "start_offset"
Label Studio   a list of {"data": {"text"}, "annotations": [{"result": [{"value"}]}]}
spaCy          {"text", "ents", "tokens"}, or [text, {"entities": [[start, end, label]]}]
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from ..core.words import GROUP as MULTIWORDS
from ..errors import ClassicError, line_error
from ..io.files import source_name
from ..io.json_values import LIST_OF_RECORDS, has_surrogate, read_values
from .annotation_tools import chosen_fields, is_declined, is_partial

_SPAN_KEYS = ("ents", "entities", "spans", "label", "labels", "ner")
_OTHER_KEYS = ("tokens", "sents", "unknown", "meta", "relations", "predictions")
_TOKEN_TAG_KEYS = ("ner_tags", "tags")
_OFFSET = re.compile(r"\s*(-?\d{1,19})(\.0*)?\s*")

# It is given each record as the file has it, just before what is made of that record is yielded.
OnRecord = Callable[[Any], None] | None


class Stretch(NamedTuple):
    """The characters start:end."""

    start: int
    end: int
    label: str


class OffsetRecord(NamedTuple):
    """A text with its labelled spans, as an annotation tool exported it."""

    text: str
    spans: list[Stretch]
    unknown: list[Stretch]  # what nobody labelled
    tokens: list[Stretch]  # if the tool kept its own


def to_record(value: Any, group: str) -> OffsetRecord | None:
    """Return a JSON value's text and spans, or None if it was rejected or skipped.

    `group` names the span group to read from a Doc's JSON.
    """
    text, fields = _text_and_fields(value)
    if is_declined(fields):
        return None
    items = _span_items(fields, group)
    accepted = [item for item in items if not (isinstance(item, dict) and is_declined(item))]
    unknown = [_stretch(item, text, "?") for item in _listed(fields.get("unknown", []), "unknown")]
    if is_partial(fields):
        unknown = [Stretch(0, len(text), "?")]
    tokens = fields.get("tokens")
    has_offsets = isinstance(tokens, list) and all(isinstance(token, dict) for token in tokens)
    return OffsetRecord(
        text,
        [_stretch(item, text) for item in accepted],
        unknown,
        [_stretch(item, text, "token") for item in tokens or []] if has_offsets else [],
    )


def to_offset(value: Any) -> int | None:
    """Return a whole number that is written as 7, 7.0 or "7", and None for anything else."""
    if type(value) is int and abs(value) < 10**19:  # the usual case, and much the faster
        return value
    match = _OFFSET.fullmatch(str(value)) if isinstance(value, int | float | str) else None
    return int(match[1]) if match else None


def is_quotation(quoted: str, text: str) -> bool:
    """Say whether a span's copy of its text is that text, letter case and whitespace apart.

    Label Studio writes a line break in the copy as a backslash and an n.
    """
    first, second = (each.replace("\\n", " ").casefold().split() for each in (quoted, text))
    return first == second


def read_texts(path: Path, encoding: str, on_record: OnRecord = None) -> Iterator[str]:
    """Yield the text of every record, whatever else it has."""
    for number, value in read_values(path, encoding):
        if on_record:
            on_record(value)
        try:
            yield _text_and_fields(value)[0]
        except ClassicError as error:
            raise line_error(source_name(path), number, str(error)) from None


def _text_and_fields(value: Any) -> tuple[str, dict[str, Any]]:
    if isinstance(value, list) and len(value) == 2 and isinstance(value[1], dict):
        value = value[1] | {"text": value[0]}
    if not isinstance(value, dict):
        raise ClassicError("a record must be a JSON object with a text.")
    fields = _lower_keys(value)
    data = fields.get("data")
    text = fields.get("text", _lower_keys(data).get("text") if isinstance(data, dict) else data)
    if not isinstance(text, str):
        raise ClassicError('the record has no "text".')
    if has_surrogate(text):
        raise ClassicError("the text has half of a surrogate pair, which is no character.")
    return text, fields


def _span_items(fields: dict[str, Any], group: str) -> list[Any]:
    """Tools name the field as they like, so it is whichever holds spans."""
    groups = fields["spans"] if isinstance(fields.get("spans"), dict) else {}
    if group in groups:
        return _listed(groups[group], group)
    if "ents" in fields and "tokens" in fields:  # a Doc, whose span groups are something else
        return _listed(fields["ents"], "ents")
    if MULTIWORDS in groups:
        fields = fields | {"spans": {k: v for k, v in groups.items() if k != MULTIWORDS}}
    fields = chosen_fields(fields)
    found = dict(_span_fields(fields))
    (first, items), *others = found.items() or [("", [])]
    for key, other in others:
        if other != items:
            raise ClassicError(f'both "{first}" and "{key}" hold spans. Keep one of them.')
    empty = next((key for key in _SPAN_KEYS[:3] if fields.get(key) == []), None)
    if items and empty and found.keys().isdisjoint(_SPAN_KEYS):
        raise ClassicError(f'"{empty}" is empty, but "{first}" holds spans. Keep one of them.')
    key = next(filter(fields.get, _TOKEN_TAG_KEYS), "")
    if key and fields.get("tokens") and not found:
        raise ClassicError(f'"{key}" has a tag for each token, not offsets. Save it as columns.')
    return items


def _span_fields(fields: dict[str, Any], depth: int = 0) -> Iterator[tuple[str, list[Any]]]:
    for key, value in fields.items():
        if isinstance(value, str) and key in _SPAN_KEYS and LIST_OF_RECORDS.match(value):
            with suppress(ValueError, RecursionError):  # a spreadsheet's cell
                value = json.loads(value)
        if not value or key in _OTHER_KEYS:
            continue
        if isinstance(value, dict) and "start" not in value:
            yield from _span_fields(_lower_keys(value), 1) if depth == 0 else ()
        elif key in _SPAN_KEYS[:3] or (isinstance(value, list) and _is_span(value[0])):
            yield key, _listed(value, key)


def _is_span(item: Any) -> bool:
    if isinstance(item, dict):
        return any(key.startswith("start") for key in _lower_keys(item))
    return isinstance(item, list) and len(item) >= 3


def _stretch(item: Any, text: str, label: Any = None) -> Stretch:
    start = end = quoted = None
    if isinstance(item, dict):
        fields = _lower_keys(item)
        start, end = (fields.get(key, fields.get(f"{key}_offset")) for key in ("start", "end"))
        label = label or next((fields[k] for k in ("label", "labels", "type") if k in fields), None)
        quoted = fields.get("text")
    elif isinstance(item, list) and len(item) >= (2 if label else 3):
        start, end, label = *item[:2], label or item[2]
    label = label[0] if isinstance(label, list) and len(label) == 1 else label
    start, end = to_offset(start), to_offset(end)
    if start is None or end is None or not (isinstance(label, str) and label.strip()):
        raise ClassicError(f"{_shown(item)} is not a span with a start, an end and one label.")
    if has_surrogate(label):
        raise ClassicError("a label has half of a surrogate pair, which is no character.")
    if not 0 <= start < end <= len(text):
        raise ClassicError(
            f"{_shown(item)} is empty or lies outside the text's {len(text)} characters."
        )
    if isinstance(quoted, str) and not is_quotation(quoted, text[start:end]):
        raise ClassicError(
            f"the offsets of {_shown(item)} point at {text[start:end]!r}. They must count "
            "characters, not bytes or UTF-16 units, in the text as it stands here."
        )
    return Stretch(start, end, label.strip())


def _shown(item: Any) -> str:
    return json.dumps(item, ensure_ascii=False)[:100]


def _listed(value: Any, key: str) -> list[Any]:
    if not isinstance(value, list):
        raise ClassicError(f'"{key}" must be a list.')
    return value


def _lower_keys(fields: dict[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in fields.items()}
