"""Coreference."""

from .characters import Character
from .component import Coreference
from .metrics import scores, tallies
from .store import GROUP, Mention, get_mentions, set_mentions
from .triples import Triple, get_triples
from .view import Cluster, Coref, colour_of, get_coref

__all__ = [
    "GROUP",
    "Character",
    "Cluster",
    "Coref",
    "Coreference",
    "Mention",
    "Triple",
    "colour_of",
    "get_coref",
    "get_mentions",
    "get_triples",
    "scores",
    "set_mentions",
    "tallies",
]
