"""Where whitespace is, and the rule-based sentence splitter that all components fall back on.

A sentence ends where the layout says so, and at a full stop, question mark or exclamation mark with
any closing quotes and brackets after it. Abbreviations are left to the tokenizer, which keeps the
full stop on those that it knows. _batch.pyx has the loop.
"""

import unicodedata
from operator import ne

import numpy as np
from numpy import ndarray

from ..features.cache import WordCache
from ..features.sentences import Strings
from ..features.spelling import visible
from ._batch import Kind
from .lines import BULLETS

WORD, LOWER, STOP, WIDE_STOP, CLOSER, QUOTE, COMMA, BULLET, SPACE, LINE_BREAK, BLANK_LINE = map(
    int, Kind
)

_STOPS = ".?!؟۔।॥።։‼⁇⁈⁉"
_WIDE_STOPS = "。？！"  # no space follows these


def _kind(token: str) -> int:
    if token.isalnum():
        return LOWER if token[0].islower() else WORD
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
