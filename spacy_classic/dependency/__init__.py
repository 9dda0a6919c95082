"""Dependency parsing."""

from .component import Arc
from .linear import ParserSettings
from .linear_parser import DependencyParser
from .neural_parser import NeuralDependencyParser
from .noun_chunks import use_ud_rules
from .templates import TEMPLATES
from .trace import Trace

__all__ = [
    "TEMPLATES",
    "Arc",
    "DependencyParser",
    "NeuralDependencyParser",
    "ParserSettings",
    "Trace",
    "use_ud_rules",
]
