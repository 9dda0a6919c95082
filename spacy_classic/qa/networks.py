"""The neural readers. Each gives every word of the texts a score for starting and for ending the
answer, beside 0 for there being none. Their input is the texts, and then their questions."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from thinc.api import Dropout, Model, chain
from thinc.types import ArrayXd, Ragged

from ..layers import Attending, BiLSTM, Dense, MultiHeadAttention, Words
from ..layers.arrays import Backprop, set_params, unset_dim
from ..layers.embed import knowledge_of
from ..layers.encoders import check_sizes, embedding
from ..layers.lookup import take_rows
from ..layers.ragged import make_ragged
from ..layers.two_texts import N_MATCHES, matches
from ..lexical import BUNDLED
from ..transformer import own_encoder, pair_windows

NAME = "reader"
ATTRIBUTES = ("lower", "shape", "suffix3", "usual_cluster4", "vector")
NEVER = -1e4  # the score of a word without a piece


def bilstm_reader(
    width: int = 96,
    hidden: int = 64,
    heads: int = 2,
    rows: int = 8000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model[Words, ArrayXd]:
    """Return a BiLSTM on both texts, attention to the question, and a second BiLSTM on the text.

    A word's input also says whether the other text has it (Chen et al. 2017, Seo et al. 2017).
    """
    check_sizes(width=width, hidden=hidden, heads=heads, rows=rows)
    n = 2 * hidden
    layers = [
        chain(embedding(width, attributes, knowledge, static_vectors, rows=rows), Dropout()),
        chain(BiLSTM(n, width + N_MATCHES), Dropout()),
        MultiHeadAttention(n, heads, cross=True),
        chain(Dense(n, 4 * n, relu=True), BiLSTM(n, n), Dropout()),
        Dense(2, n),
    ]
    return Model(NAME, _bilstm, init=_init_bilstm, layers=layers)


def _init_bilstm(model: Model, X: Words, Y: object = None) -> None:
    model.layers[0].layers[0].initialize(X=X)
    for part in model.layers[1:]:
        for layer in part.layers or [part]:
            layer.initialize()


def _bilstm(model: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    (embed, encode, attend, mix, output), ops, xp = model.layers, model.ops, model.ops.xp
    offsets, n = words.sentences.offsets, len(words.sentences) // 2
    cut, flags = offsets[n], ops.asarray(matches(words, knowledge_of(model)))
    embedded, backprop_embed = embed(words, is_train)
    both, backprop_both = encode(
        Ragged(xp.hstack([embedded.dataXd, 2 * flags]), embedded.lengths), is_train
    )
    texts = make_ragged(ops, H := both.dataXd[:cut], offsets[: n + 1])
    questions = make_ragged(ops, Q := both.dataXd[cut:], offsets[n:] - cut)
    attended, backprop_attention = attend(Attending(texts, questions), is_train)
    # The question's first word is mostly the one that asks, and has read the rest backwards.
    opening = np.repeat((offsets[n:-1] - cut).clip(max=len(Q) - 1), np.diff(offsets[: n + 1]))
    asks, backprop_asks = take_rows(ops, Q, ops.asarray(opening))
    A = attended.dataXd
    mixed, backprop_mix = mix(Ragged(xp.hstack([H, A, H * A, asks]), texts.lengths), is_train)
    scores, backprop_output = output(mixed.dataXd, is_train)

    def backprop(d_scores: ArrayXd) -> list:
        d_mixed = backprop_mix(Ragged(backprop_output(d_scores), texts.lengths)).dataXd
        dH, dA, d_product, d_asks = d_mixed.reshape(len(H), 4, -1).swapaxes(0, 1)
        d_texts, d_questions, _ = backprop_attention(Ragged(dA + d_product * H, texts.lengths))
        dH = dH + d_product * A + d_texts.dataXd
        dQ = d_questions.dataXd + backprop_asks(ops.as_contig(d_asks))
        d_input = backprop_both(Ragged(xp.vstack([dH, dQ]), both.lengths)).dataXd
        return backprop_embed(Ragged(ops.as_contig(d_input[:, :-N_MATCHES]), both.lengths))

    return scores, backprop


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
