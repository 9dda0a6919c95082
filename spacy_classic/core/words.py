"""The words of a Doc, where they are not just its tokens' texts.

A multiword token, such as *don't* or French *du*, is a Doc token for each of its words, and a span
over those in `doc.spans["multiword_tokens"]`. The Doc's text stays as it was written, so each word
has a piece of the spelling. If the words are not those pieces, the token is fused: the span's label
lists the words, and each has its form as its norm. So *du* is "d" and "u", with the norms "de" and
"le". A token that has too few letters to go round lends the space after it to its last word.

A word's form also leaves out any invisible characters.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from operator import attrgetter
from typing import Any, NamedTuple

from spacy.tokens import Doc, Span, SpanGroup, Token

from ..features import spelling

GROUP = "multiword_tokens"


class Multiword(NamedTuple):
    """The Doc tokens from `start` to `end` are one token. It has `forms` only if it is fused."""

    start: int
    end: int
    forms: Sequence[str] = ()


def set_multiwords(doc: Doc, multiwords: Sequence[Multiword]) -> Doc:
    """Mark these multiword tokens, which are in order, on the Doc."""
    spans = []
    for start, end, forms in multiwords:
        spans.append(Span(doc, start, end, " ".join(forms)))
        for i, word in enumerate(forms, start):
            doc[i].norm_ = word
    if spans:
        doc.spans[GROUP] = SpanGroup(doc, name=GROUP, spans=spans)
    return doc


def multiword_spans(part: Any) -> Iterator[Span]:
    """Yield the multiword tokens that lie in a Doc or reach into a Span."""
    doc = part.doc if isinstance(part, Span) else part
    if GROUP not in doc.spans:
        return
    group, first = doc.spans[GROUP], getattr(part, "start", 0)
    for i in range(bisect_right(group, first, key=attrgetter("end")) if first else 0, len(group)):
        if (span := group[i]).start >= first + len(part):
            return
        yield span


def fused_forms(part: Any) -> dict[int, int]:
    """Return the string id of each fused word's form, by its place in a Doc or a Span."""
    if GROUP not in part.doc.spans.data:
        return {}
    first = getattr(part, "start", 0)
    return {
        token.i - first: token.norm
        for span in multiword_spans(part)
        if span.label
        for token in span
        if 0 <= token.i - first < len(part) and _has_form(token, span)
    }


def _has_form(token: Token, fused: Span) -> bool:
    """A token that has lost its norm has its lexeme's, but so has the "A" of *Al* for "a"."""
    return token.norm != token.lex.norm or token.norm_ in fused.label_.split(" ")


def form(token: Token) -> str:
    """Return the word that a token stands for."""
    if token.norm != token.orth and fused_forms(token.doc[token.i : token.i + 1]):
        return token.norm_
    return spelling.visible(token.text)


def is_word(token: Token) -> bool:
    """Say whether a token is a word, which models see, and not whitespace."""
    return not form(token).isspace()


def words_alone(doc: Doc, spaces: list[bool] | None = None) -> Doc:
    """Return a Doc of the same words and multiword tokens, and no annotation."""
    if spaces is None and not doc.has_unknown_spaces:
        spaces = [bool(token.whitespace_) for token in doc]
    multiwords = [
        Multiword(span.start, span.end, list(map(form, span)) if span.label else ())
        for span in multiword_spans(doc)
    ]
    texts = [token.text for token in doc]
    return set_multiwords(Doc(doc.vocab, texts, spaces), multiwords)
