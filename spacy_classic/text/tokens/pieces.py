"""Sharing the spelling of a multiword token out among its words."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise, takewhile
from operator import eq


def share_spelling(token: str, words: Sequence[str]) -> list[str] | None:
    """Cut a token into a piece for each word, as like it as may be. None if it is too short.

    "della" gives "del" and "la" for "di" and "la", and "aux" gives "a" and "ux" for "à" and "les".
    """
    if "".join(words) == token:
        return list(words)
    places = [i for i, c in enumerate(token) if not i or unicodedata.category(c)[0] != "M"]
    letters = [token[a:b] for a, b in pairwise([*places, len(token)])]
    if len(letters) < len(words):
        return None
    lower, words = [letter.lower() for letter in letters], [word.lower() for word in words]
    last: list[int] = []  # the sizes of the last words, as far as the token spells them
    while len(words) > 1 and lower[len(words) - 1 :][-len(words[-1]) :] == list(words[-1]):
        last.insert(0, size := len(words.pop()))
        lower = lower[:-size]
    sizes: list[int] = []
    for i, word in enumerate(words[:-1], 1):
        rest = lower[sum(sizes) :]
        alike = sum(takewhile(bool, map(eq, rest, word)))
        sizes.append(min(alike or 1, len(rest) - len(words) + i))
    sizes += [len(lower) - sum(sizes), *last]
    return ["".join(letters[sum(sizes[:i]) :][:size]) for i, size in enumerate(sizes)]
