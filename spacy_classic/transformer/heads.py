"""The heads of a published model, from the encoder's vectors to scores."""

import numpy as np
from numpy import ndarray
from thinc.types import ArrayXd

from ..layers.arrays import Backprop
from .bert import MASKED, Bert


def has_masked_head(bert: Bert) -> bool:
    """Say whether it can guess a masked piece."""
    return all(part in bert.parts for part in MASKED)


def has_next_sentence_head(bert: Bert) -> bool:
    """Say whether it can tell if one text follows another."""
    return {"pooler", "next_sentence"} <= bert.parts.keys()


def classifier_parts(bert: Bert) -> list[str]:
    """Return the layers of its classifier in order, or none if it is no classifier."""
    if not bert.shape.task:
        return []
    hidden = "pooler" if bert.shape.family == "bert" else "text_hidden"
    last = "text_classifier" if "text_classifier" in bert.parts else "classifier"
    parts = [hidden, last] if bert.shape.task == "texts" else [last]
    return parts if all(part in bert.parts for part in parts) else []


def masked_scores(bert: Bert, X: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
    """Return a score for each piece of the vocabulary, from the vectors at some masks."""
    dense, norm, bias = (bert.parts[part] for part in MASKED)
    words = bert.parts.get("masked_words", bert.parts["words"])
    changed, backprop_dense = dense(X, is_train)
    hidden, backprop_norm = norm(changed, is_train)
    scores = hidden @ words.get_param("E").T
    scores += bias.get_param("b")

    def backprop(d_scores: ArrayXd) -> ArrayXd:
        words.inc_grad("E", d_scores.T @ hidden)
        bias.inc_grad("b", d_scores.sum(axis=0))
        return backprop_dense(backprop_norm(d_scores @ words.get_param("E")))

    return scores, backprop


def next_sentence_scores(bert: Bert, firsts: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
    """Return the scores of "follows" and "does not", from the first vector of each window."""
    sums, backprop_pooler = bert.parts["pooler"](firsts, is_train)
    pooled = bert.ops.xp.tanh(sums)
    scores, backprop = bert.parts["next_sentence"](pooled, is_train)
    return scores, lambda dY: backprop_pooler(backprop(dY) * (1 - pooled * pooled))


def label_scores(bert: Bert, X: ArrayXd) -> ndarray:
    """Return the classifier's scores on the CPU, from pieces' vectors or windows' first ones."""
    *hidden, last = (bert.parts[part] for part in classifier_parts(bert))
    for layer in hidden:
        X, xp = layer.predict(X), bert.ops.xp
        X = xp.maximum(X, 0) if bert.shape.family == "distilbert" else xp.tanh(X)
    return bert.ops.to_numpy(last.predict(X))


def softmax(scores: ArrayXd) -> ArrayXd:
    """Return the probabilities for each row of scores, on either device."""
    p = np.exp(scores - scores.max(axis=1, keepdims=True))
    p /= p.sum(axis=1, keepdims=True)
    return p
