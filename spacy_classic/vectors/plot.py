"""Words in a plane, along the two principal components of their vectors."""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ..io import svg

WIDTH, HEIGHT, MARGIN = 640, 440, 30
# Where a label may go, in turn: how many of its half widths to the right, and lines down
_PLACES = [(0, -1), (0, 1), (1, 0), (-1, 0), (1, -1), (-1, -1), (1, 1), (-1, 1), (0, -2), (0, 2)]


class Picture(str):
    """The text of an SVG picture, which a notebook shows as one."""

    def _repr_svg_(self) -> str:
        return str(self)


def project(vectors: ndarray) -> ndarray:
    """Return each vector's two coordinates, with the same scale on both axes."""
    left, values, _ = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False)
    points = (left * values)[:, :2]
    return np.pad(points, [(0, 0), (0, 2 - points.shape[1])])


def draw(words: Sequence[str], points: ndarray) -> Picture:
    """Draw a dot for each word, and its label where that covers the fewest others."""
    points = points - points.min(axis=0)
    points *= (np.array([WIDTH, HEIGHT]) / points.max(axis=0).clip(min=1e-6)).min()
    halves = np.array([(svg.room(word) / 2, svg.FONT_SIZE / 2) for word in words])
    margin = np.array([2 * halves[:, 0].max(), 1.5 * MARGIN])
    points += margin
    centres, sizes, parts = list(points), [np.full(2, 3.0)] * len(words), []
    for word, point, half in zip(words, points, halves, strict=True):
        options = point + np.array(_PLACES) * [half[0], svg.FONT_SIZE]
        covered = (abs(options[:, None] - np.array(centres)) < half + np.array(sizes)).all(axis=2)
        x, y = options[covered.sum(axis=1).argmin()]
        centres.append(np.array([x, y]))
        sizes.append(half - [svg.GAP / 2, 0])
        parts.append(f'<circle cx="{point[0]:.1f}" cy="{point[1]:.1f}" r="3" fill="#5678c8"/>')
        parts.append(svg.text(word, x, y + svg.FONT_SIZE / 3))
    return Picture(svg.picture(parts, *(points.max(axis=0) + margin)))
