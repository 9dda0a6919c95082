"""The fields that a text came with, as a JSON record or a table's row, put back beside its Doc."""

import json
import re
import unicodedata
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any, TypeVar

from spacy.tokens import Doc

from ..classification import get_columns, set_columns
from ..errors import ClassicError
from ..spans import Layer
from .conllu import Sentence
from .offset_records import OnRecord, to_record

Fields = dict[str, Any]
T = TypeVar("T")

REPLACED = "replaced"


def with_fields(read: Callable[[OnRecord], Iterable[T]]) -> Iterator[tuple[T, Fields]]:
    """Pair all that a reader yields with the fields of its record. Other formats have none."""
    latest: deque[Any] = deque(maxlen=1)
    for item in read(latest.append):
        record = latest.pop() if latest else {}
        yield item, {"text": record[0]} | record[1] if isinstance(record, list) else record


def in_json(annotation: Fields, fields: Fields) -> Fields:
    """Join the fields with a Doc's JSON or its offsets.

    A field that would be taken for a part of that annotation moves to the list REPLACED.
    """
    clashes = [
        name
        for name, value in fields.items()
        if (value != annotation[name] if name in annotation else name in _reserved(annotation))
    ]
    kept = {name: value for name, value in fields.items() if name not in clashes}
    clashes += _rivals(annotation, kept)
    record = {name: value for name, value in fields.items() if name not in clashes}
    if clashes:
        earlier = record.get(REPLACED, [])
        earlier = earlier if isinstance(earlier, list) else [{REPLACED: earlier}]
        record[REPLACED] = [*earlier, {name: fields[name] for name in clashes}]
    return record | annotation


def in_conllu(sentences: list[Sentence], doc: Doc, fields: Fields) -> list[Sentence]:
    """Give the first of a Doc's sentences a comment for each field."""
    if not (sentences and fields):
        return sentences
    comments = [
        f"# meta::{_on_one_line(name)} = {_on_one_line(value)}"
        for name, value in _beside_text(doc, fields).items()
    ]
    first, *others = sentences
    return [replace(first, comments=[*first.comments, *comments]), *others]


def in_docbin(doc: Doc, fields: Fields) -> Doc:
    """Store the fields as the Doc's columns, within the limits of msgpack."""
    if columns := get_columns(doc) or _beside_text(doc, fields):
        text = json.dumps(columns, ensure_ascii=False).encode(errors="replace")
        set_columns(doc, json.loads(text, parse_int=lambda n: int(n) if abs(int(n)) < 2**63 else n))
    return doc


def _reserved(annotation: Fields) -> tuple[str, ...]:
    """Return the names that readers take for a part of this annotation, even if it lacks them."""
    if "tokens" not in annotation:
        return ("unknown",)
    return ("unknown", "ents", "sents", "spans", "_", "underscore_span", "underscore_token")


def _rivals(annotation: Fields, fields: Fields) -> list[str]:
    """Name the fields beside which the annotation's spans would be read otherwise, or not at all.

    Tools keep spans under any name, so the reader is asked. A verdict on the text itself stays.
    """
    names = [name for name in fields if name not in annotation and name.lower() != "answer"]
    if not names:
        return []
    record = annotation | {"tokens": []} if "tokens" in annotation else dict(annotation)
    expected = _spans(record)
    if _spans(record | {name: fields[name] for name in names}) == expected:
        return []
    rivals = []
    for name in sorted(names, key=lambda name: isinstance(fields[name], list | dict)):
        if _spans(record | {name: fields[name]}) == expected:
            record[name] = fields[name]
        else:
            rivals.append(name)
    return rivals


def _spans(record: Fields) -> tuple[list, list] | None:
    try:
        read = to_record(record, Layer.entities)
    except ClassicError:
        return None
    return (read.spans, read.unknown) if read else None


def _beside_text(doc: Doc, fields: Fields) -> Fields:
    text = doc.text if "text" in fields else None
    return {name: value for name, value in fields.items() if (name, value) != ("text", text)}


def _on_one_line(value: Any) -> str:
    """Plain text stays as it is, and all else is JSON. CoNLL-U must be in NFC."""
    is_plain = isinstance(value, str) and re.fullmatch(r"\S+( \S+)*", value)
    text = value if is_plain else json.dumps(value, ensure_ascii=False)
    is_safe = text.isprintable() and unicodedata.is_normalized("NFC", text)
    return text if is_safe else json.dumps(value)
