"""What is known about words apart from any task: clusters and vectors, and WordNet."""

from .knowledge import (
    ATTRIBUTES,
    BUNDLED,
    WordKnowledge,
    families,
    find_knowledge,
    load_knowledge,
    restore_knowledge,
)
from .learning import learn_knowledge
from .wordnet import Synset, WordNet, load_wordnet

__all__ = [
    "ATTRIBUTES",
    "BUNDLED",
    "Synset",
    "WordKnowledge",
    "WordNet",
    "families",
    "find_knowledge",
    "learn_knowledge",
    "load_knowledge",
    "load_wordnet",
    "restore_knowledge",
]
