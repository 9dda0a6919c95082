"""Architectures for spaCy's own `textcat` and `textcat_multilabel`.

Each gives every word a vector in its sentence, takes the largest value of each coordinate over the
Doc, and classifies that. spaCy shows a model only ten Docs at first, so the embeddings are hashed.
"""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc
from thinc.api import Model

from ..core.batch import Batch
from ..layers.dense import Dense, Dropout, Window
from ..layers.rows import Array, Backprop, Rows, Words
from ..layers.stack import Stack, bilstms, check_sizes, embedding
from ..lexical import BUNDLED

ATTRIBUTES = ("lower", "prefix4", "suffix3", "usual_cluster4", "vector")


def text_cnn(
    exclusive_classes: bool = True,
    width: int = 64,
    hidden: int = 192,
    reach: int = 1,
    rows: int = 50_000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model[list[Doc], Array]:
    """`hidden` filters over the words up to `reach` away (Kim 2014)."""
    check_sizes(width=width, hidden=hidden, reach=reach, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=rows)
    filters = [Window(reach), Dense((2 * reach + 1) * width, hidden, relu=True)]
    return _classifier([embed, Dropout(), *filters], hidden, exclusive_classes)


def text_bilstm(
    exclusive_classes: bool = True,
    width: int = 64,
    hidden: int = 64,
    depth: int = 1,
    rows: int = 50_000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model[list[Doc], Array]:
    """`depth` BiLSTMs with `hidden` units in each direction (Conneau et al. 2017)."""
    check_sizes(width=width, hidden=hidden, depth=depth, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=rows)
    return _classifier([embed, *bilstms(width, hidden, depth)[:-1]], 2 * hidden, exclusive_classes)


def _classifier(encoder: list[Model], width: int, exclusive: bool) -> Model:
    return Model(
        "text_classifier",
        _forward,
        init=_init,
        layers=[Stack("encoder", encoder), Dropout(), Dense(width)],
        dims={"nO": None},
        attrs={"multi_label": not exclusive, "width": width},
    )


def _init(model: Model, X: list[Doc], Y: Array) -> None:
    encoder, _, output = model.layers
    batch = Batch(X)
    encoder.initialize(X=Words(X, batch.words, batch.sentences()))
    output.initialize(Y=Y)
    model.set_dim("nO", Y.shape[1], force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[Array, Backprop]:
    ops, xp, (encoder, dropout, output) = model.ops, model.ops.xp, model.layers
    batch = Batch(docs)
    texts, pooled = batch.texts(), ops.alloc((len(docs), model.attrs["width"]))
    sizes = np.diff(texts.offsets)
    filled, lengths = (
        ops.asarray(np.flatnonzero(sizes)),
        ops.asarray(sizes[sizes > 0], dtype="int32"),
    )
    if sizes.any():
        rows, backprop_words = encoder(Words(docs, batch.words, texts.sentences), is_train)
        pooled[filled], which = ops.reduce_max(ops.as_contig(rows.data), lengths)
    kept, backprop_dropout = dropout(Rows(pooled, texts.offsets), is_train)
    (scores, _), backprop_output = output(kept, is_train)
    if model.attrs["multi_label"]:
        p = (1 + xp.tanh(scores / 2)) / 2
    else:
        p = xp.exp(scores - scores.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)

    def backprop(d_p: Array) -> list:
        """spaCy passes p less the truth, which is the log loss's gradient by the scores."""
        d_pooled = backprop_dropout(backprop_output(d_p))
        if sizes.any():
            backprop_words(ops.backprop_reduce_max(ops.as_contig(d_pooled[filled]), which, lengths))
        return []

    return p, backprop
