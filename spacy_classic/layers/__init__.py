"""thinc layers, written against `ops.xp`, and the bases of the components that train them."""

from .attention import SpanAttention, SpannedVectors, attend
from .blocks import DecoderBlock, Decoding, EncoderBlock
from .component import NeuralComponent
from .crf import CRFTransitions, Potentials, crf_loss
from .dense import Dense, Window
from .embed import Embed
from .from_docs import AsTok2Vec, FromDocs, WithStaticVectors
from .gold import GoldBatch, gold_words
from .labeller import NeuralChain, NeuralLabeller
from .lstm import LSTM, BiLSTM, LSTMState, run_lstm, step_lstm
from .multihead import Attending, MultiHeadAttention, scaled_dot_product
from .norm import Norm
from .pooling import MaxPool
from .positions import LearnedPositions, SinusoidalPositions, position_vectors
from .words import Words

__all__ = [
    "LSTM",
    "AsTok2Vec",
    "Attending",
    "BiLSTM",
    "CRFTransitions",
    "DecoderBlock",
    "Decoding",
    "Dense",
    "Embed",
    "EncoderBlock",
    "FromDocs",
    "GoldBatch",
    "LSTMState",
    "LearnedPositions",
    "MaxPool",
    "MultiHeadAttention",
    "NeuralChain",
    "NeuralComponent",
    "NeuralLabeller",
    "Norm",
    "Potentials",
    "SinusoidalPositions",
    "SpanAttention",
    "SpannedVectors",
    "Window",
    "WithStaticVectors",
    "Words",
    "attend",
    "crf_loss",
    "gold_words",
    "position_vectors",
    "run_lstm",
    "scaled_dot_product",
    "step_lstm",
]
