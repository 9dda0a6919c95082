"""Text as the networks read it: ids that count from the commonest word, with END after each line.

END also stands before a line, so the word before any other is simply the one before it in the text.
"""

from functools import cached_property

import numpy as np
from numpy import ndarray

from ...features.sentences import ranges

END = 0


class Lines:
    """Some lines, end to end."""

    def __init__(self, words: ndarray) -> None:
        self.words = words

    def __len__(self) -> int:
        return len(self.words)

    @cached_property
    def offsets(self) -> ndarray:
        """Where each line starts, and last the length of the text."""
        return np.append([0], np.flatnonzero(self.words == END) + 1)

    @cached_property
    def positions(self) -> ndarray:
        """How many words of its line come before each word."""
        starts = self.offsets[:-1].astype(np.int32).repeat(np.diff(self.offsets))
        return np.arange(len(self), dtype=np.int32) - starts

    def before(self, places: ndarray, distance: int | ndarray = 1) -> ndarray:
        """Return the words that stand so far before these places, or END outside their lines."""
        earlier = self.words.take(places - distance, mode="clip")
        return np.where(self.positions[places] >= distance, earlier, END)

    def chosen(self, lines: ndarray) -> "Lines":
        """Return the lines with these numbers, in this order."""
        return Lines(self.words[ranges(self.offsets[lines], np.diff(self.offsets)[lines])])
