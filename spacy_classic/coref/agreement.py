"""What grammar forbids, beyond referents.py: two names for one entity, and certain pairs."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..lexical import Being
from . import english
from .mentions import NAME
from .pairs import Linkable
from .referents import name_starts
from .words import ACRONYM, CAPITAL, ROLES, Facts

SPEAKER, HEARER, *THIRD = (
    list(english.PRONOUNS).index(name) + 1 for name in ("I", "you", "he", "she")
)
_SUBJECT, _OBJECT = ROLES.index("subject"), ROLES.index("object")
REFLEXIVE = 3  # its case


class Name(NamedTuple):
    """Hashes of a name's words, of their first letters, and of any title such as *Mrs.*"""

    words: tuple[int, ...]
    starts: tuple[int, ...]
    title: int

    def clashes(self, other: "Name") -> bool:
        """Say whether they are two people of one family, as *Mrs. Hale* and *Miss Hale* are."""
        if self.words[-1] != other.words[-1]:
            return False
        has_given = len(self.words) > 1 and len(other.words) > 1
        is_other = (
            has_given and self.starts[0] not in other.starts and other.starts[0] not in self.starts
        )
        return is_other or bool(self.title and other.title and self.title != other.title)

    def overlaps(self, other: "Name") -> bool:
        """Say whether they share a word, or the start of a given name, as *Tom* and *Tommy* do."""
        return self.starts[0] == other.starts[0] or not set(self.words).isdisjoint(other.words)


def names_of(facts: Facts, found: Linkable) -> dict[int, Name]:
    """Return the name of each mention that is one, unless it is an acronym or a mere title."""
    chosen = np.flatnonzero(found.properties.kind == NAME)
    heads = found.mentions.heads[chosen]
    starts, names = name_starts(facts, found.mentions.firsts[chosen], heads), {}
    for i, start, head in zip(chosen.tolist(), starts.tolist(), heads.tolist(), strict=True):
        if facts.flags[head] & (ACRONYM | CAPITAL) == CAPITAL and not facts.title[head]:
            is_titled = facts.title[start]
            title = int(facts.start[start]) * (is_titled in (Being.MAN, Being.WOMAN))
            words = slice(start + bool(is_titled), head + 1)
            names[i] = Name(
                tuple(facts.form[words].tolist()), tuple(facts.start[words].tolist()), title
            )
    return names


def voices(facts: Facts, found: Linkable) -> list[tuple[int, int, int]]:
    """Return for each mention a key that it shares with those that one voice surely speaks.

    That is its quotation, or else its speaker's turn, or else its sentence.
    """
    heads = found.mentions.heads
    stretch, speaker, quotation = facts.stretch[heads], facts.speaker[heads], facts.quotation[heads]
    is_known = (quotation > 0) | (stretch % 2 > 0) | (speaker > 0)
    place = np.where(is_known, -1 - facts.text[heads], facts.sentence[heads])
    columns = (np.where(quotation > 0, -quotation, stretch), speaker, place)
    return list(zip(*(column.tolist() for column in columns), strict=True))


def distinct_pairs(facts: Facts, found: Linkable) -> Iterator[tuple[int, int]]:
    """Yield pairs that cannot corefer, whatever they stand for.

    They are a verb's subject and its object, unless that is reflexive, and one voice's *I* and
    *you*.
    """
    kind, role, verbs = found.properties.kind, found.properties.role, facts.head[found.tops]
    subjects = np.flatnonzero(role == _SUBJECT)
    subject_of = dict(zip(verbs[subjects].tolist(), subjects.tolist(), strict=True))
    objects = np.flatnonzero((role == _OBJECT) & (found.properties.case != REFLEXIVE))
    for i, verb in zip(objects.tolist(), verbs[objects].tolist(), strict=True):
        if verb in subject_of:
            yield subject_of[verb], i
    if (kind == HEARER).any():
        keys, latest = voices(facts, found), dict[tuple, int]()
        for i in np.flatnonzero((kind == SPEAKER) | (kind == HEARER)).tolist():
            latest[kind[i], keys[i]] = i
            if (other := latest.get((SPEAKER + HEARER - kind[i], keys[i]))) is not None:
                yield other, i
