"""How entities and chunks lie on a Doc, as a BILOU label for each word."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.span_groups import with_stored
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences, concatenate
from ..io.storage import State
from ..sequence.label_scheme import LabelScheme
from ..sequence.labeller import Labeller, sentence_around
from ..sequence.lattice import Constraints
from .annotation import (
    CHUNKS,
    ENTITY_COLUMNS,
    Layer,
    has_layer,
    mark,
    open_edges,
    token_marks,
    word_marks,
)
from .bilou import BEGIN, INSIDE, OUTSIDE, UNKNOWN, Bilou, Marks

LINKS = ("ENT_KB_ID", "ENT_ID")


class SegmentScheme(LabelScheme):
    """The labels spell out the segments of one layer. The model has a `bilou`."""

    layer: ClassVar[Layer]

    @abstractmethod
    def write_segments(
        self, batch: Batch, starts: ndarray, ends: ndarray, types: ndarray, *, overwrite: bool
    ) -> None:
        """Add these segments of tokens to what the Docs have, or with `overwrite` replace it."""

    def labels(self, model: Any) -> list[str]:
        return model.bilou.types

    def label_names(self, model: Any) -> list[tuple[str, ...]]:
        return [(label, label[2:]) for label in model.bilou.labels]

    def marginal_names(self, model: Any, attribute: str | None) -> list[str]:
        if attribute is not None:
            raise ClassicError(f"attribute is for taggers, and means nothing for {self.layer}.")
        return [*model.bilou.labels, "O"]

    def label_on(self, token: Token, model: Any) -> str:
        return token.ent_type_ if self.layer == Layer.entities else ""

    def has_preset(self, batch: Batch) -> bool:
        if self.layer == Layer.entities:
            return batch.has_any("ENT_IOB")
        return any(self.layer.value in part.doc.spans for part in batch.docs)

    def preset(self, batch: Batch, sentences: Sentences, model: Any) -> Constraints:
        ids = batch.string_ids(model.bilou.types)
        return model.bilou.constraints(word_marks(batch, self.layer), ids, outside=False)

    def starts(self, batch: Batch, *, constrained: bool) -> ndarray:
        """A preset segment is never cut in two."""
        if not constrained:
            return batch.starts
        inside = word_marks(batch, self.layer).iob == INSIDE
        return batch.starts & ~inside | (np.arange(len(batch.words)) == 0)

    def without_preset(self, batch: Batch, labels: ndarray) -> ndarray:
        """A preset segment stays as it is, so its words are O."""
        return np.where(np.isin(word_marks(batch, self.layer).iob, (BEGIN, INSIDE)), 0, labels)

    def write(
        self, batch: Batch, sentences: Sentences, labels: ndarray, model: Any, *, overwrite: bool
    ) -> None:
        firsts, lasts, types = model.bilou.segments(labels)
        starts, ends = batch.words[firsts], batch.words[lasts] + 1
        ids = batch.chosen_ids(model.bilou.types, types)
        self.write_segments(batch, starts, ends, ids, overwrite=overwrite)

    def analysis(self, sent: Doc | Span, batch: Batch, path: list[int], model: Any) -> list[Span]:
        places = (batch.words + (sent.start if isinstance(sent, Span) else 0)).tolist()
        segments = zip(*model.bilou.segments(np.array(path, int)), strict=True)
        types = model.bilou.types
        return [Span(sent.doc, places[i], places[j] + 1, types[k]) for i, j, k in segments]

    def has_gold(self, doc: Doc) -> bool:
        return has_layer(doc, self.layer)

    def gold_labels(self, batch: Batch, model: Any) -> tuple[ndarray, Constraints]:
        gold = self.marked_sentences(batch)
        starts = np.isin(np.arange(len(gold.words)), gold.offsets)
        return starts, gold_constraints(gold, model.bilou, batch.strings)

    def known_values(self, model: Any) -> dict[str, Sequence[str]]:
        return {"ENT_TYPE": model.bilou.types} if self.layer == Layer.entities else {}

    def marked_sentences(self, batch: Batch) -> Sentences:
        """Return the words with their marks as the columns "iob", "type" and "edges"."""
        iob, types = word_marks(batch, self.layer)
        edges = [1, 2] @ open_edges(batch, self.layer)
        sentences = batch.sentences(self.starts(batch, constrained=True))
        return sentences.with_columns(iob=iob, type=types, edges=edges)

    def marked_gold(self, data: TrainingData) -> Sentences:
        """Return the marked sentences of all the gold Docs."""
        return concatenate(list(map(self.marked_sentences, data.gold_batches(self.attributes))))

    def find_labels(self, data: TrainingData) -> tuple[Sentences, State]:
        gold = self.marked_gold(data)
        iob, types = gold.columns["iob"], gold.columns["type"]
        names = sorted(gold.spell(np.unique(types[types != 0])))
        if not names:
            remark = "; every word is O" if iob.any() else ""
            raise data.lacks(f"{self.layer} at all{remark}")
        if not (iob == OUTSIDE).any() and (iob == UNKNOWN).any() and self.layer == Layer.entities:
            raise data.lacks("word that is known to be outside an entity. Label some as O")
        if len(names) == 1 and not np.isin(iob, (OUTSIDE, INSIDE)).any():
            raise ClassicError(
                f"Cannot train {data.name}: the examples have only one label, {names[0]}, so there "
                "is nothing to tell apart."
            )
        return gold, {"types": names}


class EntityScheme(SegmentScheme):
    """The segments are `doc.ents`."""

    layer = Layer.entities
    attributes = ENTITY_COLUMNS

    def write_segments(
        self, batch: Batch, starts: ndarray, ends: ndarray, types: ndarray, *, overwrite: bool
    ) -> None:
        old_iob, old_types = token_marks(batch, self.layer)
        new_types = np.zeros(len(old_iob), np.uint64)
        iob = new_types + np.uint64(OUTSIDE)
        if not overwrite and batch.has_any("ENT_IOB"):
            kept = old_iob % 2 == 1  # B and I are odd
            iob[kept], new_types[kept] = old_iob[kept], old_types[kept]
            # A preset entity of nothing but whitespace is hidden from the model, and in the way.
            before = np.append([0], np.cumsum(kept))
            free = before[starts] == before[ends]
            starts, ends, types = starts[free], ends[free], types[free]
        mark(Marks(iob, new_types), starts, ends, types)
        links = dict.fromkeys(LINKS, np.zeros_like(iob)) if overwrite else {}
        batch.write(ENT_IOB=iob, ENT_TYPE=new_types, **links)


class ChunkScheme(SegmentScheme):
    """The segments are `doc.spans["chunks"]`."""

    layer = Layer.chunks

    def write_segments(
        self, batch: Batch, starts: ndarray, ends: ndarray, types: ndarray, *, overwrite: bool
    ) -> None:
        for doc, group in zip(batch.docs, batch.groups(CHUNKS, starts, ends, types), strict=True):
            doc.spans[CHUNKS] = group if overwrite else with_stored(group)


def gold_constraints(gold: Sentences, bilou: Bilou, strings: Any) -> Constraints:
    """Return the labels that each word of some marked sentences may have."""
    ids = np.array([strings.add(type) for type in bilou.types], np.uint64)
    marks = Marks(gold.columns["iob"], gold.columns["type"])
    return bilou.constraints(marks, ids, outside=True, edges=gold.columns["edges"])


def segment_confidence(labeller: Labeller[Any], span: Span) -> float:
    """Return the probability that exactly these words are a segment with the span's label."""
    if not (isinstance(span, Span) and span.label):
        raise ClassicError("confidence takes a Span with a label, such as one of doc.ents.")
    model, sent = labeller.get_model(), sentence_around(span)
    batch, sentence = labeller.sentence(sent, model)
    lattice, emissions = model.chain(sentence)
    first, end = batch.words.searchsorted([span.start - sent.start, span.end - sent.start])
    if first == end or span.label_ not in model.bilou.types:
        return 0.0
    iob, types = np.zeros((2, len(emissions)), np.uint64)
    iob[first:end], types[first:end] = INSIDE, span.label
    iob[first] = BEGIN
    ids = batch.string_ids(model.bilou.types)
    only = model.bilou.constraints(Marks(iob, types), ids, outside=False).apply(emissions)
    offsets = np.arange(3) * len(emissions)
    log_z = lattice.posteriors(np.vstack([only, emissions]), offsets).log_z
    return min(1.0, float(np.exp(log_z[0] - log_z[1])))
