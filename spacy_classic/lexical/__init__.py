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
from .morphy import base_forms
from .vectors import ppmi, word_vectors
from .wordnet import DOWNLOADS, KINDS, Synset, WordNet, load_wordnet

__all__ = [
    "ATTRIBUTES",
    "BUNDLED",
    "DOWNLOADS",
    "KINDS",
    "Synset",
    "WordKnowledge",
    "WordNet",
    "base_forms",
    "families",
    "find_knowledge",
    "learn_knowledge",
    "load_knowledge",
    "load_wordnet",
    "ppmi",
    "restore_knowledge",
    "word_vectors",
]
