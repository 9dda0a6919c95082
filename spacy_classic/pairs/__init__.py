"""Scoring or labelling two texts: a Doc, and its `._.target`."""

from .component import MATCH, PairScorer

__all__ = ["MATCH", "PairScorer"]
