"""What a mention can stand for, as a set of bits. Two mentions agree if they share one.

ANYONE is a person of whom *they* is said, and a GROUP may be *it*, *they* or *we*.
"""

import numpy as np
from numpy import ndarray

from ..lexical import Being
from . import english
from .words import PERSON_TYPE, Facts

MAN, WOMAN, ANYONE, THING, GROUP, SEVERAL = (1 << i for i in range(6))
PERSON = MAN | WOMAN | ANYONE
SINGLE = PERSON | THING | GROUP
ANYTHING = SINGLE | SEVERAL
LONGEST_NAME = 6  # words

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
_NAMESAKE = THING | GROUP | SEVERAL  # a ship or a firm may have a person's name
_USUAL = (*_BEINGS, SEVERAL, MAN | _NAMESAKE, WOMAN | _NAMESAKE)
N_CLASSES = 1 + len(_USUAL)
CLASSES = np.zeros(ANYTHING + 1, int)  # a small number for each usual set, and 0 for any other
CLASSES[list(_USUAL)] = range(1, N_CLASSES)


def referents(
    facts: Facts,
    firsts: ndarray,
    heads: ndarray,
    pronoun: ndarray,
    is_name: ndarray,
    is_many: ndarray,
) -> ndarray:
    """Return the bits for each mention. Without a parse, only pronouns and titles tell anything."""
    is_noun = facts.is_noun[heads]
    nouns = np.where(is_noun, np.where(is_many, SEVERAL, _BEINGS[facts.noun[heads]]), ANYTHING)
    bits = np.where(pronoun > 0, _PRONOUNS[pronoun], nouns)
    heads = heads[is_name]
    starts = name_starts(facts, firsts[is_name], heads)
    given, is_person = facts.given[starts], facts.entity[heads] == PERSON_TYPE
    title = np.where(starts < heads, facts.title[starts], 0)
    title *= is_person | (title != Being.PERSON)  # not General Motors
    by_given = _BEINGS[given] | np.where(is_person, 0, _NAMESAKE)
    by_type = np.where(is_person & (starts < heads), PERSON, ANYTHING)
    bits[is_name] = np.where(title > 0, _BEINGS[title], np.where(given > 0, by_given, by_type))
    return bits


def name_starts(facts: Facts, firsts: ndarray, heads: ndarray) -> ndarray:
    """Return where the name that ends at each head begins: at its last title, if it has one."""
    starts, goes_on = heads.copy(), np.ones(len(heads), bool)
    for _ in range(LONGEST_NAME):
        before = np.maximum(starts - 1, 0)
        goes_on &= (starts > firsts) & (facts.is_name[before] | (facts.title[before] > 0))
        goes_on &= (facts.title[starts] == 0) | (starts == heads)
        if not goes_on.any():
            break
        starts -= goes_on
    return starts
