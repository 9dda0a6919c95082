"""Sentences, lemmas, stems and tokenizers."""

from .lemmatizer import Lemmatizer
from .pretokenized import Pretokenized
from .senter import Senter
from .stems import stem

__all__ = ["Lemmatizer", "Pretokenized", "Senter", "stem"]
