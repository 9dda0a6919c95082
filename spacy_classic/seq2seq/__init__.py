"""Sequence to sequence with attention: LSTMs, the Transformer and the pointer-generator."""

from .component import Seq2Seq
from .model import Output, Seq2SeqModel
from .settings import LSTMSettings, Search, TransformerSettings
from .training import train

__all__ = [
    "LSTMSettings",
    "Output",
    "Search",
    "Seq2Seq",
    "Seq2SeqModel",
    "TransformerSettings",
    "train",
]
