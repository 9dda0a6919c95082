"""The encoders that give a text one vector by itself."""

from zlib import crc32

import numpy as np
from numpy import ndarray
from thinc.api import Dropout, Model
from thinc.types import ArrayXd

from ..features.cache import WordCache
from ..layers import Dense, Words
from ..layers.arrays import Backprop, set_params
from ..layers.lookup import add_rows, table_gradient, take_rows
from ..layers.pooling import mean_pool
from ..layers.ragged import make_ragged

TRIGRAMS = 12  # of one word, from its start
SCALE = 0.1  # of what the dense layers add, since each of their weights moves a whole vector


def TrigramTower(width: int, rows: int) -> Model[Words, ArrayXd]:
    """Return DSSM's tower (Huang et al. 2013), which gives vectors of length 1.

    A text is the mean of its words' hashed letter trigrams. Two dense layers add to that.
    """
    layers = [Dense(width, width, gelu=True), Dropout(), Dense(width, width)]
    dims = {"nO": width, "rows": rows}
    return Model("trigram_tower", _tower, init=_init, layers=layers, dims=dims, params={"E": None})


def _init(model: Model, X: object = None, Y: object = None) -> None:
    """At first the dense layers add nothing, so that it starts from the trigrams' own cosine."""
    shape = model.get_dim("rows") + 1, model.get_dim("nO")
    table = np.random.normal(0, 0.02, shape) * (np.arange(shape[0]) > 0)[:, None]  # noqa: NPY002
    set_params(model, E=table)
    for layer in model.layers:
        layer.initialize()
    set_params(model.layers[-1], W=np.zeros((shape[1], shape[1])))


def _tower(model: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    ops, table, sentences = model.ops, model.get_param("E"), words.sentences
    types, which = np.unique(sentences.words, return_inverse=True)
    places, (hashes,) = _trigrams.lookup(types, sentences.strings)
    ids = (hashes[places] % (len(table) - 1) + 1) * (hashes[places] > 0)
    rows, sums = (
        ops.asarray(np.ascontiguousarray(ids.T, np.int32)),
        ops.alloc((len(types), table.shape[1])),
    )
    add_rows(ops, sums, table, rows)
    vectors, backprop_types = take_rows(ops, sums, ops.asarray(which))
    means, backprop_means = mean_pool(ops, make_ragged(ops, vectors, sentences.offsets))
    X, backprop_unit = unit_length(means)
    Y, callbacks = X, []
    for layer in model.layers:
        Y, callback = layer(Y, is_train)
        callbacks.append(callback)
    is_filled = ops.asarray(np.diff(sentences.offsets)[:, None] > 0)
    result, backprop_result = unit_length((X + SCALE * Y) * is_filled)

    def backprop(d_result: ArrayXd) -> list:
        dX = backprop_result(d_result) * is_filled
        dY = SCALE * dX
        for callback in reversed(callbacks):
            dY = callback(dY)
        d_sums = backprop_types(backprop_means(backprop_unit(dX + dY)).dataXd)
        d_table = table_gradient(ops, len(table), rows, d_sums)
        d_table[0] = 0  # the row of no trigram
        model.inc_grad("E", d_table)
        return []

    return result, backprop


def unit_length(X: ArrayXd) -> tuple[ArrayXd, Backprop]:
    """Return the rows at length 1, or 0 if they are, and the callback for their gradient."""
    lengths = ((X * X).sum(axis=1, keepdims=True) + 1e-12) ** 0.5
    Y = X / lengths
    return Y, lambda dY: (dY - Y * (dY * Y).sum(axis=1, keepdims=True)) / lengths


def _hashes(words: list[str]) -> tuple[ndarray]:
    table = np.zeros((len(words), TRIGRAMS), np.uint32)
    for row, word in zip(table, words, strict=True):
        marked = f"#{word.lower()[:TRIGRAMS]}#"
        found = [crc32(marked[i : i + 3].encode(errors="replace")) for i in range(len(marked) - 2)]
        row[: len(found[:TRIGRAMS])] = found[:TRIGRAMS]
    return (table,)


_trigrams = WordCache(_hashes)
