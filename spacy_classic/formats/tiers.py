"""A sentence as one SVG picture: arcs above its words, and tags and rows of spans below them."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple
from unicodedata import bidirectional

import numpy as np
from spacy.tokens import Token

from ..core.words import form
from ..io import svg

SMALL = 0.75  # the size of labels, as a share of the words'
ROW, RISE = 20, 19  # the height of a row of labels, and of a level of arcs
MARGIN = 80  # for the names of the rows

_SMALL = f'font-size="{SMALL * svg.FONT_SIZE:g}"'
_FAINT = f'{_SMALL} opacity="0.65"'


class Bar(NamedTuple):
    """Over the words start:end. The colour is CSS's, and the note shows under the pointer."""

    start: int
    end: int
    label: str
    colour: str
    note: str = ""


def picture(words: Sequence[Token], tiers: Mapping[str, Sequence[Bar]]) -> str:
    """Return the SVG of a sentence's words, arcs and tags, with a named row for each tier."""
    labels = _labels(words)
    edges = _edges(words, labels, [bar for bars in tiers.values() for bar in bars])
    if _is_right_to_left(words):
        edges = [MARGIN + edges[-1] - edge for edge in edges]
    middles = [(edges[i] + edges[i + 1]) / 2 for i in range(len(words))]

    parts, y = _arcs(words, middles)
    y += svg.FONT_SIZE + 2
    parts += (svg.text(form(word), x, y) for word, x in zip(words, middles, strict=True))
    for name, cells in labels.items():
        y += ROW - 3
        parts.append(_name(name, y))
        parts += (svg.text(cell, x, y, _FAINT) for cell, x in zip(cells, middles, strict=True))
    for name, bars in tiers.items():
        levels = _levels([(bar.start, bar.end) for bar in bars], len(words))
        if bars:
            parts.append(_name(name, y + ROW))
        for bar, level in zip(bars, levels, strict=True):
            left, right = sorted((edges[bar.start], edges[bar.end]))
            parts += _bar(bar, left, right, y + ROW * level)
        y += ROW * max(levels, default=0)
    return svg.picture(parts, max(edges), y + 8)


def _is_right_to_left(words: Sequence[Token]) -> bool:
    """By the first letter that has a direction, as a browser decides."""
    kinds = (bidirectional(letter) for word in words for letter in word.text)
    return next((kind for kind in kinds if kind in ("L", "R", "AL")), "L") != "L"


def _labels(words: Sequence[Token]) -> dict[str, list[str]]:
    rows = {
        "lemmas": [word.lemma_ for word in words],
        "tags": [word.tag_ for word in words],
        "UPOS": [word.pos_ for word in words],
    }
    return {name: cells for name, cells in rows.items() if any(cells)}


def _edges(words: Sequence[Token], labels: dict[str, list[str]], bars: list[Bar]) -> list[float]:
    """Each word's column is wide enough for all that is written in it."""
    widths = [svg.room(form(word)) for word in words]
    for cells in (*labels.values(), [word.dep_ for word in words]):
        widths = [max(w, SMALL * svg.room(cell)) for w, cell in zip(widths, cells, strict=True)]
    for bar in bars:
        lack = SMALL * svg.room(bar.label) - sum(widths[bar.start : bar.end])
        widths[bar.start] += max(lack, 0)
    return list(accumulate(widths, initial=MARGIN))


def _levels(stretches: Sequence[tuple[int, int]], length: int) -> list[int]:
    """From 1. Each stretch lies beyond the shorter ones that it overlaps."""
    taken, levels = np.zeros(length, int), [0] * len(stretches)
    for k, (start, end) in sorted(enumerate(stretches), key=lambda item: item[1][1] - item[1][0]):
        taken[start:end] = levels[k] = 1 + int(taken[start:end].max())
    return levels


def _arcs(words: Sequence[Token], middles: Sequence[float]) -> tuple[list[str], float]:
    """Return them with their height. An arc's label is beside the arrow to its dependent."""
    places = {word.i: i for i, word in enumerate(words)}
    arcs = [
        (i, places[word.head.i])
        for i, word in enumerate(words)
        if word.dep and word.head.i != word.i and word.head.i in places
    ]
    levels = _levels([(min(arc), max(arc)) for arc in arcs], len(words))
    base, parts = RISE * max(levels, default=0) + (ROW if arcs else 0), []
    for (child, head), level in zip(arcs, levels, strict=True):
        to, top = middles[child], base - RISE * level - 4
        turn = 5 if to > middles[head] else -5
        start = middles[head] + 1.4 * turn
        parts.append(
            f'<path d="M{start:.0f} {base}V{top + 5}q0 -5 {turn} -5H{to - turn:.0f}q{turn} 0 '
            f'{turn} 5V{base}m-3 -5l3 5l3 -5" fill="none" stroke="gray"/>'
        )
        side = f' text-anchor="{"end" if turn > 0 else "start"}"'
        parts.append(svg.text(words[child].dep_, to + turn, top - 3, _SMALL + side))
    return parts, base


def _bar(bar: Bar, left: float, right: float, y: float) -> Iterator[str]:
    yield f"<g>{svg.title(bar.note or bar.label)}"
    yield (
        f'<rect x="{left + 2:.0f}" y="{y - 12:.0f}" width="{right - left - 4:.0f}" height="16" '
        f'rx="4" fill="{bar.colour}" opacity="0.3"/>'
    )
    yield svg.text(bar.label, (left + right) / 2, y, _SMALL) + "</g>"


def _name(name: str, y: float) -> str:
    return svg.text(name, 0, y, f'{_FAINT} text-anchor="start"')
