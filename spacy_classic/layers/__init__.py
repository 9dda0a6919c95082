"""thinc layers, written against `ops.xp`, and the bases of the components that train them."""

from .attention import SpanAttention, SpannedVectors, attend
from .component import NeuralComponent
from .crf import CRFTransitions, Potentials, crf_loss
from .dense import Dense, Window
from .embed import Embed
from .from_docs import AsTok2Vec, FromDocs, WithStaticVectors
from .gold import GoldBatch, gold_words
from .labeller import NeuralChain, NeuralLabeller
from .lstm import LSTM, BiLSTM, LSTMState, run_lstm, step_lstm
from .pooling import MaxPool
from .words import Words

__all__ = [
    "LSTM",
    "AsTok2Vec",
    "BiLSTM",
    "CRFTransitions",
    "Dense",
    "Embed",
    "FromDocs",
    "GoldBatch",
    "LSTMState",
    "MaxPool",
    "NeuralChain",
    "NeuralComponent",
    "NeuralLabeller",
    "Potentials",
    "SpanAttention",
    "SpannedVectors",
    "Window",
    "WithStaticVectors",
    "Words",
    "attend",
    "crf_loss",
    "gold_words",
    "run_lstm",
    "step_lstm",
]
