"""`token._.stem`, by the Snowball stemmers, and `doc._.stemmer`, which chooses among them."""

from spacy.tokens import Doc, SpanGroup, Token

from ..core.words import form
from ..errors import ClassicError
from ..features.stemming import stem

GROUP = "stemmer"  # a span group's attrs survive a DocBin


def get_stem(token: Token) -> str:
    """Return a token's stem, by its Doc's stemmer."""
    return stem(form(token), get_stemmer(token.doc))


def get_stemmer(doc: Doc) -> str:
    """Return the name of a Doc's stemmer, which by default is its language's code."""
    if GROUP not in doc.spans:
        return doc.lang_
    if "name" not in doc.spans[GROUP].attrs:
        raise ClassicError("This Doc has lost its choice of stemmer. Set doc._.stemmer again.")
    return doc.spans[GROUP].attrs["name"]


def set_stemmer(doc: Doc, name: str) -> None:
    """Choose a Doc's stemmer, or refuse a name that is not known."""
    stem("", name)
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs={"name": name})
