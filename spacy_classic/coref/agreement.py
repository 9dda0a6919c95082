"""What grammar forbids: what each mention can stand for, its name, and whom it cannot be.

What a mention can stand for is a set of bits, and mentions agree if they share one. ANYONE is a
person of whom *they* is said, and a GROUP may be *it*, *they* or *we*.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..lexical import Being
from . import english
from .mentions import NAME
from .pairs import Linkable
from .words import ACRONYM, CAPITAL, MANY, PERSON_TYPE, ROLES, Facts

MAN, WOMAN, ANYONE, THING, GROUP, SEVERAL = (1 << i for i in range(6))
PERSON = MAN | WOMAN | ANYONE
SINGLE = PERSON | THING | GROUP
ANYTHING = SINGLE | SEVERAL
_OF_PRONOUN = {
    "I": PERSON,
    "you": PERSON | GROUP | SEVERAL,
    "he": MAN,
    "she": WOMAN,
    "it": THING | GROUP,
    "we": SEVERAL | GROUP,
    "they": SEVERAL | GROUP | ANYONE,
    "this": ANYTHING,
    "these": SEVERAL,
}
_PRONOUNS = np.array([0, *map(_OF_PRONOUN.__getitem__, english.PRONOUNS)])
_BEINGS = np.array([SINGLE, MAN, WOMAN, PERSON, GROUP | THING, THING])  # in the order of Being
SPEAKER, HEARER, *THIRD = (
    list(english.PRONOUNS).index(name) + 1 for name in ("I", "you", "he", "she")
)
_SUBJECT, _OBJECT = ROLES.index("subject"), ROLES.index("object")
REFLEXIVE = 3  # its case
LONGEST_NAME = 6  # words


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


def referents(facts: Facts, found: Linkable) -> ndarray:
    """Return the bits for each mention. Without a parse, only pronouns and titles tell anything."""
    (firsts, _, heads), kind = found.mentions, found.properties.kind
    is_many = (found.properties.number == MANY) & facts.is_noun[heads]
    nouns = np.where(facts.is_noun[heads], _BEINGS[facts.noun[heads]], ANYTHING)
    starts = _name_starts(facts, firsts, heads)
    title = np.where(starts < heads, facts.title[starts], 0)
    given, is_person = facts.given[starts], facts.entity[heads] == PERSON_TYPE
    title *= is_person | (title != Being.PERSON)  # not General Motors
    # A ship or a firm may have a person's name, unless it is known as one.
    by_given = _BEINGS[given] | np.where(is_person, 0, THING | GROUP | SEVERAL)
    by_type = np.where(is_person & (starts < heads), PERSON, ANYTHING)
    names = np.where(title > 0, _BEINGS[title], np.where(given > 0, by_given, by_type))
    return np.select(
        [kind < NAME, kind == NAME, is_many],
        [_PRONOUNS[kind * (kind < NAME)], names, SEVERAL],
        nouns,
    )


def names_of(facts: Facts, found: Linkable) -> dict[int, Name]:
    """Return the name of each mention that is one, unless it is an acronym or a mere title."""
    chosen = np.flatnonzero(found.properties.kind == NAME)
    heads = found.mentions.heads[chosen]
    starts, names = _name_starts(facts, found.mentions.firsts[chosen], heads), {}
    for i, start, head in zip(chosen.tolist(), starts.tolist(), heads.tolist(), strict=True):
        if facts.flags[head] & (ACRONYM | CAPITAL) == CAPITAL and not facts.title[head]:
            is_titled = facts.title[start]
            title = int(facts.start[start]) * (is_titled in (Being.MAN, Being.WOMAN))
            words = slice(start + bool(is_titled), head + 1)
            names[i] = Name(
                tuple(facts.form[words].tolist()), tuple(facts.start[words].tolist()), title
            )
    return names


def _name_starts(facts: Facts, firsts: ndarray, heads: ndarray) -> ndarray:
    """Where the name that ends at each head begins: at its last title, if it has one."""
    starts, goes_on = heads.copy(), np.ones(len(heads), bool)
    for _ in range(LONGEST_NAME):
        before = np.maximum(starts - 1, 0)
        goes_on &= (starts > firsts) & (facts.is_name[before] | (facts.title[before] > 0))
        goes_on &= (facts.title[starts] == 0) | (starts == heads)
        if not goes_on.any():
            break
        starts -= goes_on
    return starts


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

    They are a verb's subject and its object, unless that is reflexive, and one voice's *I* and *you*.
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
