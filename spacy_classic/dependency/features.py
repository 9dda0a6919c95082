"""Feature templates over a parser's state.

A place is s0, s1... down the stack or b0, b1... along the buffer, and then any steps: "s0.l.next"
is the word after the leftmost child of the top of the stack. The order of the names below is
that of the kernel's constants.
"""

from collections.abc import Iterable, Sequence

import numpy as np

from ..core.templates import (
    Attributes,
    Template,
    attribute_names,
    compile_templates,
    parse_templates,
)

BASES = ("s", "b")
STEPS = (
    "l",  # the leftmost child
    "l2",  # the one after it
    "r",  # the rightmost child
    "r2",  # the one before it
    "start",  # the first word of the subtree
    "prev",  # the word before, in the sentence
    "next",  # the word after
)
STATE_ATTRIBUTES = (
    "relation",  # to the word's head
    "n_left",  # how many children it has on each side
    "n_right",
    "left_relations",  # the set of their relations, with all past the 31 commonest as one
    "right_relations",
    "distance",  # from a word on the stack to the next word that has no head yet
)


def parse_state_templates(texts: Iterable[str]) -> list[Template]:
    places = rf"[sb]\d(?:\.(?:{'|'.join(STEPS)}))*"
    return parse_templates(texts, places=places, other_attributes=STATE_ATTRIBUTES)


class StateFeatures:
    """Templates as the kernel takes them."""

    def __init__(self, templates: Sequence[Template], lang: str) -> None:
        names = [name for name in attribute_names(templates) if name not in STATE_ATTRIBUTES]
        self.attributes = Attributes(names, lang)
        rows: dict[tuple[int, int], int] = {}

        def locate(place: str) -> int:
            source, _, step = place.rpartition(".")
            if source:
                row = (len(BASES) + STEPS.index(step), locate(source))
            else:
                row = (BASES.index(place[0]), int(place[1:]))
            return rows.setdefault(row, len(rows))

        columns = [*STATE_ATTRIBUTES, *self.attributes.names]
        self.compiled = compile_templates(templates, columns, locate)
        self.places = np.array(list(rows), np.int32).reshape(-1, 2)
