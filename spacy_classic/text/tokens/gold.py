"""A treebank's tokens, as the tokenizer's models learn from them."""

from collections.abc import Sequence
from typing import NamedTuple

FOLDS = 10


class GoldToken(NamedTuple):
    """A token's spelling, its words, and whether a space follows. Most are their own one word.

    It also has its first word's part of speech, if that is known, and whether it is a misspelling.
    """

    text: str
    words: tuple[str, ...]
    is_spaced: bool
    pos: str = ""
    is_typo: bool = False


Paragraph = list[GoldToken]


def text_of(paragraph: Paragraph) -> str:
    """Return the text that the tokens were cut from."""
    return "".join(f"{token.text} " if token.is_spaced else token.text for token in paragraph)


def folds(paragraphs: Sequence[Paragraph]) -> list[Sequence[Paragraph]]:
    """Cut the data into stretches, so that each one's rare words are new to the others."""
    return [
        paragraphs[len(paragraphs) * i // FOLDS : len(paragraphs) * (i + 1) // FOLDS]
        for i in range(FOLDS)
    ]
