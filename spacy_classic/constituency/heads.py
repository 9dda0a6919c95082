"""Finding the head child of a phrase.

A label's rule is a list of searches, between semicolons. "left A B|C" looks from the left for an
A, and failing that for a B or a C. If all fail, the head is the first child from the last
search's side that is not punctuation. A label without a rule has the rule "left".
"""

from collections.abc import Mapping, Sequence

from ..errors import ClassicError
from .head_rules import PENN


class HeadFinder:
    """A function that finds a phrase's head child by head rules, by default Penn's."""

    def __init__(self, rules: Mapping[str, str] | None = None) -> None:
        rules = PENN if rules is None else rules
        self._searches = {label: _parse(label, rule) for label, rule in rules.items()}

    def __call__(self, label: str, children: Sequence[str]) -> int:
        """The index of the head among children with these labels."""
        order = forwards = range(len(children))
        for from_left, choices in self._searches.get(label, ()):
            order = forwards if from_left else forwards[::-1]
            for wanted in choices:
                for i in order:
                    if children[i] in wanted:
                        return i
        return next((i for i in order if children[i][:1].isalpha()), order[0])


def _parse(label: str, rule: str) -> list[tuple[bool, list[list[str]]]]:
    searches = [search.split() for search in str(rule).split(";")]
    if not all(search[:1] in (["left"], ["right"]) for search in searches):
        raise ClassicError(
            f"The head rule of {label} is {rule!r}, but each of its searches must start with "
            '"left" or "right".'
        )
    return [(side == "left", [item.split("|") for item in items]) for side, *items in searches]


PENN_HEADS = HeadFinder()
