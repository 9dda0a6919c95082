"""Span tags as column files spell them: IOB1, IOB2, and BILUO with its other names."""

import re
from collections.abc import Iterable, Sequence
from enum import StrEnum
from functools import lru_cache

from ..spans import Segment

UNLABELLED = ("_", "-", "?")
UNTYPED = "CHUNK"  # the label of a bare B or I

_TAG = re.compile(r"([BILUESM])(?:[-_](\S.*))?", re.IGNORECASE)
_SECOND_TAG = re.compile(r"[\s,;|]([BILU]-|O$)")
_SYNONYMS = {"E": "L", "S": "U", "M": "I"}


class Encoding(StrEnum):
    """The ways in which span tags are written."""

    iob1 = "iob1"
    iob2 = "iob2"
    biluo = "biluo"


@lru_cache(2000)
def split_tag(tag: str) -> tuple[str, str] | None:
    """Return a span tag's prefix (B, I, L, U, O, or ? for unlabelled) and type, or None."""
    if tag in UNLABELLED:
        return "?", ""
    if tag in ("O", "o"):
        return "O", ""
    if not (match := _TAG.fullmatch(tag)) or _SECOND_TAG.search(tag):
        return None
    prefix, type = match[1].upper(), match[2] or UNTYPED
    type = type.upper() if match[1].islower() else type
    return ("O", "") if type == "O" else (_SYNONYMS.get(prefix, prefix), type)


def decode(tags: Sequence[tuple[str, str]]) -> tuple[list[Segment], list[int]]:
    """Return a sentence's segments, as conlleval reads any encoding, and its unlabelled words."""
    segments: list[Segment] = []
    unknown, open_type = [], ""
    for i, (prefix, type) in enumerate(tags):
        if prefix == "?":
            unknown.append(i)
            if open_type:
                segments[-1] = segments[-1]._replace(open_end=True)
        elif prefix in "IL" and type == open_type:
            segments[-1] = segments[-1]._replace(end=i + 1)
        elif prefix != "O":
            open_start = prefix in "IL" and unknown[-1:] == [i - 1]
            segments.append(Segment(i, i + 1, type, open_start))
        open_type = type if prefix in "BI" else ""
    return segments, unknown


def encode(
    n_words: int, segments: Sequence[Segment], unknown: Iterable[int], encoding: Encoding
) -> list[str]:
    """Return each word's tag, given the segments and the words that are unlabelled."""
    tags = ["O"] * n_words
    for i in unknown:
        tags[i] = UNLABELLED[0]
    for start, end, label, open_start, open_end in segments:
        prefixes = ["I" if open_start else "B", *"I" * (end - start - 1)]
        before = tags[start - 1] if start else "O"
        if encoding == Encoding.biluo and not open_end:
            prefixes[-1] = "U" if prefixes[-1] == "B" else "L"
        elif encoding == Encoding.iob1 and before != UNLABELLED[0] and before[2:] != label:
            prefixes[0] = "I"
        tags[start:end] = [f"{prefix}-{label}" for prefix in prefixes]
    return tags
