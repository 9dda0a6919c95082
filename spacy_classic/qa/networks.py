"""The Transformer reader. Its input is the texts, and then their questions.

It gives every word of the texts a score for starting and for ending the answer, beside 0 for there
being none.
"""

from pathlib import Path

import numpy as np
from thinc.api import Model
from thinc.types import ArrayXd

from ..layers import Dense, Words
from ..layers.arrays import Backprop, set_params, unset_dim
from ..layers.lookup import take_rows
from ..transformer import own_encoder, pair_windows

NAME = "reader"
NEVER = -1e4  # the score of a word that cannot be in the answer


def transformer_reader(
    tok2vec: Model | None = None, name: str | Path | None = None
) -> Model[Words, ArrayXd]:
    """Return BERT's start and end scores. A published SQuAD model needs no training."""
    encoder = own_encoder(tok2vec, name, 384)
    return Model(
        NAME,
        _transformer,
        init=_init_transformer,
        layers=[encoder, Dense(2)],
        refs={"tok2vec": encoder},
    )


def has_published_head(network: Model) -> bool:
    """Say whether a network's encoder comes with weights for answers."""
    return network.has_ref("tok2vec") and "answers" in network.layers[0].shims[0].encoder.bert.parts


def _init_transformer(model: Model, X: object = None, Y: object = None) -> None:
    encoder, output = model.layers
    unset_dim(output, "nI")
    output.set_dim("nI", encoder.initialize().get_dim("nO"))
    output.initialize()
    if head := encoder.shims[0].encoder.bert.parts.get("answers"):
        set_params(output, **{name: head.get_param(name).copy() for name in "Wb"})


def _transformer(model: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    """A word starts with its first piece and ends with its last. A window's own first is none."""
    (encoder, output), ops, n = model.layers, model.ops, len(words.parts) // 2
    shim, docs = encoder.shims[0], [part.doc for part in words.parts]
    windows, aligned, openings = pair_windows(shim, docs[n:], docs[:n], whole=True)
    vectors, backprop_vectors = shim.run(windows, is_train)
    pieces, backprop_pieces = output(vectors, is_train)
    tokens = words.places[: words.sentences.offsets[n]]
    firsts, counts = aligned.firsts[tokens], aligned.counts[tokens]
    edges = np.where(counts > 0, [firsts, firsts + counts - 1], -1).T
    rows = np.stack([np.append(own, [0])[edges] * 2 + [0, 1] for own in (windows.rows, openings)])
    taken, backprop_taken = take_rows(ops, pieces.reshape(-1, 1), ops.asarray(rows))
    scores = taken[0, ..., 0] - taken[1, ..., 0] + ops.asarray(NEVER * (edges < 0), dtype="float32")

    def backprop(d_scores: ArrayXd) -> list:
        d_pieces = backprop_taken(ops.xp.stack([d_scores, -d_scores])).reshape(pieces.shape)
        backprop_vectors(backprop_pieces(d_pieces))
        return []

    return scores, backprop
