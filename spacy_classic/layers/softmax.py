"""The adaptive softmax (Grave et al. 2017), whose weights are also the words' vectors (Baevski and
Auli 2019). Word ids count from the commonest.

The head is a softmax over the common words, and over one entry for each tail of rarer ones:

    p(w | h) = softmax(E h + b)[w]                                 for a word of the head
    p(w | h) = softmax(E h + b)[k]  softmax(E_k P_k h + b_k)[w]    for a word of tail k

A tail is narrower than the head, and is worked out only for the words that lie in it.
"""

from collections.abc import Iterator

import numpy as np
from numpy import ndarray
from thinc.api import Model, Ops
from thinc.types import ArrayXd

from . import _steps
from .arrays import Backprop, on_gpu, set_params
from .lookup import look_up
from .packed import PackedModel, is_light, packed
from .products import Times, add_outer, gradient_of

HEAD, GROWTH, NARROWEST = 2000, 3, 48


def AdaptiveSoftmax(n_words: int, width: int, head: int = HEAD) -> Model[ArrayXd, ArrayXd]:
    """Return a layer from vectors to every word's probability.

    It learns through `word_vectors` and `word_log_probs`.
    """
    ends = [head]
    while 1.5 * ends[-1] < n_words:
        ends.append(GROWTH * ends[-1])
    edges = [0, *ends[:-1], n_words]
    parts = [_part(edges[1] + len(ends) - 1, width, "Eb")]
    for k in range(1, len(ends)):
        parts.append(_part(edges[k + 1] - edges[k], max(width >> k, min(width, NARROWEST)), "EbP"))
    dims, attrs = {"nI": width, "nO": n_words}, {"edges": edges}
    return Model("adaptive_softmax", _forward, init=_init, layers=parts, dims=dims, attrs=attrs)


def _part(size: int, width: int, params: str) -> Model:
    dims = {"nO": size, "nI": width}
    return PackedModel("softmax_part", _part_forward, dims=dims, params=dict.fromkeys(params))


def _init(model: Model, X: object = None, Y: object = None) -> None:
    normal, width = np.random.standard_normal, model.get_dim("nI")
    for part in model.layers:
        size, narrow = part.get_dim("nO"), part.get_dim("nI")
        set_params(part, E=normal((size, narrow)) * width**-0.5, b=np.zeros(size))
        if "P" in part.param_names:
            set_params(part, P=normal((narrow, width)) * width**-0.5)


def softmax(ops: Ops, X: ArrayXd) -> ArrayXd:
    """Turn each row of a matrix into probabilities, in place, and return it."""
    if not on_gpu(ops) and X.dtype == np.float32:
        _steps.softmax(X)
    else:
        X -= X.max(axis=1, keepdims=True)
        ops.xp.exp(X, out=X)
        X /= X.sum(axis=1, keepdims=True)
    return X


def _times_transposed(part: Model, name: str, X: ArrayXd, is_train: bool) -> ArrayXd:
    W, bias = part.get_param(name), part.get_param("b") if name == "E" else None
    if is_light(X, W, is_train):
        return packed(part, name, transposed=True).multiply(X, bias)
    return Times(part, W.T)(X, bias)


def _part_forward(part: Model, H: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
    """Return the probabilities. The callback takes the gradient of their scores."""
    is_tail = part.has_param("P")
    X = _times_transposed(part, "P", H, is_train) if is_tail else H

    def backprop(d_scores: ArrayXd) -> ArrayXd:
        add_outer(part, gradient_of(part, "E"), d_scores, X)
        part.inc_grad("b", d_scores.sum(axis=0))
        dX = Times(part, part.get_param("E"))(d_scores)
        if not is_tail:
            return dX
        add_outer(part, gradient_of(part, "P"), dX, H)
        return Times(part, part.get_param("P"))(dX)

    return softmax(part.ops, _times_transposed(part, "E", X, is_train)), backprop


def _forward(model: Model, H: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
    head, *tails = (part.predict(H) for part in model.layers)
    n = model.attrs["edges"][1]
    for k, tail in enumerate(tails):
        tail *= head[:, n + k, None]
    return model.ops.xp.hstack([head[:, :n], *tails]) if tails else head, _no_gradient


def _no_gradient(dY: ArrayXd) -> None:
    raise ValueError("An AdaptiveSoftmax gives gradients only through `word_log_probs`.")


def _tails(model: Model, words: ndarray) -> Iterator[tuple[int, Model, ndarray, ndarray]]:
    """Yield each tail that some words lie in, with their places among all and their ids in it."""
    edges = model.attrs["edges"]
    for k, part in enumerate(model.layers[1:]):
        if len(places := np.flatnonzero((words >= edges[k + 1]) & (words < edges[k + 2]))):
            yield k, part, places, words[places] - edges[k + 1]


def word_vectors(model: Model, words: ndarray, is_train: bool) -> tuple[ArrayXd, Backprop]:
    """Return a vector for each word id, whose numbers start with a variance of about 1."""
    ops, scale = model.ops, model.get_dim("nI") ** 0.5
    is_common = words < model.attrs["edges"][1]
    Y, backprop_head = look_up(model.layers[0], words * is_common)
    rare = []
    for _, part, places, ids in _tails(model, words):
        (X, backprop_rows), rows, P = look_up(part, ids), ops.asarray(places), part.get_param("P")
        Y[rows] = packed(part, "P").multiply(X) if is_light(X, P, is_train) else Times(part, P)(X)
        rare.append((part, rows, X, backprop_rows))
    Y *= scale

    def backprop(dY: ArrayXd) -> None:
        dY = dY * scale
        for part, rows, X, backprop_rows in rare:
            add_outer(part, gradient_of(part, "P"), X, d_rows := dY[rows])
            backprop_rows(Times(part, part.get_param("P").T)(d_rows))
            dY[rows] = 0
        backprop_head(dY)

    return Y, backprop


def word_log_probs(
    model: Model, H: ArrayXd, words: ndarray, is_train: bool, smoothing: float = 0.0
) -> tuple[ArrayXd, Backprop]:
    """Return the log probability of each word, given its row of H.

    The callback takes the gradient of those, and gives H's. With label `smoothing`, that share of
    each word's weight is spread over the others of its softmax.
    """
    ops, in_head, tails = model.ops, words.copy(), list(_tails(model, words))
    for k, _, places, _ in tails:
        in_head[places] = model.attrs["edges"][1] + k
    total, backprop_head = _chosen(model.layers[0], H, in_head, is_train, smoothing)
    callbacks = []
    for _, part, places, ids in tails:
        rows = ops.asarray(places)
        log_probs, callback = _chosen(part, H[rows], ids, is_train, smoothing)
        total[rows] += log_probs
        callbacks.append((rows, callback))

    def backprop(d_total: ArrayXd) -> ArrayXd:
        dH = backprop_head(d_total)
        for rows, callback in callbacks:
            dH[rows] += callback(d_total[rows])
        return dH

    return total, backprop


def _chosen(
    part: Model, H: ArrayXd, ids: ndarray, is_train: bool, smoothing: float
) -> tuple[ArrayXd, Backprop]:
    ops, (P, backprop_scores) = part.ops, part(H, is_train)
    flat, chosen = P.reshape(-1), ops.asarray(np.arange(len(ids)) * P.shape[1] + ids)

    def backprop(d_log_probs: ArrayXd) -> ArrayXd:
        d_scores = P
        flat[chosen] -= 1 - smoothing
        if smoothing:
            d_scores -= smoothing / P.shape[1]
        d_scores *= -d_log_probs[:, None]
        return backprop_scores(d_scores)

    return ops.xp.log(ops.xp.maximum(flat[chosen], 1e-30)), backprop
