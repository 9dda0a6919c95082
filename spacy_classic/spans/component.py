"""The base of the components that find entities or chunks."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, SpanGroup, Token

from ..core.batch import Batch
from ..core.span_groups import ordered_spans
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences, concatenate
from ..sequence.labeller import Labeller, Part, sentence_around
from ..sequence.lattice import Constraints
from .annotation import (
    CHUNKS,
    ENTITY_COLUMNS,
    Layer,
    mark,
    open_edges,
    token_marks,
    word_marks,
)
from .scheme import BEGIN, INSIDE, OUTSIDE, UNKNOWN, Marks, Scheme

LINKS = ("ENT_KB_ID", "ENT_ID")


class SpanFinder(Labeller[Any]):
    """Its model has a `scheme`."""

    layer: ClassVar[Layer]

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        return self.with_added_labels(model.scheme.types if model else ())

    def annotate(self, docs: Sequence[Doc], model: Any) -> None:
        batch = self.batch(docs, model)
        starts, constraints, taken = batch.starts, None, None
        if not self.overwrite and token_marks(batch, self.layer).iob.any():
            marks = word_marks(batch, self.layer)
            starts = self.starts(batch, constrained=True)
            constraints, taken = self.preset(batch, model), np.isin(marks.iob, (BEGIN, INSIDE))
        labels = model.decode(self.sentences(batch, model, starts), constraints)
        if taken is not None:
            labels[taken] = 0
        firsts, lasts, types = model.scheme.segments(labels)
        ids = batch.string_ids(model.scheme.types)[types]
        self.write(batch, batch.words[firsts], batch.words[lasts] + 1, ids)

    def write(self, batch: Batch, starts: ndarray, ends: ndarray, types: ndarray) -> None:
        """Add these segments of tokens to what the Docs have, or with `overwrite` replace it."""
        raise NotImplementedError

    def marginals(self, sent: Part, *, constrained: bool = False) -> list[dict[str, float]]:
        """For each token, the probability of O and each type's B, I, L and U, likeliest first."""
        return self.distributions(sent, self.get_model().scheme.labels, "O", constrained)

    def confidence(self, span: Span) -> float:
        """The probability that exactly these words are a segment with the span's label."""
        if not (isinstance(span, Span) and span.label):
            raise ClassicError("confidence takes a Span with a label, such as one of doc.ents.")
        model, sent = self.get_model(), sentence_around(span)
        batch, sentence = self.sentence(sent, model)
        lattice, emissions = model.chain(sentence)
        first, end = batch.words.searchsorted([span.start - sent.start, span.end - sent.start])
        if first == end or span.label_ not in model.scheme.types:
            return 0.0
        iob, types = np.zeros((2, len(emissions)), np.uint64)
        iob[first:end], types[first:end] = INSIDE, span.label
        iob[first] = BEGIN
        ids = batch.string_ids(model.scheme.types)
        only = model.scheme.constraints(Marks(iob, types), ids, outside=False).apply(emissions)
        offsets = np.arange(3) * len(emissions)
        log_z = lattice.posteriors(np.vstack([only, emissions]), offsets).log_z
        return min(1.0, float(np.exp(log_z[0] - log_z[1])))

    def starts(self, batch: Batch, *, constrained: bool) -> ndarray:
        """A preset segment is never cut in two."""
        inside = constrained and word_marks(batch, self.layer).iob == INSIDE
        return batch.starts & ~np.asarray(inside) | (np.arange(len(batch.words)) == 0)

    def own_label(self, token: Token) -> str:
        return token.ent_type_ if self.layer == Layer.entities else ""

    def label_names(self, model: Any) -> list[tuple[str, ...]]:
        return [(label, label[2:]) for label in model.scheme.labels]

    def preset(self, batch: Batch, model: Any) -> Constraints:
        ids = batch.string_ids(model.scheme.types)
        return model.scheme.constraints(word_marks(batch, self.layer), ids, outside=False)

    def analysis(self, sent: Part, batch: Batch, model: Any, path: list[int]) -> list[Span]:
        places = (batch.words + (sent.start if isinstance(sent, Span) else 0)).tolist()
        segments = zip(*model.scheme.segments(np.array(path, int)), strict=True)
        types = model.scheme.types
        return [Span(sent.doc, places[i], places[j] + 1, types[k]) for i, j, k in segments]

    def marked_sentences(self, batch: Batch) -> Sentences:
        """The words with their marks as the columns "iob", "type" and "edges"."""
        iob, types = word_marks(batch, self.layer)
        edges = [1, 2] @ open_edges(batch, self.layer)
        sentences = batch.sentences(self.starts(batch, constrained=True))
        return sentences.with_columns(iob=iob, type=types, edges=edges)

    def marked_gold(self, data: TrainingData) -> Sentences:
        return concatenate(list(map(self.marked_sentences, data.gold_batches(self.writes))))

    def gold(self, data: TrainingData) -> tuple[Sentences, Scheme]:
        gold = self.marked_gold(data)
        iob, types = gold.columns["iob"], gold.columns["type"]
        names = sorted(gold.spell(np.unique(types[types != 0])))
        if not names:
            raise data.lacks(f"{self.layer} at all" + "; every word is O" * bool(iob.any()))
        if not (iob == OUTSIDE).any() and (iob == UNKNOWN).any() and self.layer == Layer.entities:
            raise data.lacks("word that is known to be outside an entity. Label some as O")
        if len(names) == 1 and not np.isin(iob, (OUTSIDE, INSIDE)).any():
            raise ClassicError(
                f"Cannot train {self.name}: the examples have only one label, {names[0]}, so there "
                "is nothing to tell apart."
            )
        return gold, Scheme(names)


def gold_constraints(gold: Sentences, scheme: Scheme, strings: Any) -> Constraints:
    ids = np.array([strings.add(type) for type in scheme.types], np.uint64)
    marks = Marks(gold.columns["iob"], gold.columns["type"])
    return scheme.constraints(marks, ids, outside=True, edges=gold.columns["edges"])


class EntityFinder(SpanFinder):
    layer = Layer.entities
    learns_from = ("ENT_IOB",)
    writes = ENTITY_COLUMNS

    def write(self, batch: Batch, starts: ndarray, ends: ndarray, types: ndarray) -> None:
        old_iob, old_types = token_marks(batch, self.layer)
        kept = (old_iob % 2 == 1) & (not self.overwrite)  # B and I are odd
        iob, new_types = np.where(kept, old_iob, np.uint64(OUTSIDE)), old_types * kept
        # A preset entity of nothing but whitespace is hidden from the model, and may be in the way.
        before = np.append(0, np.cumsum(kept))
        free = before[starts] == before[ends]
        mark(Marks(iob, new_types), starts[free], ends[free], types[free])
        links = dict.fromkeys(LINKS if self.overwrite else (), np.zeros_like(iob))
        batch.write(ENT_IOB=iob, ENT_TYPE=new_types, **links)


class ChunkFinder(SpanFinder):
    layer = Layer.chunks
    learns_from = (CHUNKS,)

    def write(self, batch: Batch, starts: ndarray, ends: ndarray, types: ndarray) -> None:
        cuts = starts.searchsorted(batch.doc_offsets)
        shifts = np.repeat(batch.doc_offsets[:-1], np.diff(cuts))
        columns = [column.tolist() for column in (starts - shifts, ends - shifts, types)]
        for doc, (i, j) in zip(batch.docs, pairwise(cuts.tolist()), strict=True):
            spans = list(map(Span, [doc] * (j - i), *(column[i:j] for column in columns)))
            if CHUNKS in doc.spans and not self.overwrite:
                spans = sorted([*spans, *ordered_spans(doc, CHUNKS)], key=lambda span: span.start)
            doc.spans[CHUNKS] = SpanGroup(doc, name=CHUNKS, spans=spans)
