"""Language models that learn by gradient: log-linear, a fixed window, an LSTM and a Transformer."""

from .model import NeuralModel
from .settings import (
    ARCHITECTURES,
    LogLinearSettings,
    LSTMSettings,
    TransformerSettings,
    WindowSettings,
)
from .training import train

__all__ = [
    "ARCHITECTURES",
    "LSTMSettings",
    "LogLinearSettings",
    "NeuralModel",
    "TransformerSettings",
    "WindowSettings",
    "train",
]
