"""Choosing links from the two directions' posteriors."""

from typing import NamedTuple, TypedDict

from numpy import ndarray

from ..errors import ClassicError, check_choice
from ._links import grow, likeliest

# How many of a link's words must be without one, for the last step of growing to add it.
_GROWING = {"grow-diag": 0, "grow-diag-final": 1, "grow-diag-final-and": 2}
METHODS = ("posterior", "forward", "reverse", "intersection", "union", *_GROWING)


class DecodingState(TypedDict):
    """A Decoding as a model file has it."""

    method: str
    threshold: float


class Decoding(NamedTuple):
    """How links are chosen: by a threshold on their posteriors, or from each word's likeliest."""

    method: str = "posterior"
    threshold: float = 0.45

    @classmethod
    def default(cls, direction: str) -> "Decoding":
        """Return the decoding for a model that was trained in this direction, or in both."""
        return cls("posterior" if direction == "both" else direction)

    def overridden(self, method: str | None, threshold: float | None) -> "Decoding":
        """Return it with this method and this threshold, where they are given."""
        return Decoding(method or self.method, self.threshold if threshold is None else threshold)

    def to_state(self) -> DecodingState:
        """Return it as plain data."""
        return {"method": self.method, "threshold": self.threshold}

    def check(self, direction: str) -> None:
        """Raise a ClassicError unless a model of this direction can be decoded so."""
        check_choice("symmetrize", self.method, METHODS)
        if not 0 < self.threshold < 1:
            raise ClassicError(f"threshold is {self.threshold}, but must be between 0 and 1.")
        if direction != "both" and self.method not in ("posterior", direction):
            raise ClassicError(
                f"{self.method} needs a direction that the model lacks: it has only the "
                f"{direction} one. Train it in both."
            )

    def marks(self, p: ndarray, combined: ndarray, starts: ndarray) -> ndarray:
        """Mark the cells that are links, given p[direction, cell] and the combined posteriors."""
        if self.method == "posterior":
            return combined > self.threshold
        if self.method in ("forward", "reverse"):
            direction = int(self.method == "reverse")
            return likeliest(p[direction], starts, direction)
        return symmetrize(
            likeliest(p[0], starts, 0), likeliest(p[1], starts, 1), starts, self.method
        )


def symmetrize(forward: ndarray, reverse: ndarray, starts: ndarray, method: str) -> ndarray:
    """Join the marks of the two directions' links into one mark for each cell."""
    if method in _GROWING:
        return grow(forward, reverse, starts, _GROWING[method])
    return forward & reverse if method == "intersection" else forward | reverse
