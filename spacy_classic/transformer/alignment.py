"""Between spaCy's tokens and a model's pieces. A token has the pieces that share its characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from spacy.attrs import IDX, IS_SPACE, LENGTH
from spacy.tokens import Doc
from thinc.api import Ops
from thinc.types import ArrayXd

from ..features.sentences import ranges
from ..layers.arrays import Backprop
from ..layers.lookup import take_rows
from ..layers.pooling import mean_pool
from ..layers.ragged import make_ragged
from .pieces import Pieces, PieceTokenizer


class Aligned(NamedTuple):
    """Some Docs' pieces. Their token t has `counts[t]` of all those, from `firsts[t]` on."""

    texts: list[Pieces]
    firsts: ndarray
    counts: ndarray


def align(tokenizer: PieceTokenizer, docs: Sequence[Doc], *, split_tokens: bool) -> Aligned:
    """Cut some Docs into pieces. With `split_tokens`, no piece lies in two tokens."""
    texts, firsts, counts, n_pieces = [], [np.zeros(0, int)], [np.zeros(0, int)], 0
    for doc in docs:
        starts, lengths, is_space = doc.to_array([IDX, LENGTH, IS_SPACE]).astype(np.int64).T
        if split_tokens:
            text = "".join([f" {token.text}" for token in doc if not token.is_space])
            lengths *= 1 - is_space
            starts = np.cumsum(lengths + 1 - is_space) - lengths
        else:
            text = doc.text
        pieces = tokenizer.cut(text)
        first = np.maximum.accumulate(pieces.ends).searchsorted(starts, side="right")
        end = np.maximum.accumulate(pieces.starts).searchsorted(starts + lengths)
        texts.append(pieces)
        firsts.append(first + n_pieces)
        counts.append(np.maximum(end - first, 0) * (1 - is_space))
        n_pieces += len(pieces.ids)
    return Aligned(texts, np.concatenate(firsts), np.concatenate(counts))


def token_vectors(
    ops: Ops, vectors: ArrayXd, rows: ndarray, aligned: Aligned
) -> tuple[ArrayXd, Backprop]:
    """Return the mean of each token's pieces, or zeros if it has none. Piece i is at `rows[i]`."""
    chosen = ops.asarray(rows[ranges(aligned.firsts, aligned.counts)])
    pieces, backprop_pieces = take_rows(ops, vectors, chosen)
    offsets = np.append([0], aligned.counts.cumsum())
    means, backprop_means = mean_pool(ops, make_ragged(ops, pieces, offsets))
    return means, lambda dY: backprop_pieces(backprop_means(dY).dataXd)
