"""`token._.stem`, by the Snowball stemmers, and `doc._.stemmer`, which chooses among them."""

from functools import cache
from typing import Any

import Stemmer
from spacy.tokens import Doc, SpanGroup, Token

from ..core import spelling
from ..errors import ClassicError

GROUP = "stemmer"  # a span group's attrs survive a DocBin

_CODES = {"nb": "no", "nn": "no"}  # where spaCy's differ from Snowball's


def stem(word: str, stemmer: str = "english") -> str:
    """`stemmer` is "porter", or a language by its name or its code. The stem is in lower case."""
    lang = "tr" if stemmer == "turkish" else stemmer
    return _stemmer(stemmer).stemWord(spelling.lower(spelling.plain(word), lang))


def get_stem(token: Token) -> str:
    return stem(token.text, get_stemmer(token.doc))


def get_stemmer(doc: Doc) -> str:
    return doc.spans[GROUP].attrs["name"] if GROUP in doc.spans else doc.lang_


def set_stemmer(doc: Doc, name: str) -> None:
    _stemmer(name)
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs={"name": name})


@cache
def _stemmer(name: str) -> Any:
    try:
        return Stemmer.Stemmer(_CODES.get(name, name))
    except (KeyError, UnicodeError):
        raise ClassicError(
            f"There is no stemmer for {name!r}. Set doc._.stemmer to one of: "
            f"{', '.join(Stemmer.algorithms())}."
        ) from None
