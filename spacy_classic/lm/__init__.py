"""N-gram language models.

These names need no spaCy, so that the `lm` commands start quickly and stay small. A kernel that
scores words itself cimports `_trie`.
"""

from .estimation import estimate
from .model import NgramModel, Scores, perplexity
from .settings import NgramSettings
from .vocabulary import BOS, EOS, UNK, Vocabulary, read_sentences, read_word_list

__all__ = [
    "BOS",
    "EOS",
    "UNK",
    "NgramModel",
    "NgramSettings",
    "Scores",
    "Vocabulary",
    "estimate",
    "perplexity",
    "read_sentences",
    "read_word_list",
]
