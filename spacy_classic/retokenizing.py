"""What we keep on a Doc follows its tokens when they are merged or split.

spaCy leaves a span group as it was, so that its spans point at other words, or past the end of the
Doc, which then cannot be saved. `Doc.retokenize` therefore gives the retokenizer below.

A span that holds a merged token's head word takes the whole token, and any other loses it. So
phrases still nest, and *his* does not become a mention of *his dog*. Spans that only point at
words, such as aspects, grow to the tokens that they touch.
"""

from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, SpanGroup
from spacy.tokens._retokenize import Retokenizer

from .core.span_groups import Retokenization, Tokens, saved_spans, to_spans
from .core.words import GROUP

Place = Callable[[Retokenization, ndarray], ndarray]  # from a group's records to those that stay


def _by_head(change: Retokenization, spans: ndarray) -> ndarray:
    """Of spans that become the same, the widest stays."""
    spans["start"], spans["end"] = change.headed(spans["start_char"], spans["end_char"])
    spans = spans[spans["start"] < spans["end"]]
    widest: dict[tuple[int, int], int] = {}
    sizes = (spans["end_char"] - spans["start_char"]).tolist()
    extents = spans[["start", "end"]].tolist()
    for extent, size in zip(extents, sizes, strict=True):
        widest[extent] = max(size, widest.get(extent, 0))
    is_widest = [widest[extent] == size for extent, size in zip(extents, sizes, strict=True)]
    return spans[np.array(is_widest, bool)]


def _covering(change: Retokenization, spans: ndarray) -> ndarray:
    spans["start"], spans["end"] = change.covering(spans["start_char"], spans["end_char"])
    return spans


def _apart(change: Retokenization, spans: ndarray) -> ndarray:
    """As `_covering`, but a span that would come to overlap the one before it is dropped."""
    order = np.argsort(spans["start_char"], kind="stable")
    ordered = _covering(change, spans)[order]
    first, second = ordered[:-1], ordered[1:]
    overlaps = (second["start"] < first["end"]) & (second["start_char"] >= first["end_char"])
    return np.delete(spans, order[1:][overlaps])


def _exact(change: Retokenization, spans: ndarray) -> ndarray:
    """A sense is that of some words, and not of a token that has swallowed them."""
    spans = _covering(change, spans)
    spans = spans[spans["start"] < spans["end"]]
    starts, ends = change.new.starts[spans["start"]], change.new.ends[spans["end"] - 1]
    return spans[(starts == spans["start_char"]) & (ends == spans["end_char"])]


def _several(change: Retokenization, spans: ndarray) -> ndarray:
    """A multiword token is one only while it has several words, and nothing else is in them."""
    spans = _exact(change, spans)
    return spans[spans["end"] - spans["start"] > 1]


# For each group: how its spans move, and the module whose `follow` moves what its attrs hold.
GROUPS: dict[str, tuple[Place, str | None]] = {
    GROUP: (_several, None),  # first, since the others read the words
    "alignment": (_covering, "alignment.view"),
    "answers": (_covering, None),
    "aspects": (_apart, "spans.annotation"),
    "chunks": (_by_head, "spans.annotation"),
    "constituents": (_by_head, "constituency.store"),
    "coref": (_by_head, "coref.store"),
    "kb_qa": (_covering, None),
    "open_edges": (_covering, "spans.annotation"),
    "senses": (_exact, "spans.annotation"),
    "sentiment": (_covering, None),
    "speakers": (_by_head, None),
    "surprisal": (_covering, "lm.view"),
    "translation": (_covering, None),
}


class FollowingRetokenizer(Retokenizer):
    """spaCy's retokenizer, which then moves our span groups onto the new tokens."""

    def __init__(self, doc: Doc) -> None:
        super().__init__(doc)
        self._doc = doc

    def __exit__(self, *error: Any) -> None:
        old = Tokens(self._doc)
        try:
            super().__exit__(*error)
        finally:  # a split may fail after the merges are made
            # No word can be read through the multiword tokens until they have followed.
            stale = {name: self._doc.spans.pop(name) for name in {GROUP} & self._doc.spans.keys()}
            change = Retokenization(old, self._doc)
            self._doc.spans.update(stale)
            if not np.array_equal(old.starts, change.new.starts):
                for name in filter(self._doc.spans.__contains__, GROUPS):
                    _follow(change, name)


def _follow(change: Retokenization, name: str) -> None:
    """The group is changed in place, since the user may be holding it."""
    (place, module), group = GROUPS[name], change.doc.spans[name]
    before = saved_spans(group)
    after = place(change, before.copy())
    if module and group.attrs:
        import_module(f".{module}", __package__).follow(change, group.attrs, before, after)
    attrs = group.attrs
    group.from_bytes(SpanGroup(change.doc, name=name, spans=to_spans(change.doc, after)).to_bytes())
    group.attrs = attrs
