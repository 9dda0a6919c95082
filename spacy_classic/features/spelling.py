"""What a word's spelling says about it."""

import re
import unicodedata
from collections.abc import Callable, Iterable
from itertools import groupby, product
from operator import itemgetter

# Treebanks mostly have typewriter punctuation, and books do not.
_TYPEWRITER = str.maketrans(
    {"’": "'", "‘": "'", "“": '"', "”": '"', "„": '"', "—": "--", "–": "-", "…": "..."}
)
_DOTTED_I_LANGUAGES = ("tr", "az")
_RUN = re.compile(r"(\D)\1{2,}")
_LAUGHTER = re.compile(r"a?(ha){3,}h?|(he){3,}h?")
_DIGIT = re.compile(r"\d")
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


def plain(word: str) -> str:
    """Return the word with typewriter punctuation and composed accents."""
    return word if word.isascii() else unicodedata.normalize("NFC", word.translate(_TYPEWRITER))


def lower(word: str, lang: str) -> str:
    """Return the word in lower case, with the dotted and dotless i where the language has both."""
    if lang in _DOTTED_I_LANGUAGES:
        word = word.replace("I", "ı").replace("İ", "i")
    return word.lower()


def capitalize(word: str, lang: str) -> str:
    """Return the word with its first letter as the language's capital."""
    if lang in _DOTTED_I_LANGUAGES and word.startswith("i"):
        return "İ" + word[1:]
    return word[:1].upper() + word[1:]


def fold(word: str, lang: str) -> str:
    """Return the form under which a word is looked up: plain, in lower case, with 0 for a digit."""
    return zeroed(lower(plain(word), lang))


def zeroed(word: str) -> str:
    """Return the word with 0 for every digit."""
    return word if word.isalpha() else _DIGIT.sub("0", word)


def shortened(word: str) -> list[str]:
    """Return what an elongated word such as "goooood" may stand for, the longest first."""
    if _LAUGHTER.fullmatch(word):
        return [word.lstrip("a")[:2] * 2]
    parts = _RUN.split(word, maxsplit=4)  # the text between the runs, and each run's character
    choices = [(part * 2, part) if i % 2 else (part,) for i, part in enumerate(parts)]
    return list(map("".join, product(*choices))) if len(parts) > 1 else []


def shape(word: str) -> str:
    """Write each run of capitals, other letters or digits as one sign: "McCoy-12" is "XxXx-d"."""
    if word.isascii() and word.isalpha() and word[1:].islower():  # most words
        return "Xx" if word[0].isupper() else "x"
    signs = (
        "X" if char.isupper() else "x" if char.isalpha() else "d" if char.isdigit() else char
        for char in word[:24]
    )
    return "".join(sign for sign, _ in groupby(signs))[:8]


def word_class(word: str) -> str:
    """Name the word's kind of spelling, of the few that behave differently when a word is rare."""
    if not word.isalpha():
        if "@" in word[1:] or "://" in word or word.startswith("www."):
            return "address"
        if not any(map(str.isalpha, word)):
            return "number" if _DIGIT.search(word) else "symbol"
        if _DIGIT.search(word):
            return "alphanumeric"
    if word.isupper():
        return "capitals"
    if word[0].isupper():
        return "capitalised"
    return "hyphenated" if "-" in word else "plain"


# Each takes many words, plain and folded, so that the loop over them runs in C.
Attribute = Callable[[list[str], list[str]], Iterable[str]]

_ATTRIBUTES: dict[str, Attribute] = {
    "word": lambda words, folded: words,
    "lower": lambda words, folded: folded,
    "shape": lambda words, folded: map(shape, words),
    "class": lambda words, folded: map(word_class, words),
    "length": lambda words, folded: (str(len(word[:12])) for word in words),
    # Few words have these, for templates that look for the nearest. A headline has no small word.
    "small": lambda words, folded: ("yes" if w[3:] and w.islower() else "" for w in words),
    "stop": lambda words, folded: (w[0] if w[:1] in tuple(".?!:") else "" for w in words),
}
ATTRIBUTE_NAMES = (*_ATTRIBUTES, "prefixN", "suffixN")


def attribute(name: str) -> Attribute | None:
    """Return the function behind a template's attribute, or None if it is not one of spelling."""
    if affix := re.fullmatch(r"(prefix|suffix)([1-9]\d*)", name):
        size = int(affix[2])
        part = slice(size) if affix[1] == "prefix" else slice(-size, None)
        return lambda words, folded: map(itemgetter(part), folded)
    return _ATTRIBUTES.get(name)
