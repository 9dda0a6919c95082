"""Attention: an average of vectors, weighted by the softmax of their scores.

    y = the sum over k of  softmax(scores)_k values_k

`attend` takes scores from anywhere, such as a decoder's state times the encoder's. Over a span,
each word has a score of its own, which finds the span's head without a parse (Lee et al. 2017).
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd

from .arrays import Backprop, infer_dim
from .dense import Dense
from .lookup import take_rows

LONGEST = 12  # words of a span that are attended to


class SpannedVectors(NamedTuple):
    """A vector for each word, and on the CPU the first and the last word of each span."""

    vectors: ArrayXd
    firsts: ndarray
    lasts: ndarray


def attend(xp: Any, scores: ArrayXd, values: ArrayXd, mask: ArrayXd) -> tuple[ArrayXd, Backprop]:
    """Average values[m, k, width] by scores[m, k], over the places where the mask is true.

    Each row needs such a place. The callback gives the gradients of the scores and the values.
    """
    scores = xp.where(mask, scores, -np.inf)
    weights = xp.exp(scores - scores.max(axis=1, keepdims=True))
    weights /= weights.sum(axis=1, keepdims=True)

    def backprop(dY: ArrayXd) -> tuple[ArrayXd, ArrayXd]:
        d_weights = (values * dY[:, None]).sum(axis=2)
        d_scores = weights * (d_weights - (weights * d_weights).sum(axis=1, keepdims=True))
        return d_scores, weights[:, :, None] * dY[:, None]

    return (weights[:, :, None] * values).sum(axis=1), backprop


def SpanAttention(longest: int = LONGEST) -> Model[SpannedVectors, ArrayXd]:
    """Return a layer that gives each span one vector, by attention over its first words."""
    return Model(
        "span_attention",
        _forward,
        init=_init,
        layers=[Dense(1)],
        dims={"nO": None},
        attrs={"longest": longest},
    )


def _init(model: Model, X: SpannedVectors | None = None, Y: object = None) -> None:
    width = infer_dim(model, "nO", X and X.vectors)
    model.layers[0].initialize(X=model.ops.alloc((0, width)))


def _forward(model: Model, X: SpannedVectors, is_train: bool) -> tuple[ArrayXd, Backprop]:
    return attend_to_spans(model.layers[0], X, is_train, model.attrs["longest"])


def attend_to_spans(
    scorer: Model, spans: SpannedVectors, is_train: bool, longest: int = LONGEST
) -> tuple[ArrayXd, Backprop]:
    """Return a vector for each span, and the callback to the gradient of the words' vectors.

    `scorer` is any layer that gives each word one number.
    """
    ops, lasts = scorer.ops, spans.lasts[:, None]
    places = spans.firsts[:, None] + np.arange(longest)
    inside, places = ops.asarray(places <= lasts), ops.asarray(np.minimum(places, lasts))
    word_scores, backprop_scorer = scorer(spans.vectors, is_train)
    scores, backprop_scores = take_rows(ops, word_scores, places)
    values, backprop_values = take_rows(ops, spans.vectors, places)
    Y, backprop_attention = attend(ops.xp, scores[:, :, 0], values, inside)

    def backprop(dY: ArrayXd) -> ArrayXd:
        d_scores, d_values = backprop_attention(dY)
        return backprop_values(d_values) + backprop_scorer(backprop_scores(d_scores))

    return Y, backprop
