"""The BiLSTM reader, after Chen et al. (2017) and Seo et al. (2017).

    H, Q = BiLSTM(the words' vectors, and how the text and the question overlap)
    A = attention from H to Q            q = Q at the question word and the answer-type word
    M = BiLSTMs(H, A, H A, q)            scores = (M, M (q V)) W

Its input is the texts and then their questions. It gives each word of the texts a score for
starting the answer and one for ending it.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ..features.sentences import Sentences
from ..layers import Attending, BiLSTM, Dense, MultiHeadAttention, Norm, Words
from ..layers.arrays import Backprop, set_params
from ..layers.dropout import drop
from ..layers.embed import knowledge_of
from ..layers.encoders import check_sizes, embedding
from ..layers.lookup import take_rows
from ..layers.ragged import make_ragged
from ..lexical import BUNDLED
from .networks import NAME
from .overlap import N_FEATURES, Overlap, overlap

ATTRIBUTES = ("lower", "shape", "suffix3", "usual_cluster4", "usual_cluster2", "vector")
KEPT = 0.2  # of the sentences that have nothing of the question, in training
SKIP = 0.3  # the weight of a BiLSTM's input beside its output, which is smaller
FEATURE_SCALE = 3  # so that the few features are not lost among the normalised vectors


class Compared(NamedTuple):
    """Texts and their questions, with their overlap if that was found before they were cut."""

    words: Words
    overlap: Overlap


def bilstm_reader(
    width: int = 64,
    hidden: int = 64,
    depth: int = 1,
    heads: int = 2,
    rows: int = 8000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model[Words, ArrayXd]:
    """Return a BiLSTM on both texts, attention to the question, and `depth` more on the text."""
    check_sizes(width=width, hidden=hidden, depth=depth, heads=heads, rows=rows)
    n = 2 * hidden
    layers = [
        embedding(width, attributes, knowledge, static_vectors, rows=rows),
        Norm(width),
        BiLSTM(n, width + N_FEATURES),
        Norm(n),
        MultiHeadAttention(n, heads, cross=True),
        Dense(n, 4 * n, relu=True),
        Dense(n, n),
        Dense(2, 2 * n),
        *(layer for _ in range(depth) for layer in (BiLSTM(n, n), Norm(n))),
    ]
    return Model(NAME, _forward, init=_init, layers=layers, attrs={"dropout_rate": 0.0})


def compare(network: Model, words: Words) -> Overlap:
    """Return the overlap of some texts with their questions, by a network's word knowledge."""
    return overlap(words.sentences, words.parts[0].vocab.lang, knowledge_of(network))


def shortened(
    network: Model, words: Words, answers: Sequence[Sequence[tuple[int, int]]]
) -> tuple[Compared, ndarray]:
    """Return the input without some sentences, at random, and a mask of the words that stay.

    A sentence that has little of the question teaches little, so a step takes half the time without
    most of those. The features stay those of the whole texts.
    """
    found, whole = compare(network, words), words.sentences
    is_kept = np.ones(len(whole.words), bool)
    for spans, (start, end) in zip(answers, pairwise(whole.offsets), strict=False):
        if spans:
            sentence, cover = found.sentence[start:end], found.cover[start:end]
            has_answer = np.isin(sentence, np.concatenate([sentence[i:j] for i, j in spans]))
            rivalry = (cover / max(cover[has_answer].max(), 1e-3)).clip(max=1) ** 2
            draws = np.random.random(sentence[-1] + 1)[sentence]  # noqa: NPY002
            is_kept[start:end] = has_answer | (draws < KEPT + (1 - KEPT) * rivalry)
    moved, of_texts = np.append([0], is_kept.cumsum()), is_kept[: len(found.cover)]
    rest = Sentences(whole.words[is_kept], moved[whole.offsets], whole.strings)
    found = Overlap(
        found.features[is_kept],
        found.sentence[of_texts],
        found.cover[of_texts],
        moved[found.asking],
    )
    return Compared(Words(words.parts, words.places[is_kept], rest), found), of_texts


def _init(model: Model, X: Words, Y: object = None) -> None:
    embed, _, _, _, attend, _, _, output, *_ = model.layers
    embed.initialize(X=X)
    for layer in model.layers[1:]:
        layer.initialize()
    # Attention starts out going to the words that are most alike.
    queries, keys, _ = attend.layers
    n, W = queries.get_dim("nO"), keys.get_param("W").copy()
    W[:, :n] = queries.get_param("W")
    set_params(keys, W=W)
    set_params(output, W=output.get_param("W") / 10)  # and all the words start out about as likely


def _forward(model: Model, X: Words | Compared, is_train: bool) -> tuple[ArrayXd, Backprop]:
    words, found = X if isinstance(X, Compared) else (X, compare(model, X))
    embed, norm, encode, norm_encoded, attend, mix, ask, output, *blocks = model.layers
    ops, xp, rate = model.ops, model.ops.xp, model.attrs["dropout_rate"] * is_train
    offsets, n = words.sentences.offsets, len(words.sentences) // 2
    embedded, backprop_embed = embed(words, is_train)
    E, backprop_norm = norm(embedded.dataXd, is_train)
    E, backprop_drop = drop(ops, E, rate)
    both = Ragged(xp.hstack([E, ops.asarray(FEATURE_SCALE * found.features)]), embedded.lengths)
    encoded, backprop_encode = encode(both, is_train)
    HQ, backprop_norm_encoded = norm_encoded(encoded.dataXd, is_train)
    HQ, backprop_drop_encoded = drop(ops, HQ, rate)
    cut = offsets[n]
    texts = make_ragged(ops, H := HQ[:cut], offsets[: n + 1])
    questions = make_ragged(ops, Q := HQ[cut:], offsets[n:] - cut)
    attended, backprop_attend = attend(Attending(texts, questions), is_train)
    A, owners = attended.dataXd, ops.asarray(np.repeat(np.arange(n), np.diff(offsets[: n + 1])))
    asking, backprop_asking = take_rows(ops, Q, ops.asarray(found.asking - cut))
    q, backprop_q = take_rows(ops, summary := asking.mean(axis=0), owners)
    M, backprop_mix = mix(xp.hstack([H, A, H * A, q]), is_train)
    M, backprop_blocks = _residual(model, blocks, Ragged(M, texts.lengths), is_train)
    wanted, backprop_ask = ask(summary, is_train)
    wanted, backprop_wanted = take_rows(ops, wanted, owners)
    scores, backprop_output = output(xp.hstack([M, M * wanted]), is_train)

    def backprop(d_scores: ArrayXd) -> list:
        dM, d_fit = _side_by_side(backprop_output(d_scores), 2)
        d_summary = backprop_ask(backprop_wanted(d_fit * M))
        dH, dA, d_product, dq = _side_by_side(backprop_mix(backprop_blocks(dM + d_fit * wanted)), 4)
        d_summary += backprop_q(ops.as_contig(dq))
        d_texts, d_questions, _ = backprop_attend(Ragged(dA + d_product * H, texts.lengths))
        dQ = d_questions.dataXd + backprop_asking(xp.stack([d_summary / 2] * 2))
        dHQ = backprop_drop_encoded(xp.vstack([dH + d_product * A + d_texts.dataXd, dQ]))
        d_both = backprop_encode(Ragged(backprop_norm_encoded(dHQ), both.lengths)).dataXd
        dE = backprop_norm(backprop_drop(ops.as_contig(d_both[:, :-N_FEATURES])))
        return backprop_embed(Ragged(dE, both.lengths))

    return scores, backprop


def _side_by_side(X: ArrayXd, n: int) -> ArrayXd:
    """The n matrices that `hstack` has joined."""
    return X.reshape(len(X), n, -1).swapaxes(0, 1)


def _residual(
    model: Model, blocks: Sequence[Model], X: Ragged, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    """Each BiLSTM's output is added to its input, and the sum is normalised."""
    M, callbacks, rate = X.dataXd, [], model.attrs["dropout_rate"] * is_train
    for lstm, norm in zip(blocks[::2], blocks[1::2], strict=True):
        read, backprop_lstm = lstm(Ragged(M, X.lengths), is_train)
        M, backprop_norm = norm(SKIP * M + read.dataXd, is_train)
        M, backprop_drop = drop(model.ops, M, rate)
        callbacks.append((backprop_lstm, backprop_norm, backprop_drop))

    def backprop(dM: ArrayXd) -> ArrayXd:
        for backprop_lstm, backprop_norm, backprop_drop in reversed(callbacks):
            dM = backprop_norm(backprop_drop(dM))
            dM = SKIP * dM + backprop_lstm(Ragged(dM, X.lengths)).dataXd
        return dM

    return M, backprop
