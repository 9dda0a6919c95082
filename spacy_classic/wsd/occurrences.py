"""The occurrences of one word in some Docs, with the words around each."""

from collections.abc import Iterable
from typing import NamedTuple

from spacy.tokens import Doc, Span, SpanGroup, Token

from ..errors import ClassicError
from ..features import spelling
from .view import GROUP


class Occurrence(NamedTuple):
    """`left` and `right` are the lemmas on each side, the nearest first."""

    token: Token
    doc_number: int
    left: list[str]
    right: list[str]
    near: list[str]  # those of them that are words, and no stop words


def find_occurrences(
    docs: Iterable[Doc], word: str, pos: str | None, reach: int
) -> list[Occurrence]:
    """A token without a lemma goes by its text."""
    if isinstance(docs, Doc) or len(word.split()) != 1:
        raise ClassicError("Give a list of Docs, and a single word.")
    result, is_cased = [], word[1:] != word[1:].lower()
    for number, doc in enumerate(docs):
        tokens, lang = [token for token in doc if not token.is_space], doc.lang_
        forms, wanted = (
            [spelling.lower(t.lemma_ or t.text, lang) for t in tokens],
            spelling.lower(word, lang),
        )
        for i in (i for i, form in enumerate(forms) if form == wanted):
            if is_cased and tokens[i].text != word:
                continue
            if pos in (None, tokens[i].pos_):
                around = range(max(0, i - reach), min(i + reach + 1, len(tokens)))
                near = [forms[j] for j in around if tokens[j].is_alpha and not tokens[j].is_stop]
                left, right = forms[around.start : i][::-1], forms[i + 1 : around.stop]
                result.append(
                    Occurrence(tokens[i], number, left, right, [w for w in near if w != wanted])
                )
    if not result:
        raise ClassicError(f"{word!r} does not occur in the Docs{f' as {pos}' * bool(pos)}.")
    return result


def write_senses(labelled: Iterable[tuple[Token, str]]) -> None:
    """Put them in their Docs' span groups, in place of any senses that the tokens have."""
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
