"""BERT and its relatives: published weights, a tok2vec layer, a pipe, and pretraining."""

from .encoder import Encoder
from .extra import library
from .pairs import own_encoder, pair_windows
from .picture import Attention
from .pretraining import Epoch, PretrainingSettings, pretrain
from .saving import check_model_folder, save_model
from .tok2vec import Transformer

__all__ = [
    "Attention",
    "Encoder",
    "Epoch",
    "PretrainingSettings",
    "Transformer",
    "check_model_folder",
    "library",
    "own_encoder",
    "pair_windows",
    "pretrain",
    "save_model",
]
