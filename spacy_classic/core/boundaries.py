"""Where whitespace is, and the rule-based sentence splitter that all components fall back on.

A sentence ends at a blank line, and at a full stop, question mark or exclamation mark with any
closing quotes and brackets after it. Abbreviations are left to the tokenizer, which keeps the
full stop on those that it knows.
"""

import unicodedata

import numpy as np
from numpy import ndarray

from ..features.cache import WordCache
from ..features.sentences import Strings

WORD, LOWER, STOP, WIDE_STOP, CLOSER, QUOTE, COMMA, SPACE, LINE_BREAK, BLANK_LINE = range(10)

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
    return LOWER if token[0].islower() else WORD


_kinds = WordCache(lambda tokens: (np.array([_kind(token) for token in tokens], np.int8),))


def token_kinds(tokens: ndarray, strings: Strings) -> ndarray:
    """Return the kind of each token, such as STOP or SPACE, from its string id."""
    rows, (table,) = _kinds.lookup(tokens, strings)
    return table.take(rows)


def sentence_starts(kinds: ndarray, spaced: ndarray, paragraph_starts: ndarray) -> ndarray:
    """Which words start a sentence. `spaced` says which words whitespace follows."""
    space_before = np.roll(spaced, 1)
    opens = space_before & ~spaced
    closes = ((kinds == CLOSER) | (kinds == QUOTE) & ~opens) & ~paragraph_starts
    # The kind of the last word before each that is not a closing mark.
    last = np.maximum.accumulate(np.where(closes, 0, np.arange(len(kinds))))
    before = np.roll(kinds[last], 1)
    ended = (before == STOP) & space_before | (before == WIDE_STOP)
    goes_on = closes | (kinds == STOP) | (kinds == WIDE_STOP) | (kinds == COMMA)
    goes_on |= (kinds == LOWER) & np.roll(closes, 1)  # "Why?" she asked.
    return paragraph_starts | ended & ~goes_on
