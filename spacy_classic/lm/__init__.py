"""N-gram language models.

These names need no spaCy, so that the `lm` commands start quickly and stay small. A kernel that
scores words itself cimports `_trie`.
"""

from .counting import count_ngrams
from .estimation import estimate
from .model import NgramModel, NgramState, SentenceScores, perplexity
from .settings import NgramSettings
from .text import BOS, EOS, UNK, read_sentences

__all__ = [
    "BOS",
    "EOS",
    "UNK",
    "NgramModel",
    "NgramSettings",
    "NgramState",
    "SentenceScores",
    "count_ngrams",
    "estimate",
    "perplexity",
    "read_sentences",
]
