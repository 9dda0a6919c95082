"""Constituency parsing."""

from .cfg_parser import CFGParser
from .chart_view import CKYChart
from .pcfg_parser import PCFGParser
from .settings import PCFGSettings
from .tree import Tree
from .treebank_text import treebank_docs
from .view import bracket_lines, get_tree, set_tree

__all__ = [
    "CFGParser",
    "CKYChart",
    "PCFGParser",
    "PCFGSettings",
    "Tree",
    "bracket_lines",
    "get_tree",
    "set_tree",
    "treebank_docs",
]
