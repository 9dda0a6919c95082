"""spaCy's own layers, which read Docs, as sources of a vector for each word."""

import numpy as np
from spacy.ml.staticvectors import StaticVectors
from spacy.tokens import Span
from thinc.api import Model, chain, ragged2list

from .rows import Array, Backprop, Rows, Words


def FromDocs(tok2vec: Model) -> Model[Words, Rows]:
    """Takes any layer from a list of Docs to an array for each, a listener too."""
    return Model("from_docs", _forward, init=_init, layers=[tok2vec])


def _init(model: Model, X: Words | None = None, Y: object = None) -> None:
    assert X is not None
    model.layers[0].initialize(X=[part.doc for part in X.parts])


def _forward(model: Model, words: Words, is_train: bool) -> tuple[Rows, Backprop]:
    ops, docs = model.ops, [part.doc for part in words.parts]
    arrays, backprop_arrays = model.layers[0](docs, is_train)
    starts = np.cumsum([0, *map(len, docs)])
    tokens = [
        np.arange(len(part)) + start + (part.start if isinstance(part, Span) else 0)
        for part, start in zip(words.parts, starts, strict=False)
    ]
    places = ops.asarray(np.concatenate(tokens)[words.places])
    table = ops.xp.vstack([ops.asarray(array) for array in arrays if len(array)])

    def backprop(d_out: Array) -> None:
        d_table = ops.alloc(table.shape)
        d_table[places] = d_out
        backprop_arrays(ops.xp.split(d_table, starts[1:-1].tolist()))

    return Rows(table[places], words.sentences.offsets), backprop


def WithStaticVectors(embed: Model[Words, Rows]) -> Model[Words, Rows]:
    """Adds a projection of the pipeline's pretrained vectors, if it has any when it is trained."""
    static = FromDocs(chain(StaticVectors(embed.get_dim("nO")), ragged2list()))
    return Model("static", _add, init=_init_both, layers=[embed, static], attrs={"used": False})


def _init_both(model: Model, X: Words | None = None, Y: object = None) -> None:
    assert X is not None
    model.attrs["used"] = bool(X.parts[0].vocab.vectors_length)
    for layer in model.layers[: 1 + model.attrs["used"]]:
        layer.initialize(X=X)


def _add(model: Model, words: Words, is_train: bool) -> tuple[Rows, Backprop]:
    rows, backprop = model.layers[0](words, is_train)
    if not model.attrs["used"]:
        return rows, backprop
    static, backprop_static = model.layers[1](words, is_train)
    return Rows(rows.data + static.data, rows.offsets), lambda d: (backprop(d), backprop_static(d))
