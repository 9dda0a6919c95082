"""What is known about words apart from any task: clusters and vectors, and WordNet."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from .descriptions import Described, WordReader, text_hash
from .knowledge import (
    ATTRIBUTES,
    BUNDLED,
    WordKnowledge,
    families,
    find_knowledge,
    load_knowledge,
    restore_knowledge,
)
from .morphy import base_forms
from .people import Being, being_of_name, being_of_noun, title_of
from .wordnet import DOWNLOADS, KINDS, Synset, WordNet, load_wordnet

if TYPE_CHECKING:
    from .clusters import cluster
    from .learning import learn_knowledge
    from .vectors import ppmi, word_vectors

_LEARNING = {
    "cluster": ".clusters",
    "learn_knowledge": ".learning",
    "ppmi": ".vectors",
    "word_vectors": ".vectors",
}

__all__ = [
    "ATTRIBUTES",
    "BUNDLED",
    "DOWNLOADS",
    "KINDS",
    "Being",
    "Described",
    "Synset",
    "WordKnowledge",
    "WordNet",
    "WordReader",
    "base_forms",
    "being_of_name",
    "being_of_noun",
    "cluster",
    "families",
    "find_knowledge",
    "learn_knowledge",
    "load_knowledge",
    "load_wordnet",
    "ppmi",
    "restore_knowledge",
    "text_hash",
    "title_of",
    "word_vectors",
]


def __getattr__(name: str) -> Any:
    """Learning needs scipy, which is slow to import, and using what was learned does not."""
    if name not in _LEARNING:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(_LEARNING[name], __name__), name)
