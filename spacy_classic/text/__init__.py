"""Sentences, lemmas and tokenizers."""

from .lemmatizer import Lemmatizer
from .pretokenized import Pretokenized
from .senter import Senter

__all__ = ["Lemmatizer", "Pretokenized", "Senter"]
