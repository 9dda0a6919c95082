"""`token._.stem`, by the Snowball stemmers, and `doc._.stemmer`, which chooses among them."""

from spacy.tokens import Doc, SpanGroup, Token

from ..core.stemming import stem

GROUP = "stemmer"  # a span group's attrs survive a DocBin


def get_stem(token: Token) -> str:
    return stem(token.text, get_stemmer(token.doc))


def get_stemmer(doc: Doc) -> str:
    return doc.spans[GROUP].attrs["name"] if GROUP in doc.spans else doc.lang_


def set_stemmer(doc: Doc, name: str) -> None:
    stem("", name)
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs={"name": name})
