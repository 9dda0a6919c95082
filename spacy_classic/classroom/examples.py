"""Checking the tables and the examples that someone has typed."""

from collections.abc import Iterable, Mapping
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

from spacy.tokens import Doc, Span

from ..errors import ClassicError, check_range
from ..features.given import checked

SLACK = 0.01  # by which rounded probabilities may sum to over 1


def distribution(name: str, table: Any) -> dict[str, float]:
    """Return a dict from strings to probabilities, or refuse it."""
    for key, p in rows(name, table).items():
        if not (isinstance(p, Real) and 0 <= float(p) <= 1):
            raise ClassicError(f"{name}[{key!r}] is {brief(p)}, but must be from 0 to 1.")
    return {key: float(p) for key, p in table.items()}


def rows(name: str, table: Any) -> dict[str, Any]:
    """Return a dict whose keys are strings, or refuse it."""
    if not (isinstance(table, Mapping) and all(isinstance(key, str) and key for key in table)):
        raise ClassicError(f"{name} is {brief(table)}, but must be a dict whose keys are strings.")
    return dict(table)


def check_sum(name: str, total: float) -> None:
    """Refuse probabilities that sum to over 1. An excerpt of a larger table sums to less."""
    if total > 1 + SLACK:
        raise ClassicError(f"The probabilities of {name} sum to {total:g}, which is over 1.")


def check_rounds(name: str, rounds: Any, least: int = 1) -> None:
    """Refuse a number of rounds that is not a whole one, or is out of range."""
    if not isinstance(rounds, Integral):
        raise ClassicError(f"{name} is {brief(rounds)}, but must be a whole number.")
    check_range(name, int(rounds), least, 1000)


def pairs_of(examples: Iterable[Any], form: str) -> list[tuple[Any, Any]]:
    """Return the examples, each of which must be a pair of this form."""
    pairs = list(checked(examples))
    for pair in pairs:
        if not (isinstance(pair, tuple | list) and len(pair) == 2):
            raise ClassicError(f"Give a list of {form} pairs. This one holds {brief(pair)}.")
    return [(first, second) for first, second in pairs]


def tagged_words(sentence: Any) -> list[tuple[str, str]]:
    """Return the (word, tag) pairs of a list of them, a string of word/tag, or a tagged Doc."""
    if isinstance(sentence, Doc | Span):
        sentence = [(t.text, t.tag_ or t.pos_) for t in sentence if not t.text.isspace()]
    elif isinstance(sentence, str):
        sentence = [x.rsplit("/", 1) if "/" in x else (x, "") for x in sentence.split()]
    pairs = pairs_of(sentence, "(word, tag)")
    for word, tag in pairs:
        if not (isinstance(word, str) and isinstance(tag, str) and word and tag):
            raise ClassicError(
                f"{brief(word)} has the tag {brief(tag)}, but both must be strings with letters. "
                "A tagged sentence is a list of (word, tag) pairs, or a string such as 'we/N go/V'."
            )
    return pairs
