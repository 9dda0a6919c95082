"""Making a vocabulary's new lexemes cheaper, which is most of the cost of a Doc of new text.

spaCy asks some twenty Python functions about each new word. For a word of plain letters most of the
answers are foregone, and a compiled function gives them. Other words go to spaCy's own, and so do
all words for a function that a language or the user has replaced.
"""

import sys
from collections.abc import Callable
from operator import itemgetter
from typing import Any, cast

from spacy.lang import lex_attrs as stock
from spacy.vocab import Vocab

from ._lexemes import Answer, Shortcut

_NEVER = (
    *(stock.is_punct, stock.is_bracket, stock.is_quote, stock.is_left_punct, stock.is_right_punct),
    *(stock.is_currency, stock.is_digit, stock.is_space),
    *(stock.like_num, stock.like_email, stock.like_url),
)
_QUICKER: dict[Any, Callable[[str], Any]] = {
    **{function: Shortcut(function, Answer.NO) for function in _NEVER},
    stock.word_shape: Shortcut(stock.word_shape, Answer.SHAPE),
    stock.is_ascii: str.isascii,
    stock.is_alpha: str.isalpha,
    stock.is_lower: str.islower,
    stock.is_title: str.istitle,
    stock.is_upper: str.isupper,
    stock.lower: str.lower,
    stock.prefix: itemgetter(0),
    stock.suffix: itemgetter(slice(-3, None)),
}


def quicken_lexemes(vocab: Vocab) -> None:
    """Give a vocabulary quicker functions with the same answers."""
    getters, quicker = cast(Any, vocab).lex_attr_getters or {}, dict(_QUICKER)
    if english := sys.modules.get("spacy.lang.en.lex_attrs"):
        numbers = frozenset([*english._num_words, *english._ordinal_words])
        quicker[english.like_num] = Shortcut(english.like_num, Answer.LISTED, numbers)
    getters.update({name: quicker[f] for name, f in getters.items() if f in quicker})
