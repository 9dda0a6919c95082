"""What a word's spelling says about it. What every new word needs is compiled, in _spelling.pyx."""

import re
from itertools import product

from ._spelling import ATTRIBUTES, DOTTED_I_LANGUAGES, may_be_elongated
from ._spelling import fold as fold
from ._spelling import lower as lower
from ._spelling import plain as plain
from ._spelling import shape as shape
from ._spelling import word_class as word_class
from ._spelling import zeroed as zeroed

ATTRIBUTE_NAMES = (*ATTRIBUTES, "prefixN", "suffixN")
_RUN = re.compile(r"(\D)\1{2,}")
_LAUGHTER = re.compile(r"a?(ha){3,}h?|(he){3,}h?")
# Soft hyphens, zero-width spaces, byte-order marks and marks of direction. The two joiners belong
# to the spelling after an emoji or a letter of a script from Hebrew on, and so does a variation
# selector after anything that it can change.
INVISIBLE = re.compile(
    "[\u00ad\u061c\u180e\u200b\u200e\u200f\u202a-\u202e\u2060-\u2069\ufeff"
    "\u034f\u200c\u200d\ufe0e\ufe0f]"
    "(?<![^\x00-\u058f\u2000-\u206f\ufeff][\u200c\u200d])"
    "(?<![0-9#*\x80-\U0010ffff][\ufe0e\ufe0f])"
)


def visible(word: str) -> str:
    """Return the word without its invisible characters, unless it has no others."""
    return word if word.isascii() else INVISIBLE.sub("", word) or word


def capitalize(word: str, lang: str) -> str:
    """Return the word with its first letter as the language's capital."""
    if lang in DOTTED_I_LANGUAGES and word.startswith("i"):
        return "İ" + word[1:]
    return word[:1].upper() + word[1:]


def shortened(word: str) -> list[str]:
    """Return what an elongated word such as "goooood" may stand for, the longest first."""
    if not may_be_elongated(word):
        return []
    if _LAUGHTER.fullmatch(word):
        return [word.lstrip("a")[:2] * 2]
    parts = _RUN.split(word, maxsplit=4)  # the text between the runs, and each run's character
    choices = [(part * 2, part) if i % 2 else (part,) for i, part in enumerate(parts)]
    return list(map("".join, product(*choices))) if len(parts) > 1 else []


def is_attribute(name: str) -> bool:
    """Say whether a template's attribute is one of spelling."""
    return name in ATTRIBUTES or bool(re.fullmatch(r"(prefix|suffix)[1-9]\d*", name))
