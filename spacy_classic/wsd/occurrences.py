"""The occurrences of one word in some Docs, with the words around each."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup, Token

from ..errors import ClassicError
from ..features import spelling
from .view import GROUP


class Occurrence(NamedTuple):
    """A token of the word, with the lemmas on its `left` and its `right`, the nearest first."""

    token: Token
    doc_number: int
    left: list[str]
    right: list[str]
    near: list[str]  # those of them that are words, and no stop words


def find_occurrences(
    docs: Iterable[Doc], word: str, pos: str | None, window: int
) -> list[Occurrence]:
    """Return the occurrences of a lemma, each with `window` words on each side.

    A token without a lemma goes by its text.
    """
    if isinstance(docs, Doc) or len(word.split()) != 1:
        raise ClassicError("Give a list of Docs, and a single word.")
    result, is_cased = [], word[1:] != word[1:].lower()
    for number, doc in enumerate(docs):
        tokens, lang = [token for token in doc if not token.is_space], doc.lang_
        forms = [spelling.lower(token.lemma_ or token.text, lang) for token in tokens]
        wanted = spelling.lower(word, lang)
        for i in (i for i, form in enumerate(forms) if form == wanted):
            if is_cased and tokens[i].text != word:
                continue
            if pos in (None, tokens[i].pos_):
                around = range(max(0, i - window), min(i + window + 1, len(tokens)))
                near = [forms[j] for j in around if tokens[j].is_alpha and not tokens[j].is_stop]
                left, right = forms[around.start : i][::-1], forms[i + 1 : around.stop]
                near = [form for form in near if form != wanted]
                result.append(Occurrence(tokens[i], number, left, right, near))
    if not result:
        as_pos = f" as {pos}" if pos else ""
        raise ClassicError(f"{word!r} does not occur in the Docs{as_pos}.")
    return result


def write_senses(labelled: Iterable[tuple[Token, str]]) -> None:
    """Put tokens' keys in their Docs' span groups, in place of any senses that they have."""
    by_doc: dict[int, list[Span]] = {}
    for token, key in labelled:
        by_doc.setdefault(id(token.doc), []).append(Span(token.doc, token.i, token.i + 1, key))
    for spans in by_doc.values():
        doc, taken = spans[0].doc, {span.start for span in spans}
        old = doc.spans.get(GROUP, SpanGroup(doc))
        kept = [span for span in old if taken.isdisjoint(range(span.start, span.end))]
        starts = {span.start_char for span in spans}
        rows = [row for row in old.attrs.get("rows", ()) if row[0] not in starts]
        ordered = sorted([*kept, *spans], key=lambda span: span.start)
        doc.spans[GROUP] = SpanGroup(
            doc, name=GROUP, attrs=old.attrs | {"rows": rows}, spans=ordered
        )
