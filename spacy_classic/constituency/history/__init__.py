"""History-based constituency parsing."""

from .component import HistoryParser
from .model import HistorySettings

__all__ = ["HistoryParser", "HistorySettings"]
