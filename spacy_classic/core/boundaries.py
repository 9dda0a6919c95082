"""Where whitespace is, and the rule-based sentence splitter that all components fall back on.

A sentence ends where the layout says so, and at a full stop, question mark or exclamation mark with
any closing quotes and brackets after it. Abbreviations are left to the tokenizer, which keeps the
full stop on those that it knows.
"""

import unicodedata
from operator import ne

import numpy as np
from numpy import ndarray

from ..features.cache import WordCache
from ..features.sentences import Strings
from ..features.spelling import visible
from .lines import BULLETS

WORD, LOWER, STOP, WIDE_STOP, CLOSER, QUOTE, COMMA, BULLET = range(8)
SPACE, LINE_BREAK, BLANK_LINE = range(8, 11)

_STOPS = ".?!؟۔।॥።։‼⁇⁈⁉"
_WIDE_STOPS = "。？！"  # no space follows these


def _kind(token: str) -> int:
    if token.isspace():
        breaks = len(f"{token}.".splitlines()) - 1
        return BLANK_LINE if breaks > 1 or "\u2029" in token else SPACE + breaks
    if not token.strip(_WIDE_STOPS):
        return WIDE_STOP
    if not token.strip(_STOPS) and not token.startswith(".."):
        return STOP
    if token in ('"', "'", "''") or unicodedata.category(token[0]) in ("Pi", "Pf"):
        return QUOTE
    if unicodedata.category(token[0]) == "Pe":
        return CLOSER
    if token in ",;:":
        return COMMA
    if len(token) == 1 and token in BULLETS:
        return BULLET
    return LOWER if token[0].islower() else WORD


def _describe(tokens: list[str]) -> tuple[ndarray, ndarray]:
    forms = list(map(visible, tokens))
    return np.array(list(map(_kind, forms)), np.int8), np.array(list(map(ne, forms, tokens)), bool)


_kinds = WordCache(_describe)


def token_kinds(tokens: ndarray, strings: Strings) -> tuple[ndarray, ndarray]:
    """From string ids, return each token's kind, and whether it has invisible characters."""
    rows, (kinds, hidden) = _kinds.lookup(tokens, strings)
    return kinds.take(rows), hidden.take(rows)


def sentence_starts(kinds: ndarray, spaced: ndarray, layout: ndarray) -> ndarray:
    """Which words start a sentence. `spaced` says which words whitespace follows.

    `layout` is 1 where one must start, and -1 where none may.
    """
    space_before = np.roll(spaced, 1)
    opens = space_before & ~spaced
    closes = ((kinds == CLOSER) | (kinds == QUOTE) & ~opens) & (layout <= 0)
    # The kind of the last word before each that is not a closing mark.
    last = np.maximum.accumulate(np.where(closes, 0, np.arange(len(kinds))))
    before = np.roll(kinds[last], 1)
    ended = (before == STOP) & space_before | (before == WIDE_STOP)
    goes_on = closes | (kinds == STOP) | (kinds == WIDE_STOP) | (kinds == COMMA)
    goes_on |= (kinds == LOWER) & np.roll(closes, 1)  # "Why?" she asked.
    return np.where(layout == 0, ended & ~goes_on, layout > 0)
