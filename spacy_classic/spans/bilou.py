"""Segments as one label for each word, in the BILOU scheme (Ratinov and Roth 2009).

A word is Outside, or it is the Beginning, Inside or Last of a longer segment, or a Unit by itself.
Label 0 is O, and type k has B, I, L and U at 4k + 1 to 4k + 4. The transitions that would leave a
segment open, or continue one that is not open, are forbidden, so every path is well formed.
"""

from collections.abc import Sequence
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io.schema import Rule
from ..sequence.lattice import Constraints

UNKNOWN, INSIDE, OUTSIDE, BEGIN = range(4)  # as spaCy numbers them
B, I, L, U = range(4)  # noqa: E741
OPEN = -2  # the type of a word that may have any label
MAX_TYPES = 200  # the lattice takes time in proportion to the square


class Marks(NamedTuple):
    """For each token or word, one of the four marks above, and its type's string id or 0."""

    iob: ndarray
    types: ndarray


class SegmentState(TypedDict):
    """What every model of segments saves: their types, of which there is at least one."""

    types: Annotated[
        list[str], Rule(lambda state: state["types"] and all(state["types"]), "lacks a name")
    ]


class Bilou:
    """The labels for some types of segment, and the transitions between them that are forbidden."""

    def __init__(self, types: Sequence[str]) -> None:
        if len(types) > MAX_TYPES:
            raise ClassicError(f"There are {len(types):,} types of span; the limit is {MAX_TYPES}.")
        self.types = list(types)
        self.labels = ["O", *(f"{place}-{type}" for type in types for place in "BILU")]
        n = len(self.labels)
        self.type_of = np.arange(-1, n - 1) // 4  # -1 for O
        place = np.where(self.type_of < 0, -1, np.arange(-1, n - 1) % 4)
        self.begins, self.ends = np.isin(place, (B, U)), np.isin(place, (L, U))
        # What is open after each label or the start, and what each label or the end continues.
        open_after = np.append(np.where(self.ends, -1, self.type_of), [-1])
        continues = np.append(np.where(self.begins, -1, self.type_of), [-1])
        self.forbidden = open_after[:, None] != continues
        # A row of constraints for each label with each choice of open edges, and last one for any.
        rows = [
            (self.type_of[:, None] == self.type_of)
            & ((self.begins[:, None] == self.begins) | open_start)
            & ((self.ends[:, None] == self.ends) | open_end)
            for open_end in (False, True)
            for open_start in (False, True)
        ]
        self._allowed = np.vstack([*rows, np.ones(n, bool)])
        self.type_of_row = np.append(np.tile(self.type_of, 4), [OPEN])

    @property
    def parts(self) -> list[tuple[str, ...]]:
        """What labels share: a type's labels learn together, and so do all that begin a segment."""
        return [(label, label[2:], label[0]) for label in self.labels]

    def constraints(
        self, marks: Marks, type_ids: ndarray, *, outside: bool, edges: ndarray | int = 0
    ) -> Constraints:
        """Return the one label of each marked word. Without `outside`, an O is left open.

        A segment whose type is not among `type_ids` is O, so that no other overlaps it. `edges` is
        1 where a word's segment may begin before it, plus 2 where it may end after it.
        """
        iob, types = marks
        order = np.argsort(type_ids)
        found = order[type_ids.searchsorted(types, sorter=order) % len(order)]
        goes_on = np.append(iob[1:] == INSIDE, False)[: len(iob)]
        place = np.where(iob == BEGIN, np.where(goes_on, B, U), np.where(goes_on, I, L))
        labels = np.where(type_ids[found] == types, 4 * found + 1 + place, 0)
        is_open = (iob == UNKNOWN) | ((iob == OUTSIDE) & (not outside))
        rows = np.where(is_open, len(self._allowed) - 1, labels + len(self.labels) * edges)
        return Constraints(rows, self._allowed)

    def segments(self, labels: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """Return the first word, the last word and the type's number of each segment on a path."""
        firsts = self.begins[labels].nonzero()[0]
        return firsts, self.ends[labels].nonzero()[0], self.type_of[labels[firsts]]
