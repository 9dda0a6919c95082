"""N-gram language models. The neural ones are in `neural`.

These names need no spaCy, so that the `lm` commands start quickly and stay small. A kernel that
scores words itself cimports `_trie`.
"""

from .counting import count_ngrams
from .estimation import estimate
from .model import LanguageModel, NgramModel, NgramState, SentenceScores, load_model, perplexity
from .settings import NgramSettings
from .text import BOS, EOS, UNK, read_sentences

__all__ = [
    "BOS",
    "EOS",
    "UNK",
    "LanguageModel",
    "NgramModel",
    "NgramSettings",
    "NgramState",
    "SentenceScores",
    "count_ngrams",
    "estimate",
    "load_model",
    "perplexity",
    "read_sentences",
]
