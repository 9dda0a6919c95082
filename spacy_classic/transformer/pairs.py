"""An encoder that reads two texts in one window, with a special piece between them."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc
from thinc.api import Model

from ..errors import ClassicError, plain_in_spacy_command
from .alignment import Aligned, align
from .tok2vec import KIND, EncoderShim, Transformer
from .windows import Windows, extents


class PairWindows(NamedTuple):
    """The `rows` of the windows are for the second texts' pieces, which `aligned` has."""

    windows: Windows
    aligned: Aligned
    openings: ndarray  # for each of those pieces, the place of its window's first


def own_encoder(tok2vec: Model | None, name: str | Path | None, window: int) -> Model:
    """Return the Transformer layer that a config gives, or one for a published model's name."""
    with plain_in_spacy_command():
        if (tok2vec is None) == (name is None) or (tok2vec and tok2vec.name != KIND):
            raise ClassicError(
                "Give the model a `name`, or a spacy_classic.Transformer.v1 as `tok2vec`."
            )
    return tok2vec or Transformer(str(name), window=window)


def pair_windows(
    shim: EncoderShim, firsts: Sequence[Doc], seconds: Sequence[Doc], *, whole: bool
) -> PairWindows:
    """Put each first text before the start of its second, or with `whole` before each part of it.

    A first text gets half of the window at most, unless the second leaves more.
    """
    pieces, found, n_pieces = shim.encoder.pieces, [], 0
    aligned, room = align(pieces, seconds, split_tokens=False), shim.window - pieces.pair_room
    for number, (doc, second) in enumerate(zip(firsts, aligned.texts, strict=True)):
        first = pieces.cut(doc.text).ids[: max(room // 2, room - len(second.ids))]
        size = room - len(first)
        parts = extents(len(second.ids), size, size // 3) if whole else [(0, size, range(0))]
        for start, end, kept in parts:
            ids, segments = pieces.frame_pair(first, body := second.ids[start:end], shim.window)
            shift = len(ids) - len(pieces.pair_end) - len(body) - start
            found.append((ids, segments, number, np.array(kept, int), shift, n_pieces))
        n_pieces += len(second.ids)
    found.sort(key=lambda window: len(window[0]))
    offsets = np.cumsum([0, *(len(window[0]) for window in found)])
    rows, openings = np.zeros((2, n_pieces), np.int64)
    for at, (*_, own, shift, before) in zip(offsets.tolist(), found, strict=False):
        rows[before + own], openings[before + own] = at + shift + own, at
    ids, segments = (np.concatenate([window[i] for window in found]) for i in (0, 1))
    texts, shares = np.array([window[2] for window in found]), np.ones(len(found), np.float32)
    return PairWindows(
        Windows(ids, offsets, 0 * ids, texts, shares, rows, segments), aligned, openings
    )
