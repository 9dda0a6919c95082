"""Dependency parsing."""

from .component import Arc, DependencyParser
from .linear import ParserSettings
from .noun_chunks import use_ud_rules
from .templates import TEMPLATES
from .trace import Trace

__all__ = ["TEMPLATES", "Arc", "DependencyParser", "ParserSettings", "Trace", "use_ud_rules"]
