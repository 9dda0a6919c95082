"""Coreference."""

from .component import Coreference
from .metrics import scores, tallies
from .store import GROUP, Mention, get_mentions, set_mentions, set_speakers
from .view import Cluster, Coref, colour_of, get_coref

__all__ = [
    "GROUP",
    "Cluster",
    "Coref",
    "Coreference",
    "Mention",
    "colour_of",
    "get_coref",
    "get_mentions",
    "scores",
    "set_mentions",
    "set_speakers",
    "tallies",
]
