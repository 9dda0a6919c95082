"""Tokenizers, sentences, lemmas and stems."""

from ..features.stemming import stem
from .lemmatizer import Lemmatizer
from .pretokenized import Pretokenized
from .rules import RuleTokenizer, rule_tokenizer
from .senter import Senter
from .social import SocialTokenizer
from .tokens.pieces import share_spelling
from .tokens.tokenizer import Tokenizer

__all__ = [
    "Lemmatizer",
    "Pretokenized",
    "RuleTokenizer",
    "Senter",
    "SocialTokenizer",
    "Tokenizer",
    "rule_tokenizer",
    "share_spelling",
    "stem",
]
