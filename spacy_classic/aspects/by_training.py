"""Aspects by the models of trained.py, to and from Docs."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span

from ..core.batch import Batch, batches
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import concatenate
from ..sentiment import lexicon_state
from ..spans import BEGIN, INSIDE, Layer, fit_term_finder, has_layer, word_marks
from .polarity import FeatureValues, fit_polarity
from .trained import ContextReader, TrainedAspects, TrainedState


def fit_aspects(data: TrainingData, settings: Any, lang: str) -> TrainedState:
    """Fit the CRF that finds aspects and the classifier of their polarity to labelled examples."""
    docs = (eg.reference for eg in data.examples() if has_layer(eg.reference, Layer.aspects))
    parts = []
    for batch in (Batch(group, ["SPACY"]) for group in batches(docs, 1000)):
        iob, types = word_marks(batch, Layer.aspects)
        sentences = batch.sentences(batch.starts & (iob != INSIDE))
        parts.append(sentences.with_columns(iob=iob, type=types))
    gold = concatenate(parts)
    iob = gold.columns["iob"]
    starts, stops = (
        np.flatnonzero(iob == BEGIN),
        np.append(np.flatnonzero(iob != INSIDE), [len(iob)]),
    )
    ends, labels = stops[stops.searchsorted(starts, side="right")], gold.columns["type"][starts]
    if not len(starts):
        raise data.lacks("aspects in their span groups")
    if not labels.all():
        raise ClassicError(f"Cannot train {data.name}: an aspect has no polarity as its label.")
    finder = fit_term_finder(
        gold, iob, settings.knowledge, lang=lang, seed=data.seed, title=data.name
    )
    sentiment = lexicon_state(settings.lexicon, lang, settings.encoding)
    rows = list(ContextReader(finder, sentiment).features(gold, starts, ends))
    polarity = fit_polarity(rows, gold.spell(labels), settings.l2)
    return {"finder": finder, "sentiment": sentiment, "polarity": polarity}


def find_spans(docs: Sequence[Doc], model: TrainedAspects) -> list[list[Span]]:
    """Return each Doc's aspects, without their labels."""
    batch, result = Batch(docs, ["SPACY"]), [list[Span]() for _ in docs]
    firsts, lasts = model.finder.find(batch.sentences())
    owners, starts, ends = batch.doc_of_word[firsts], batch.words[firsts], batch.words[lasts] + 1
    for d, start, end in zip(owners.tolist(), starts.tolist(), ends.tolist(), strict=True):
        result[d].append(Span(docs[d], start - batch.doc_offsets[d], end - batch.doc_offsets[d]))
    return result


def span_features(
    parts: Sequence[Doc | Span], spans: Sequence[Sequence[Span]], model: TrainedAspects
) -> Iterator[FeatureValues]:
    """Yield the features of each part's spans, end to end."""
    batch = Batch(parts, ["SPACY"])
    tokens = [
        [i + at - getattr(part, "start", 0) for i in (span.start, span.end)]
        for part, at, group in zip(parts, batch.doc_offsets, spans, strict=False)
        for span in group
    ]
    edges: ndarray = batch.words.searchsorted(np.array(tokens, int).reshape(-1, 2).T)
    if (edges[0] == edges[1]).any():
        raise ClassicError("An aspect must have a word, and not only whitespace.")
    return model.reader.features(batch.sentences(), *edges)
