"""Choosing links from the two directions' posteriors."""

from typing import NamedTuple

from numpy import ndarray

from ..errors import ClassicError
from ._links import grow, likeliest

# How many of a link's words must be without one, for the last step of growing to add it.
_GROWING = {"grow-diag": 0, "grow-diag-final": 1, "grow-diag-final-and": 2}
METHODS = ("posterior", "forward", "reverse", "intersection", "union", *_GROWING)


class Decoding(NamedTuple):
    """One method keeps the links above a threshold. The rest start from each word's likeliest."""

    method: str = "posterior"
    threshold: float = 0.45

    @classmethod
    def default(cls, direction: str) -> "Decoding":
        return cls("posterior" if direction == "both" else direction)

    def but(self, method: str | None, threshold: float | None) -> "Decoding":
        return Decoding(method or self.method, self.threshold if threshold is None else threshold)

    def check(self, direction: str) -> None:
        if self.method not in METHODS:
            raise ClassicError(f"symmetrize is {self.method!r}, not one of {', '.join(METHODS)}.")
        if not 0 < self.threshold < 1:
            raise ClassicError(f"threshold is {self.threshold}, but must be between 0 and 1.")
        if direction != "both" and self.method not in ("posterior", direction):
            raise ClassicError(
                f"{self.method} needs a direction that the model lacks: it has only the "
                f"{direction} one. Train it in both."
            )

    def marks(self, p: ndarray, combined: ndarray, starts: ndarray) -> ndarray:
        """Which cells are links, given p[direction, cell] and each cell's combined posterior."""
        if self.method == "posterior":
            return combined > self.threshold
        if self.method in ("forward", "reverse"):
            direction = int(self.method == "reverse")
            return likeliest(p[direction], starts, direction)
        return symmetrize(
            likeliest(p[0], starts, 0), likeliest(p[1], starts, 1), starts, self.method
        )


def symmetrize(forward: ndarray, reverse: ndarray, starts: ndarray, method: str) -> ndarray:
    if method in _GROWING:
        return grow(forward, reverse, starts, _GROWING[method])
    return forward & reverse if method == "intersection" else forward | reverse
