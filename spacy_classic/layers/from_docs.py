"""spaCy's own layers, which read Docs, as sources of a vector for each word."""

import numpy as np
from spacy.attrs import NORM
from spacy.ml.staticvectors import StaticVectors
from spacy.tokens import Doc, Span
from thinc.api import Model, chain, ragged2list

from .lookup import table_gradient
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
    static, backprop_static = _by_type(model.layers[1], words, is_train)

    def backprop_both(d_out: Array) -> None:
        backprop(d_out)
        # spaCy gives a word without a vector zeros, but the gradient of the table's last row.
        backprop_static(d_out * (static.data != 0).any(axis=1, keepdims=True))

    return Rows(rows.data + static.data, rows.offsets), backprop_both


def _by_type(static: Model, words: Words, is_train: bool) -> tuple[Rows, Backprop]:
    """Look each different word up once. spaCy would loop over every token of the whole Docs."""
    ops, vocab, sentences = static.ops, words.parts[0].vocab, words.sentences
    if getattr(vocab.vectors, "attr", None) == NORM:  # which a token may have of its own
        return static(words, is_train)
    types, inverse = np.unique(sentences.words, return_inverse=True)
    doc, places = Doc(vocab, sentences.spell(types)), ops.asarray(inverse, dtype="int32")
    rows, backprop_types = static(Words([doc], np.arange(len(doc)), sentences), is_train)

    def backprop(d_out: Array) -> None:
        backprop_types(table_gradient(ops, len(doc), places[None], d_out))

    return Rows(rows.data[places], sentences.offsets), backprop
