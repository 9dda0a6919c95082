"""Which English names and nouns stand for men, women, groups and things.

scripts/learn_people.py learns it from the pronouns that follow them in plain text.
"""

from enum import IntEnum
from functools import cache

from ..io import storage

KIND = "people"
FILE = storage.MODELS / "en" / KIND / storage.MODEL_FILE


class Being(IntEnum):
    """What a word stands for. A PERSON may be of either sex, and a GROUP may be *it* or *they*."""

    UNKNOWN = 0
    MAN = 1
    WOMAN = 2
    PERSON = 3
    GROUP = 4
    THING = 5


TITLES = {
    Being.MAN: "mr sir lord monsieur herr signor señor king prince duke earl baron uncle brother",
    Being.WOMAN: """mrs ms miss madam madame mme mademoiselle mlle frau signora señora lady dame
        queen princess duchess countess aunt sister""",
    Being.PERSON: """dr doctor prof professor captain capt colonel col major general gen sergeant
        sgt lieutenant lt inspector judge senator sen rep president governor gov mayor minister
        rev reverend father chief officer commander admiral secretary""",
}
# Nouns whose meaning has a sex. The counts would also give one to *soldier* and *nurse*.
SEXED = {
    Being.MAN: """man boy gentleman father papa dad son brother husband uncle nephew grandfather
        grandson king prince duke earl emperor lad chap monk boyfriend widower""",
    Being.WOMAN: """woman girl lady mother mamma mama mom mum daughter sister wife aunt niece
        grandmother granddaughter queen princess duchess countess empress mistress maid widow
        actress nun girlfriend lass""",
}
_TITLES, _SEXED = (
    {word: being for being, words in table.items() for word in words.split()}
    for table in (TITLES, SEXED)
)


def title_of(word: str) -> Being:
    """Return what a title such as "Mrs." tells of its bearer, or UNKNOWN for any other word."""
    return _TITLES.get(word.lower().rstrip("."), Being.UNKNOWN)


def being_of_name(word: str) -> Being:
    """Return MAN or WOMAN for a given name that is nearly always one's, or else UNKNOWN."""
    return _bundled()["names"].get(word.capitalize(), Being.UNKNOWN)


def being_of_noun(word: str) -> Being:
    """Return what a common noun in the singular stands for."""
    return _SEXED.get(word := word.lower()) or _bundled()["nouns"].get(word, Being.UNKNOWN)


@cache
def _bundled() -> dict[str, dict[str, Being]]:
    with storage.reading(FILE):
        return {
            kind: {word: Being[name] for name, words in table.items() for word in words.split()}
            for kind, table in storage.load(KIND, FILE).items()
        }
