"""Phrase-based translation, and what any translator needs: pairs, raw text, a view and BLEU."""

from .component import Translator
from .decoder import Translation
from .detokenizer import Detokenizer, DetokenizerState, fit_detokenizer
from .examples import sentence_pairs, spaced_pairs
from .scorer import score_bleu
from .tokenizer import ParallelTokenizer, target_tokenizer
from .transfer import TransferRule
from .view import get_translation, set_translation

__all__ = [
    "Detokenizer",
    "DetokenizerState",
    "ParallelTokenizer",
    "TransferRule",
    "Translation",
    "Translator",
    "fit_detokenizer",
    "get_translation",
    "score_bleu",
    "sentence_pairs",
    "set_translation",
    "spaced_pairs",
    "target_tokenizer",
]
