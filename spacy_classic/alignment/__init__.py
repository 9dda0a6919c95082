"""Word alignment.

These names need no spaCy, so that the `align` command starts quickly and stays small. The
component and the views of a Doc are imported from `component` and `view`.
"""

from .bitext import MAX_LENGTH, Bitext, Pair
from .decoding import METHODS, Decoding
from .model import FACTORY, Aligned, AlignerState, AlignmentModel
from .positions import TABLE_LENGTH, position_tables
from .settings import AlignerSettings
from .training import AlignerTraining, fit_aligner

__all__ = [
    "FACTORY",
    "MAX_LENGTH",
    "METHODS",
    "TABLE_LENGTH",
    "Aligned",
    "AlignerSettings",
    "AlignerState",
    "AlignerTraining",
    "AlignmentModel",
    "Bitext",
    "Decoding",
    "Pair",
    "fit_aligner",
    "position_tables",
]
