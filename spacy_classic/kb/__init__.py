"""Questions to a knowledge base, by way of logical forms."""

from .component import FactAnswerer
from .facts import read_facts
from .forms import Form, parse_form
from .graph import Fact, Graph
from .model import KBSettings, Reading

__all__ = [
    "Fact",
    "FactAnswerer",
    "Form",
    "Graph",
    "KBSettings",
    "Reading",
    "parse_form",
    "read_facts",
]
