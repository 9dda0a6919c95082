"""Writing what a published classifier says on a Doc."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from spacy.attrs import ENT_IOB, ENT_TYPE, SENT_START
from spacy.tokens import Doc

INSIDE, OUTSIDE, BEGIN = 1, 2, 3  # as spaCy's ENT_IOB has them


def entity_types(labels: Sequence[str]) -> list[str]:
    """Return the type in each of some labels such as "B-PER", and "" for "O"."""
    return [_split(label)[1] for label in labels]


def _split(label: str) -> tuple[str, str]:
    if label == "O":
        return "O", ""
    return (
        (label[0], label[2:]) if label[1:2] in ("-", "_") and label[0] in "BIESLU" else ("I", label)
    )


def write_entities(doc: Doc, labels: Sequence[str], best: ndarray, overwrite: bool) -> None:
    """Write entities from the number of each token's label, which is -1 if it has no piece.

    An entity goes on over such a token, but not into the next paragraph or sentence. One that
    overlaps an entity that is there is left out, unless it overwrites.
    """
    marks, found, is_open = [_split(label) for label in labels], list[list](), False
    is_start = (doc.to_array(SENT_START) == 1).tolist()
    for i, number in enumerate(best.tolist()):
        is_open &= not is_start[i]
        if number < 0:
            is_open &= doc[i].text.count("\n") < 2
            continue
        place, kind = marks[number]
        if is_open and place in "IEL" and found[-1][2] == kind:
            found[-1][1] = i + 1
        elif kind:
            found.append([i, i + 1, kind])
        is_open = place in "BI"
    table = doc.to_array([ENT_IOB, ENT_TYPE])
    table[(table[:, 1] == 0) | overwrite] = OUTSIDE, 0
    for start, end, kind in found:
        if not table[start:end, 1].any():
            table[start:end] = np.array([INSIDE, doc.vocab.strings.add(kind)], np.uint64)
            table[start, 0] = BEGIN
    doc.from_array([ENT_IOB, ENT_TYPE], table)


def write_tags(doc: Doc, labels: Sequence[str], best: ndarray, overwrite: bool) -> None:
    """Write each token's label as its tag, for a classifier that has no "O"."""
    for token, number in zip(doc, best.tolist(), strict=True):
        if number >= 0 and (overwrite or not token.tag):
            token.tag_ = labels[number]
