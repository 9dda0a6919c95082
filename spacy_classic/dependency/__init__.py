"""Dependency parsing, and the search that other transition parsers share with it."""

from ._machine import LinearMachine
from ._search import Search
from .component import Arc, Parser
from .features import StateFeatures, parse_state_templates, stand_ins, token_columns
from .learning import SearchSettings, action_parts, teach
from .linear import ParserSettings
from .linear_parser import DependencyParser
from .neural_parser import NeuralDependencyParser
from .noun_chunks import use_ud_rules
from .systems import LEFT, MOVES, RIGHT, SHIFT
from .templates import TEMPLATES
from .trace import Step, Trace
from .transitions import MAX_BEAM, check_beam

__all__ = [
    "LEFT",
    "MAX_BEAM",
    "MOVES",
    "RIGHT",
    "SHIFT",
    "TEMPLATES",
    "Arc",
    "DependencyParser",
    "LinearMachine",
    "NeuralDependencyParser",
    "Parser",
    "ParserSettings",
    "Search",
    "SearchSettings",
    "StateFeatures",
    "Step",
    "Trace",
    "action_parts",
    "check_beam",
    "parse_state_templates",
    "stand_ins",
    "teach",
    "token_columns",
    "use_ud_rules",
]
