"""Named entities and chunks."""

from .annotation import Layer, Segment, get_segments, has_layer, set_segments
from .crf import ChunkerSettings, NERSettings
from .from_trees import CHUNK_TYPES, chunks_of
from .linear import Chunker, EntityRecognizer
from .neural import NeuralEntityRecognizer

__all__ = [
    "CHUNK_TYPES",
    "Chunker",
    "ChunkerSettings",
    "EntityRecognizer",
    "Layer",
    "NERSettings",
    "NeuralEntityRecognizer",
    "Segment",
    "chunks_of",
    "get_segments",
    "has_layer",
    "set_segments",
]
