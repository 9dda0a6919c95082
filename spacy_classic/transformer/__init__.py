"""BERT and its relatives: published weights, a tok2vec layer, a pipe, and pretraining."""

from .encoder import Encoder
from .tok2vec import Transformer

__all__ = ["Encoder", "Transformer"]
