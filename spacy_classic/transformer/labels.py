"""Writing what a published classifier says on a Doc."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from spacy.attrs import ENT_ID, ENT_IOB, ENT_KB_ID, ENT_TYPE, SENT_START
from spacy.tokens import Doc

INSIDE, OUTSIDE, BEGIN = 1, 2, 3  # as spaCy's ENT_IOB has them
COLUMNS = [ENT_IOB, ENT_TYPE, ENT_KB_ID, ENT_ID]
NO_PIECE, SAME_PIECE = -1, -2  # a token has no piece, or begins in that of the token before it
UNTYPED = "ENTITY"


def entity_types(labels: Sequence[str]) -> list[str]:
    """Return the type in each of some labels such as "B-PER", and "" for "O"."""
    return [_split(label)[1] for label in labels]


def _split(label: str) -> tuple[str, str]:
    if label in ("O", ""):
        return "O", ""
    if label in ("B", "I") or (label[1:2] in ("-", "_") and label[0] in "BIESLU"):
        return label[0], label[2:] or UNTYPED
    return "I", label


def write_entities(doc: Doc, labels: Sequence[str], best: ndarray, overwrite: bool) -> None:
    """Write entities from the number of each token's label, or else NO_PIECE or SAME_PIECE.

    An entity goes on over a token with no piece, but not into the next paragraph or sentence. One
    that overlaps an entity that is there, or a blocked token, is left out unless it overwrites.
    """
    marks, found, is_open = [_split(label) for label in labels], list[list](), False
    is_start = (doc.to_array(SENT_START) == 1).tolist()
    for i, number in enumerate(best.tolist()):
        is_open &= not is_start[i]
        if number == NO_PIECE:
            is_open &= doc[i].text.count("\n") < 2
        elif number == SAME_PIECE:
            if found and found[-1][1] == i:
                found[-1][1] += 1
        else:
            place, kind = marks[number]
            if is_open and place in "IEL" and found[-1][2] == kind:
                found[-1][1] = i + 1
            elif kind:
                found.append([i, i + 1, kind])
            is_open = place in "BI"
    table = doc.to_array(COLUMNS)
    table[(table[:, 0] == 0) | overwrite] = OUTSIDE, 0, 0, 0
    for start, end, kind in found:
        if (table[start:end, 0] == OUTSIDE).all():
            table[start:end, :2] = np.array([INSIDE, doc.vocab.strings.add(kind)], np.uint64)
            table[start, 0] = BEGIN
    doc.from_array(COLUMNS, table)


def write_tags(doc: Doc, labels: Sequence[str], best: ndarray, overwrite: bool) -> None:
    """Write each token's label as its tag, for a classifier that has no "O"."""
    last = NO_PIECE
    for token, number in zip(doc, best.tolist(), strict=True):
        last = last if number == SAME_PIECE else number
        if last >= 0 and (overwrite or not token.tag):
            token.tag_ = labels[last]
