"""What the tokenizer knows of characters: by Unicode, and by how a treebank treats them."""

import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from typing import TypedDict
from zlib import crc32

from ...features import spelling
from ._units import Flag, Kind
from .gold import Paragraph

UNSPACED_SHARE = 0.02  # of a script's pairs of letters: if so many have a boundary, it is unspaced
SPANNING_SHARE = 0.01  # of the spaces between two letters or digits, that are inside a token
SEEN = 5  # occurrences of a symbol, from which the model and no rule says where it is cut

_FOLDED = str.maketrans("。’‘‚“”„«»‐‑", '.\'\'\'"""""--')
_CONNECTORS = ".'-_&/@ "
_SEPARATORS = ".,:/"
_SINGLES = "\"'"


class AlphabetState(TypedDict):
    """The scripts without spaces, the groups that a token may span a space in, and the symbols."""

    unspaced: list[str]
    spanning: list[str]
    symbols: str


@cache
def fold(character: str) -> str:
    """Return the one character that stands for this and its variants, but for letter case."""
    if character.isdecimal():
        return "0"
    usual = unicodedata.normalize("NFKC", character.translate(_FOLDED))
    return usual if len(usual) == 1 else character


@cache
def group(character: str) -> str:
    """Return a letter's script, such as "LATIN" or "CJK", or another character's category."""
    character = fold(character)
    if character.isalpha():
        return unicodedata.name(character, "OTHER").partition(" ")[0]
    return unicodedata.category(character)


def describe(character: str, state: AlphabetState, lang: str) -> tuple[int, int, int, int]:
    """Return a character's folded code, the number of its class, its kind and its flags."""
    folded, name = fold(character), group(character)
    category = unicodedata.category(folded)
    flags = Flag.SPANS_SPACE if name in state["spanning"] else 0
    flags |= Flag.CONNECTOR if folded in _CONNECTORS else 0
    flags |= Flag.SEPARATOR if character in _SEPARATORS else 0
    if character.isspace():
        kind, folded, name = Kind.SPACE, " ", "space"
    elif category in ("Mn", "Mc", "Me", "Cf"):
        kind = Kind.MARK
    elif name in state["unspaced"]:
        kind, name = Kind.SINGLE, f"{name} numeral" if folded.isnumeric() else name
    elif folded == "0":
        kind = Kind.DIGIT
    elif folded.isalnum():
        kind, name = Kind.LETTER, "capital" if folded.isupper() else "small"
        flags |= Flag.CAPITAL if folded.isupper() else 0
    else:
        kind = Kind.SINGLE if category in ("Ps", "Pe") or folded in _SINGLES else Kind.SYMBOL
        flags |= 0 if folded in state["symbols"] else Flag.UNSEEN
    return ord(spelling.lower(folded, lang)[0]), crc32(name.encode()), kind, flags


def learn_alphabet(paragraphs: Iterable[Paragraph]) -> AlphabetState:
    """Count how the tokens of a treebank meet."""
    tokens: Counter[str] = Counter()
    meetings: Counter[tuple[str, bool]] = Counter()  # by group, and whether a space lies between
    for paragraph in paragraphs:
        tokens.update(token.text for token in paragraph)
        for left, right in pairwise(paragraph):
            if (name := group(left.text[-1])) == group(right.text[0]):
                meetings[name, left.is_spaced] += 1
    characters: Counter[str] = Counter()
    spanned: Counter[str] = Counter()
    for text, n in tokens.items():
        for character in text:
            characters[fold(character)] += n
        for left_part, right_part in pairwise(text.split()):
            spanned[group(left_part[-1])] += n * (group(left_part[-1]) == group(right_part[0]))
    letters: Counter[str] = Counter()
    for character, n in characters.items():
        letters[group(character)] += n * character.isalpha()
    return {
        "unspaced": sorted(
            g for g, n in letters.items() if meetings[g, False] > UNSPACED_SHARE * n > 0
        ),
        "spanning": sorted(g for g, n in spanned.items() if n > SPANNING_SHARE * meetings[g, True]),
        "symbols": "".join(
            sorted(c for c, n in characters.items() if n >= SEEN and not c.isalnum())
        ),
    }
