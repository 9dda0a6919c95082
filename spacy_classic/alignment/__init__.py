"""Word alignment.

These names need no spaCy, so that the `align` command starts quickly and stays small. The
component and the views of a Doc are imported from `component` and `view`.
"""

from .bitext import MAX_LENGTH, Bitext, Pair
from .decoding import METHODS, Decoding
from .model import FACTORY, Aligned, AlignmentModel
from .settings import AlignerSettings
from .training import fit_aligner

__all__ = [
    "FACTORY",
    "MAX_LENGTH",
    "METHODS",
    "Aligned",
    "AlignerSettings",
    "AlignmentModel",
    "Bitext",
    "Decoding",
    "Pair",
    "fit_aligner",
]
