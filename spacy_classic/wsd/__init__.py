"""Word senses."""

from .bootstrapping import bootstrap
from .disambiguators import LeskDisambiguator, SupervisedDisambiguator
from .induction import induce_senses
from .view import Sense, get_sense

__all__ = [
    "LeskDisambiguator",
    "Sense",
    "SupervisedDisambiguator",
    "bootstrap",
    "get_sense",
    "induce_senses",
]
