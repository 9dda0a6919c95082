"""Finding quotations by their marks.

Each paragraph is read by itself, so a mark without its partner spoils no other. A quotation that is
still open at a paragraph's end goes on if the next opens with the same mark, as in English, or
closes it without opening it, as in French and German.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from . import english

# Each opening mark, and those that close it
PAIRS = {
    "“": '”"',
    '"': '"”',
    "„": '“”"',
    "”": "”",
    "«": "»",
    "»": "«»",
    "‹": "›",
    "›": "‹",
    "「": "」",
    "『": "』",
    "``": "''",
    "‘": "’'",
    "‚": "‘’",
    "'": "'’",
    "`": "'",
}
SINGLE = "‘‚'`’"
_DASH = re.compile(r"\s*[—―]\s*")
_MARK = re.compile("``|''|[“”\"„«»‹›「」『』‘‚'`’]")
_ANY = re.compile("[“”\"„«»‹›「『‘‚`]|(?<!\\w)'|^\\s*[—―]", re.MULTILINE)
_BLANK_LINE = re.compile(r"\S[^\S\n]*\n\s*\n\s*\S|\u2029")
_PARAGRAPH_BREAK = re.compile(r"\s*(?:\n[^\S\n]*\n|\u2029)\s*")
_LINE_BREAK = re.compile(r"(?<=[.!?:…—”\"’'»«」])[^\S\n]*\n\s*")
_ELISION = re.compile(rf"\d0s|(?:{'|'.join(english.ELIDED.split())})\b", re.IGNORECASE)
_TAG = re.compile(
    r"(?<=[,!?…])\s+(?:[—―]\s*)?(?=(?:\w+\.? ){0,3}?(?:said|asked|cried|replied|answered)\b)"
)
_ENDINGS = ",.!?;:—–…-"

Extent = tuple[int, int]


class Paragraph(NamedTuple):
    """The characters start:end, with their quotations. A quotation includes its marks."""

    start: int
    end: int
    quotations: list[Extent]


def may_quote(text: str) -> bool:
    """Say whether a text has anything that could open a quotation."""
    return bool(_ANY.search(text))


def find_paragraphs(text: str) -> list[Paragraph]:
    """Return a text's paragraphs. Those that one quotation runs through count as one.

    In a text without blank lines, a line that ends a sentence ends a paragraph.
    """
    breaks = (_PARAGRAPH_BREAK if _BLANK_LINE.search(text) else _LINE_BREAK).finditer(text)
    edges = [len(text) - len(text.lstrip()), *(at for gap in breaks for at in gap.span())]
    found: list[Paragraph] = []
    unclosed = ""
    for start, end in zip(edges[::2], [*edges[1::2], len(text.rstrip())], strict=True):
        goes_on = bool(unclosed) and _continues(text[start:end], unclosed)
        quotations, unclosed = _quotations(text, start, end, unclosed if goes_on else "")
        if goes_on and quotations:
            *earlier, (opening, _) = (last := found.pop()).quotations
            start, quotations = last.start, [*earlier, (opening, quotations[0][1]), *quotations[1:]]
        if start < end:
            found.append(Paragraph(start, end, quotations))
    return found


def _continues(paragraph: str, opener: str) -> bool:
    """A paragraph whose first quotation has a speech tag after it starts afresh."""
    if not paragraph.startswith(opener):
        first = next((m[0] for m in _MARK.finditer(paragraph) if m[0] not in SINGLE), opener)
        return first != opener and first == PAIRS[opener][0]
    closer = next((m for m in _MARK.finditer(paragraph, 1) if m[0] in PAIRS[opener]), None)
    return not (closer and paragraph[closer.start() - 1] == ",")


def _quotations(text: str, start: int, end: int, opener: str) -> tuple[list[Extent], str]:
    """Return the outermost ones, and the mark of any left open. `opener` is open already."""
    marks, found, opened = list(_MARK.finditer(text, start, end)), list[Extent](), start
    if not opener and (dash := _DASH.match(text, start, end)) and dash.end() < end:
        return list(_after_dash(text, start, end)), ""
    for i, mark in enumerate(marks):
        before = text[mark.start() - 1] if mark.start() > start else " "
        after = text[mark.end()] if mark.end() < end else " "
        if opener and mark.start() == start:
            continue
        if (
            opener
            and mark[0] in PAIRS[opener]
            and _closes(mark[0], before, after, marks[i + 1 : i + 9])
        ):
            found.append((opened, mark.end()))
            opener = ""
        elif _opens(mark, before, after, end) and (not opener or mark[0] == opener):
            if opener and opener not in SINGLE:  # its closing mark is missing
                found.append((opened, opened + len(text[opened : mark.start()].rstrip())))
            opener, opened = mark[0], mark.start()
    if opener and (opener not in SINGLE or opened == start):
        return [*found, (opened, end)], opener
    return found, ""


def _opens(mark: re.Match, before: str, after: str, end: int) -> bool:
    if mark[0] not in PAIRS or mark.end() == end:
        return False
    if mark[0] in "「『«„":
        return True
    is_after_gap = before.isspace() or before in "([—–:-/"
    if mark[0] in SINGLE:
        return (
            is_after_gap
            and (mark[0] != "'" or not after.isspace())
            and not _ELISION.match(mark.string, mark.end())
        )
    if mark[0] in "”»›":
        return is_after_gap and not after.isspace()
    return mark[0] != '"' or is_after_gap or (before in _ENDINGS and after.isalpha())


def _closes(mark: str, before: str, after: str, later: list[re.Match]) -> bool:
    """After a letter, a single mark is an apostrophe if a likelier closing mark is to come."""
    if mark not in SINGLE:
        return not (mark == '"' and before.isspace() and after.isalnum())
    if after.isalnum():
        return False
    for other in later if before in "sn" else ():
        if other[0] in "‘`" or other.string[other.start() - 1].isspace():
            break
        if other[0] in SINGLE and other.string[other.start() - 1] in _ENDINGS:
            return False
    return True


def _after_dash(text: str, start: int, end: int) -> Iterator[Extent]:
    """Speech that opens with a dash runs to its tag, and again from the end of that."""
    if not (tag := _TAG.search(text, start, end)):
        yield start, end
        return
    yield start, tag.start()
    if rest := re.compile(r"(?<!\b[DM]r)(?<!Mrs)[.,]\s+(?=\S)").search(text, tag.end(), end):
        yield rest.end(), end
