"""Named entities and chunks."""

from .annotation import Layer, Segment, get_segments, has_layer, set_segments, word_marks
from .bilou import BEGIN, INSIDE
from .crf import ChunkerSettings, NERSettings
from .from_trees import CHUNK_TYPES, chunks_of
from .linear import Chunker, EntityRecognizer
from .neural import NeuralEntityRecognizer
from .scorer import by_characters
from .terms import TermFinder, fit_term_finder

__all__ = [
    "BEGIN",
    "CHUNK_TYPES",
    "INSIDE",
    "Chunker",
    "ChunkerSettings",
    "EntityRecognizer",
    "Layer",
    "NERSettings",
    "NeuralEntityRecognizer",
    "Segment",
    "TermFinder",
    "by_characters",
    "chunks_of",
    "fit_term_finder",
    "get_segments",
    "has_layer",
    "set_segments",
    "word_marks",
]
