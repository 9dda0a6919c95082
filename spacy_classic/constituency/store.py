"""Trees on a Doc.

The span group "constituents" holds the phrases in pre-order, and the tokens hold the tags. The
group's attrs["trees"] has a record for each finished tree, under its first word's character offset:

    size        its numbers of words and of phrases. If they have changed, it is not finished.
    in_pieces   true if the parser had to put it together from parts
    shape       the whole tree, where phrases and tags cannot tell it: a label for each opening
                bracket, 0 for each word, and 1 for each closing bracket

Phrases without such a record are requirements for a parser. attrs["head_rules"] holds the rules of
a parser that was trained with rules of the user's.
"""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..core.span_groups import Retokenization, saved_spans
from ..core.words import is_word
from ..errors import ClassicError
from .analysis import Analysis, Phrase, crossing, in_preorder
from .steps import CLOSE, Open, Step

GROUP = "constituents"

Record = dict[str, Any]

_WORD, _CLOSE = 0, 1


class StoredTree(NamedTuple):
    """What a Doc has of one sentence. Phrases count its words, which are not whitespace."""

    words: Sequence[Token]
    phrases: Sequence[Phrase]
    record: Record | None

    @property
    def analysis(self) -> Analysis:
        """The words' tags and the phrases."""
        return Analysis([word.tag_ for word in self.words], self.phrases)

    @property
    def shaped(self) -> list[Step] | None:
        """The tree's steps if its record has a shape, and otherwise None."""
        if not self.record or "shape" not in self.record:
            return None
        words = iter(self.words)
        return [
            next(words) if code == _WORD else CLOSE if code == _CLOSE else Open(code)
            for code in self.record["shape"]
        ]


def shape(steps: Iterable[Step]) -> list[str | int]:
    """Return a tree's steps as a record's shape has them."""
    return [s.label if isinstance(s, Open) else _CLOSE if s is CLOSE else _WORD for s in steps]


def words_of(sent: Doc | Span) -> list[Token]:
    """Return the tokens that are not whitespace."""
    return list(filter(is_word, sent))


def read(words: Sequence[Token]) -> StoredTree:
    """Read the sentence of these words, in time that does not grow with the Doc."""
    if not words or GROUP not in words[0].doc.spans:
        return StoredTree(words, [], None)
    group, places = words[0].doc.spans[GROUP], [word.i for word in words]
    phrases = [
        Phrase(bisect_left(places, span.start), bisect_left(places, span.end), span.label_)
        for span in _spans_between(group, places[0], places[-1] + 1)
    ]
    phrases = in_preorder(phrase for phrase in phrases if phrase.start < phrase.end)
    if pair := crossing(phrases):
        first, second = (group.doc[places[p.start] : places[p.end - 1] + 1].text for p in pair)
        raise ClassicError(f"The constituents {first!r} and {second!r} cross, so no tree has both.")
    record = group.attrs.get("trees", {}).get(str(words[0].idx))
    finished = record and list(record["size"]) == [len(words), len(phrases)]
    return StoredTree(words, phrases, record if finished else None)


def fingerprint(sent: Span) -> tuple:
    """Return a value that changes with the sentence's tree, at far less cost than reading that."""
    group = sent.doc.spans[GROUP]
    index = _indexes.get(sent.doc)
    if not index or not index.holds(group, ()):
        index = _index_of(group)
    spans = map(group.__getitem__, index.order[index.between(sent.start, sent.end)])
    first = next(filter(is_word, sent))
    return (
        [(span.start, span.end, span.label) for span in spans],
        [(token.idx, token.orth, token.tag) for token in sent],
        repr(group.attrs.get("trees", {}).get(str(first.idx))),
        group.attrs.get("head_rules"),
        index,
    )


def read_all(doc: Doc) -> Iterator[StoredTree]:
    """Yield each sentence of a Doc that has the group. Without boundaries it is one."""
    if GROUP in doc.spans:
        sents = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
        yield from (read(words) for words in map(words_of, sents) if words)


def write(doc: Doc, sentences: Sequence[StoredTree], *, keep: bool = False, **attrs: Any) -> None:
    """Store these sentences, which are in order. With `keep`, the Doc's other trees stay."""
    if not keep or GROUP not in doc.spans:
        doc.spans[GROUP] = SpanGroup(doc, name=GROUP)
    group = doc.spans[GROUP]
    spans = [
        Span(doc, words[start].i, words[end - 1].i + 1, label)
        for words, phrases, _ in sentences
        for start, end, label in phrases
    ]
    if not len(group):
        group.extend(spans)
    elif sentences and (index := _index_of(group)).furthest_ends[-1] <= sentences[0].words[0].i:
        index.extend(spans)
    elif not (len(sentences) == 1 and _index_of(group).swap(sentences[0].words, spans)):
        spans = _replaced(group, spans, sentences)
        group = doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=group.attrs, spans=spans)
    group.attrs.update(attrs)
    records = group.attrs.setdefault("trees", {})
    for words, phrases, record in sentences:
        records.pop(str(words[0].idx), None)
        if record is not None:
            records[str(words[0].idx)] = record | {"size": [len(words), len(phrases)]}


def _replaced(old: SpanGroup, new: list[Span], sentences: Sequence[StoredTree]) -> list[Span]:
    """The old spans outside these sentences, and the new ones. A user's span keeps its ids."""
    rewritten = bytearray(len(old.doc))
    for words, _, _ in sentences:
        rewritten[words[0].i : words[-1].i + 1] = b"\1" * (words[-1].i + 1 - words[0].i)
    given = {(span.start, span.end, span.label): span for span in old}
    spans = [given.get((span.start, span.end, span.label), span) for span in new]
    spans += [span for span in old if rewritten.find(1, span.start, span.end) < 0]
    return sorted(spans, key=lambda span: (span.start, -span.end))


def extents(doc: Doc) -> list[tuple[int, int]]:
    """Return each phrase's first word and the token after its last."""
    return _index_of(doc.spans[GROUP]).extents if GROUP in doc.spans else []


class _SpanOrder:
    """The order of a group's spans by their first word, which users need not have kept."""

    def __init__(self, group: SpanGroup) -> None:
        self.group, self.n_tokens = group, len(group.doc)
        self.extents = list(map(_extent, _checked(group)))
        self.order = sorted(range(len(group)), key=lambda i: self.extents[i][0])
        self.starts = [self.extents[i][0] for i in self.order]
        self.furthest_ends = list(
            accumulate((self.extents[i][1] for i in self.order), max, initial=0)
        )

    def extend(self, spans: list[Span]) -> None:
        """Add spans in pre-order that come after all the others."""
        self.group.extend(spans)
        for span in spans:
            self.order.append(len(self.extents))
            self.extents.append((span.start, span.end))
            self.starts.append(span.start)
            self.furthest_ends.append(max(self.furthest_ends[-1], span.end))

    def swap(self, words: Sequence[Token], spans: list[Span]) -> bool:
        """Put spans in pre-order in the place of a sentence's, if those are as many, in a row."""
        start, end = words[0].i, words[-1].i + 1
        inside = self.between(start, end)
        places, ends = self.order[inside], self.furthest_ends
        is_alone = ends[inside.start] <= start and ends[inside.stop] <= end
        is_run = bool(places) and places == list(range(places[0], places[0] + len(spans)))
        if not (is_alone and is_run and self.holds(self.group, places)):
            return False
        given = {(s.start, s.end, s.label): s for s in map(self.group.__getitem__, places)}
        if max(span.end for span in spans) != ends[inside.stop]:
            return False
        for k, (i, span) in enumerate(zip(places, spans, strict=True), inside.start):
            kept = given.get((span.start, span.end, span.label), span)
            self.group[i] = kept  # type: ignore[index]
            self.extents[i], self.starts[k] = (span.start, span.end), span.start
            ends[k + 1] = max(ends[k], span.end)
        return True

    def holds(self, group: SpanGroup, places: Sequence[int]) -> bool:
        """Whether it is still right for the group, as far as these spans and the last one show."""
        sizes = len(self.order), self.n_tokens
        if group is not self.group or (len(group), len(group.doc)) != sizes:
            return False
        places = [*places, *range(len(group))[-1:]]
        return [_extent(group[i]) for i in places] == [self.extents[i] for i in places]

    def between(self, start: int, end: int) -> slice:
        return slice(bisect_left(self.starts, start), bisect_left(self.starts, end))


_indexes: WeakKeyDictionary[Doc, _SpanOrder] = WeakKeyDictionary()


def _index_of(group: SpanGroup, start: int = 0, end: int = 0) -> _SpanOrder:
    index = _indexes.get(group.doc)
    if not index or not index.holds(group, index.order[index.between(start, end)]):
        index = _indexes[group.doc] = _SpanOrder(group)
    return index


def _spans_between(group: SpanGroup, start: int, end: int) -> list[Span]:
    index = _index_of(group, start, end)
    inside = index.between(start, end)
    if index.furthest_ends[inside.start] > start or index.furthest_ends[inside.stop] > end:
        raise ClassicError(
            f"A constituent crosses a boundary of the sentence {group.doc[start:end].text[:60]!r}. "
            "Set the sentences first, or parse again with overwrite=True."
        )
    return [group[i] for i in index.order[inside]]


def _checked(group: SpanGroup) -> SpanGroup:
    """A Doc may have been saved with spans that had not followed a merge."""
    spans, offsets = saved_spans(group), group.doc.to_array("IDX").astype(np.int64)
    if any((offsets.searchsorted(spans[f"{e}_char"]) != spans[e]).any() for e in ("start", "end")):
        raise ClassicError(
            "The constituents were made for other tokens. Parse again with overwrite=True."
        )
    return group


def _extent(span: Span) -> tuple[int, int]:
    start, end = span.start, span.end
    while start < end and not is_word(span.doc[start]):
        start += 1
    while start < end and not is_word(span.doc[end - 1]):
        end -= 1
    return start, end


def follow(change: Retokenization, attrs: dict[str, Any], before: ndarray, after: ndarray) -> None:
    """Update the records after retokenizing, so that a finished tree stays finished."""
    old, new = change.old, change.new
    old_words, new_words = np.flatnonzero(old.is_word), np.flatnonzero(new.is_word)
    sources, old_starts = change.sources[new_words], old.starts[old_words]
    phrase_starts = [np.sort(spans["start_char"]) for spans in (before, after)]
    records = {}
    for key, record in attrs.get("trees", {}).items():
        first, (n_words, n_phrases) = old_starts.searchsorted(int(key)), record["size"]
        if not len(words := old_words[first : first + n_words]):
            continue
        edges = old.starts[words[0]], old.ends[words[-1]]
        had, has = (int(np.ptp(starts.searchsorted(edges))) for starts in phrase_starts)
        i, j = sources.searchsorted([words[0], words[-1] + 1]).tolist()
        if had == n_phrases and i < j:
            record = record | {"size": [j - i, has]}
            if "shape" in record:
                copies = np.diff(sources.searchsorted(np.append(words, words[-1] + 1)))
                record["shape"] = _reshaped(record["shape"], iter(copies.tolist()))
            records[str(new.starts[new_words[i]])] = record
    attrs["trees"] = records


def _reshaped(shape: Sequence[str | int], copies: Iterator[int]) -> list[str | int]:
    """Put each word in so many times, and leave out the brackets that are then empty."""
    result: list[str | int] = []
    for code in shape:
        if code == _CLOSE and isinstance(result[-1], str):
            result.pop()
        else:
            result += [code] * (next(copies) if code == _WORD else 1)
    return result
