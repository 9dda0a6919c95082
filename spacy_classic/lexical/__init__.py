"""What is known about words apart from any task: clusters and vectors from plain text."""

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

__all__ = [
    "ATTRIBUTES",
    "BUNDLED",
    "WordKnowledge",
    "families",
    "find_knowledge",
    "learn_knowledge",
    "load_knowledge",
    "restore_knowledge",
]
