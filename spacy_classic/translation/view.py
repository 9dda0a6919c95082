"""A translation on its Doc.

It is kept in the span group "translation". A phrase-based translation has the source's phrases as
its spans, in the translation's order, each labelled with its target words. The attrs are:

    text, score   the translation, and what its model thinks of it
    in_pieces     whether a sentence was too long to be translated whole
    words         its tokens, where those are not just the text split at spaces
"""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

GROUP = "translation"


def get_translation(doc: Doc) -> str | None:
    """Return the text of the Doc's translation, or None."""
    return doc.spans[GROUP].attrs.get("text") if GROUP in doc.spans else None


def get_translated_words(doc: Doc) -> list[str] | None:
    """Return the tokens of the Doc's translation, or None."""
    if (text := get_translation(doc)) is None:
        return None
    return list(doc.spans[GROUP].attrs.get("words", text.split()))


def set_translation(
    doc: Doc,
    text: str,
    score: float,
    *,
    in_pieces: bool = False,
    spans: Iterable[Span] = (),
    words: Sequence[str] | None = None,
    **more: Any,
) -> None:
    """Store a translation, whose `words` BLEU is counted on. `more` attrs must be plain data."""
    attrs = {"text": text, "score": float(score), "in_pieces": bool(in_pieces), **more}
    if words is not None and list(words) != text.split():
        attrs["words"] = list(words)
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, spans=list(spans), attrs=attrs)
