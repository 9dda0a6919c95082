"""Sentences, lemmas, stems and tokenizers."""

from ..features.stemming import stem
from .lemmatizer import Lemmatizer
from .pretokenized import Pretokenized
from .senter import Senter
from .social import SocialTokenizer

__all__ = ["Lemmatizer", "Pretokenized", "Senter", "SocialTokenizer", "stem"]
