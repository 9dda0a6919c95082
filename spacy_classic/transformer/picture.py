"""Attention weights, and their picture."""

from dataclasses import dataclass

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..io import svg

ROW, SPAN, FAINTEST = 20, 220, 0.02


@dataclass(frozen=True, eq=False)
class Attention:
    """`weights[layer, head, i, j]` is how much piece i attends to piece j. Each row sums to 1."""

    pieces: list[str]
    weights: ndarray

    def __repr__(self) -> str:
        layers, heads, *_ = self.weights.shape
        return f"Attention({layers} layers of {heads} heads over {' '.join(self.pieces)!r})"

    def svg(self, layer: int = -1, head: int | None = None) -> str:
        """Draw a line from each piece on the left to those that it attends to on the right.

        Without a head, it shows the mean of the layer's heads.
        """
        layers, heads, *_ = self.weights.shape
        if not (-layers <= layer < layers and -heads <= (head or 0) < heads):
            raise ClassicError(f"There are {layers} layers of {heads} heads, numbered from 0.")
        weights = self.weights[layer].mean(axis=0) if head is None else self.weights[layer, head]
        side, parts = max(map(svg.room, self.pieces)), []
        for i, j in np.argwhere(weights >= FAINTEST).tolist():
            ends = side, ROW * (i + 1) - 5, side + SPAN, ROW * (j + 1) - 5
            parts.append(svg.line(*ends, opacity=float(weights[i, j] / weights.max())))
        for i, piece in enumerate(self.pieces, 1):
            parts.append(svg.text(piece, side - 5, ROW * i, 'text-anchor="end"'))
            parts.append(svg.text(piece, side + SPAN + 5, ROW * i, 'text-anchor="start"'))
        return svg.picture(parts, 2 * side + SPAN, ROW * len(self.pieces) + 10)

    def _repr_svg_(self) -> str:
        return self.svg()
