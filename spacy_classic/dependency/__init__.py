"""Dependency parsing."""

from .component import DependencyParser
from .greedy import ParserSettings

__all__ = ["DependencyParser", "ParserSettings"]
