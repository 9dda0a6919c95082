"""Precision, recall and F1 of whole segments, as `conlleval` counts them."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..core.scoring import letter_offsets
from .annotation import Layer, Segment, get_segments, has_layer

KEYS = {Layer.entities: "ents", Layer.chunks: "spans_chunks"}


def score_spans(examples: Iterable[Example], *, layer: Layer, **kwargs: Any) -> dict[str, Any]:
    """Score a layer's segments. One that touches an unlabelled word is neither right nor wrong."""
    by_type: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        if has_layer(example.reference, layer):
            gold, unknown = by_characters(example.reference, layer)
            found, _ = by_characters(example.predicted, layer)
            for segment in found - {Segment(*segment[:3]) for segment in gold}:
                by_type[segment.label].fp += unknown.isdisjoint(range(segment.start, segment.end))
            for segment in gold:
                is_open = segment.open_start or segment.open_end
                is_found = segment in found or (is_open and any(_fits(f, segment) for f in found))
                by_type[segment.label].tp += is_found
                by_type[segment.label].fn += not is_found
    total, key = sum(by_type.values(), PRFScore()), KEYS[layer]
    scores: dict[str, Any] = {f"{key}_{name}": value for name, value in total.to_dict().items()}
    scores[f"{key}_per_type"] = {name: by_type[name].to_dict() for name in sorted(by_type)}
    return scores if len(total) else dict.fromkeys(scores)


def make_entity_scorer() -> Callable:
    """Return the scorer that is registered as `spacy_classic.EntityScorer.v1`."""
    return partial(score_spans, layer=Layer.entities)


def make_chunk_scorer() -> Callable:
    """Return the scorer that is registered as `spacy_classic.ChunkScorer.v1`."""
    return partial(score_spans, layer=Layer.chunks)


def _fits(found: Segment, gold: Segment) -> bool:
    starts = found.start == gold.start or (gold.open_start and found.start < gold.start)
    ends = found.end == gold.end or (gold.open_end and found.end > gold.end)
    return starts and ends and found.label == gold.label


def by_characters(doc: Doc, layer: Layer) -> tuple[set[Segment], set[int]]:
    """Return the segments and what is unlabelled, by offsets in the text without whitespace."""
    at = letter_offsets(doc)
    segments, unknown = get_segments(doc, layer)
    characters = {i for token in unknown for i in range(at[token], at[token + 1])}
    return {s._replace(start=at[s.start], end=at[s.end]) for s in segments}, characters
