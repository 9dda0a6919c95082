"""Phrase-based translation."""

from .component import Translator, get_translation
from .decoder import Translation

__all__ = ["Translation", "Translator", "get_translation"]
