"""The Snowball stemmers."""

from functools import cache
from typing import Any

import Stemmer

from ..errors import ClassicError
from . import spelling

_CODES = {"nb": "no", "nn": "no"}  # where spaCy's differ from Snowball's


def stem(word: str, stemmer: str = "english") -> str:
    """Return the stem in lower case. `stemmer` is "porter", or a language's name or code."""
    lang = "tr" if stemmer == "turkish" else stemmer
    return _stemmer(stemmer).stemWord(spelling.lower(spelling.plain(word), lang))


def has_stemmer(name: str) -> bool:
    """Say whether Snowball has a stemmer of this name, or for this language code."""
    try:
        return bool(_stemmer(name))
    except ClassicError:
        return False


@cache
def _stemmer(name: str) -> Any:
    try:
        return Stemmer.Stemmer(_CODES.get(name, name), 0)  # its cache costs more than it saves
    except (KeyError, UnicodeError):
        raise ClassicError(
            f"There is no stemmer for {name!r}. Set doc._.stemmer to one of: "
            f"{', '.join(Stemmer.algorithms())}."
        ) from None
