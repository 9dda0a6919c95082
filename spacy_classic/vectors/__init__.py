"""Word vectors, and the vectors of documents."""

from .evaluation import AnalogyScore, SimilarityScore
from .files import SUFFIXES
from .settings import METHODS, DocVectorSettings, VectorSettings
from .vectors import Vectors
from .vocab import NAME

__all__ = [
    "METHODS",
    "NAME",
    "SUFFIXES",
    "AnalogyScore",
    "DocVectorSettings",
    "SimilarityScore",
    "VectorSettings",
    "Vectors",
]
