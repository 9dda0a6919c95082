"""The text as the tokenizer's models read it: without invisible characters, and composed (NFC)."""

import unicodedata
from itertools import accumulate, pairwise
from operator import add

from ...features.spelling import INVISIBLE

MAX_MARKS = 30  # on one letter. Composing more takes quadratic time, and changes no word.


def is_clean(text: str) -> bool:
    """Say whether cleaning would change nothing."""
    return text.isascii() or (unicodedata.is_normalized("NFC", text) and not INVISIBLE.search(text))


def clean(text: str) -> tuple[str, list[int]]:
    """Return the clean text, and where each of its characters, and its end, lies in this one.

    An invisible character goes with the one before it, unless that is whitespace.
    """
    hidden = {i for match in INVISIBLE.finditer(text) for i in range(*match.span())}
    clusters: list[tuple[int, list[str]]] = []
    start, is_open = 0, False
    for i, character in enumerate(text):
        if i not in hidden:
            if is_open and _combines(character):
                clusters[-1][1].append(character)
            else:
                clusters.append((start, [character]))
            is_open = not character.isspace()
        if is_open or i not in hidden:
            start = i + 1
    parts: list[str] = []
    places: list[int] = []
    for start, characters in clusters:
        part = "".join(characters)
        if 1 < len(part) <= MAX_MARKS:
            part = min(unicodedata.normalize("NFC", part), part, key=len)
        parts.append(part)
        places += range(start, start + len(part))
    return "".join(parts), [*places, len(text)]


def restore(
    text: str, places: list[int], tokens: list[str], spaces: list[bool]
) -> tuple[list[str], list[bool]]:
    """Given the tokens of the clean text, return those of the text itself."""
    starts = accumulate(map(add, map(len, tokens), spaces), initial=0)
    texts = [text[places[start] : places[end]] for start, end in pairwise(starts)]
    if not texts:
        return [text], [False]
    if spaces[-1] and not text.endswith(" "):  # invisible characters end the text
        word, space, rest = texts.pop().rpartition(" ")
        texts, spaces = [*texts, word, space + rest], [*spaces[:-1], False, False]
    return [t[:-1] if is_spaced else t for t, is_spaced in zip(texts, spaces, strict=True)], spaces


def _combines(character: str) -> bool:
    """Whether it is a combining mark, or a vowel or a final consonant of a Hangul syllable."""
    return character >= "\u0300" and (
        "\u1161" <= character <= "\u11c2" or unicodedata.category(character)[0] == "M"
    )
