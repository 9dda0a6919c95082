"""`doc.noun_chunks` on Universal Dependencies.

A chunk is a noun or a pronoun with the modifiers before it, and the rest of its name after it.
spaCy's rules for English and German expect other relations. They are kept for Docs that have those.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from spacy.errors import Errors
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

from ..core.relations import MARK, evidence_of_ud, is_for_other_relations
from ..core.words import is_word

_NOUNS = ("NOUN", "PROPN", "PRON")
_BEFORE = ("det", "amod", "compound", "nummod", "nmod:poss", "nmod:desc", "clf", "flat", "goeswith")
_AFTER = ("flat", "compound", "goeswith")

Chunks = Iterator[tuple[int, int, int]]


@dataclass(frozen=True)
class NounChunkRules:
    """A vocabulary's rules for noun chunks: ours, unless a Doc shows that it needs the `stock`."""

    stock: Callable[[Doc | Span], Chunks] | None
    prefers_ud = True

    def __call__(self, part: Doc | Span) -> Chunks:
        if not part.doc.has_annotation("DEP"):
            raise ValueError(Errors.E029)
        return self.stock(part) if self.stock and evidence_of_ud(part.doc) < 0 else _chunks(part)


def use_ud_rules(vocab: Vocab) -> Callable | None:
    """Give a vocabulary these rules for its new Docs, if it needs them. Return its rules."""
    if is_for_other_relations(vocab.get_noun_chunks):
        vocab.get_noun_chunks = NounChunkRules(vocab.get_noun_chunks)  # type: ignore
    return vocab.get_noun_chunks


def give_rules(doc: Doc) -> None:
    """Make sure that a Doc that we have parsed has the same chunks with any vocabulary.

    A few words may have only relations that every scheme has. If spaCy's rules would then give
    other chunks, the Doc is marked.
    """
    doc.noun_chunks_iterator = rules = use_ud_rules(doc.vocab)  # type: ignore[attr-defined]
    stock = rules.stock if isinstance(rules, NounChunkRules) else None
    if stock and len(doc) and not evidence_of_ud(doc) and [*stock(doc)] != [*_chunks(doc)]:
        doc.spans[MARK] = []


def noun_chunks(part: Doc | Span) -> Iterator[Span]:
    """Yield the chunks of a Doc or a Span, in time that only its sentences take."""
    doc, span = part.doc, part[:]
    if len(span):
        around = span if part is doc else doc[span[0].sent.start : span[-1].sent.end]
        inside = (c for c in _chunks(around) if span.start <= c[0] and c[1] <= span.end)
        yield from [Span(doc, *chunk) for chunk in inside]


def _chunks(part: Doc | Span) -> Chunks:
    chunks: list[tuple[int, int]] = []
    for head in filter(_is_noun, part):
        start, end = head.i, head.i + 1
        for child in reversed(list(head.lefts)):
            if _has(child, _BEFORE) and child.right_edge.i == start - 1:
                start = child.left_edge.i
            elif child.dep_ == "punct" and child.i == start - 1 and _follows_modifier(child):
                start = child.i
        for child in head.rights:
            if _has(child, _AFTER) and child.left_edge.i == end:
                end = child.right_edge.i + 1
        while chunks and chunks[-1][0] >= start:  # a possessor or a compound is part of this one
            chunks.pop()
        if not chunks or chunks[-1][1] <= start:
            chunks.append((start, end))
    label = part.doc.vocab.strings.add("NP")
    for start, end in chunks:
        words = [token.i for token in part.doc[start:end] if is_word(token)]
        yield from [(words[0], words[-1] + 1, label)] if words else ()


def _is_noun(token: Token) -> bool:
    return (token.pos_ in _NOUNS or token.text == "%") and not _has(token, ("expl",))


def _has(token: Token, relations: tuple[str, ...]) -> bool:
    return token.dep_ in relations or token.dep_.partition(":")[0] in relations


def _follows_modifier(mark: Token) -> bool:
    """As the comma of "a big, old house"."""
    return any(_has(left, _BEFORE) for left in mark.head.lefts if left.i < mark.i)
