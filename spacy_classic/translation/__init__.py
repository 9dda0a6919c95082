"""Phrase-based translation, and what any translator needs: pairs, a view and a scorer."""

from .component import Translator
from .decoder import Translation
from .examples import sentence_pairs, spaced_pairs
from .scorer import score_bleu
from .view import get_translation, set_translation

__all__ = [
    "Translation",
    "Translator",
    "get_translation",
    "score_bleu",
    "sentence_pairs",
    "set_translation",
    "spaced_pairs",
]
