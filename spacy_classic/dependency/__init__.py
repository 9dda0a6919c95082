"""Dependency parsing."""

from .component import Arc, Parser
from .linear import ParserSettings
from .linear_parser import DependencyParser
from .neural_parser import NeuralDependencyParser
from .noun_chunks import use_ud_rules
from .templates import TEMPLATES
from .trace import Trace
from .transitions import check_beam

__all__ = [
    "TEMPLATES",
    "Arc",
    "DependencyParser",
    "NeuralDependencyParser",
    "Parser",
    "ParserSettings",
    "Trace",
    "check_beam",
    "use_ud_rules",
]
