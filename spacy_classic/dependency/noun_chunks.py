"""`doc.noun_chunks` on Universal Dependencies.

A chunk is a noun or a pronoun with the modifiers before it, and the rest of its name after it.
spaCy's rules for English and German expect other relations. They are kept for Docs that have those.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from spacy.errors import Errors
from spacy.tokens import Doc, Span, Token
from spacy.vocab import Vocab

NOT_UD = ("en", "de")  # the languages whose own rules are for another scheme
OTHER_SCHEMES = frozenset({"dobj", "pobj", "prep", "attr", "poss", "nsubjpass", "sb", "oa", "nk"})
UD_ONLY = frozenset({"obj", "obl", "cop", "case", "nmod:poss", "nsubj:pass", "flat"})

_NOUNS = ("NOUN", "PROPN", "PRON")
_BEFORE = ("det", "amod", "compound", "nummod", "nmod:poss", "nmod:desc", "clf", "flat", "goeswith")
_AFTER = ("flat", "compound", "goeswith")

Chunks = Iterator[tuple[int, int, int]]


def use_ud_rules(vocab: Vocab) -> Callable | None:
    """Give a vocabulary these rules for its new Docs, if it needs them. Return its rules."""
    stock: Any = vocab.get_noun_chunks
    if (stock is None or vocab.lang in NOT_UD) and getattr(stock, "func", None) is not noun_chunks:
        vocab.get_noun_chunks = partial(noun_chunks, stock=stock)  # type: ignore[assignment]
    return vocab.get_noun_chunks


def noun_chunks(part: Doc | Span, stock: Callable[[Doc | Span], Chunks] | None = None) -> Chunks:
    if not part.doc.has_annotation("DEP"):
        raise ValueError(Errors.E029)
    if stock and sum((t.dep_ in OTHER_SCHEMES) - (t.dep_ in UD_ONLY) for t in part) > 0:
        yield from stock(part)
        return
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
        words = [token.i for token in part.doc[start:end] if not token.is_space]
        yield from [(words[0], words[-1] + 1, label)] if words else ()


def _is_noun(token: Token) -> bool:
    return (token.pos_ in _NOUNS or token.text == "%") and not _has(token, ("expl",))


def _has(token: Token, relations: tuple[str, ...]) -> bool:
    return token.dep_ in relations or token.dep_.partition(":")[0] in relations


def _follows_modifier(mark: Token) -> bool:
    """As the comma of "a big, old house"."""
    return any(_has(left, _BEFORE) for left in mark.head.lefts if left.i < mark.i)
