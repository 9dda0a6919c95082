"""The architectures of `classic_pairs`. Their input is n texts, and then their n targets.

They give a score for each pair and label. DSSM gives one for each text with each target, so that
the other targets of a batch are its sampled negatives. A network with a `tower` encodes a text
alone.
"""

import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from thinc.api import Dropout, Model, chain
from thinc.types import ArrayXd, Ragged

from ..layers import BiLSTM, Dense, MaxPool, Window, Words
from ..layers.arrays import Backprop, set_params, unset_dim
from ..layers.embed import knowledge_of
from ..layers.encoders import check_sizes, embedding
from ..layers.lookup import take_rows
from ..layers.pooling import max_pool
from ..layers.two_texts import N_MATCHES, matches
from ..lexical import BUNDLED
from ..transformer import heads, own_encoder, pair_windows
from .towers import TrigramTower

NAME = "pair_scorer"
ATTRIBUTES = ("lower", "suffix3", "usual_cluster4", "vector")
SHARPNESS = 15.0  # DSSM's score is a cosine times this
N_OVERLAPS, N_FITS = 2 * (N_MATCHES + 1), 5
_NUMERIC = re.compile(
    r"(?i)\b(when|how (many|much|long|old|far|\w+ (is|was))|what (year|date|age))\b"
)
_NAMING = re.compile(r"(?i)\b(who|whom|whose|where|name|which)\b")


def dssm(width: int = 256, rows: int = 16_000) -> Model[Words, ArrayXd]:
    """Return two towers over letter trigrams, which share their weights, and their cosine."""
    check_sizes(width=width, rows=rows)
    tower = TrigramTower(width, rows)
    return Model(
        NAME,
        _dssm,
        init=_init_dssm,
        layers=[tower],
        params={"b": None},
        refs={"tower": tower},
        attrs={"crosses": True},
    )


def _init_dssm(model: Model, X: object = None, Y: object = None) -> None:
    model.layers[0].initialize()
    set_params(model, b=np.array([-0.3]))


def _dssm(model: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    vectors, backprop_tower = model.layers[0](words, is_train)
    U, V = model.ops.xp.split(vectors, 2)

    def backprop(d_scores: ArrayXd) -> list:
        d = SHARPNESS * d_scores
        model.inc_grad("b", d.sum().reshape(1))
        return backprop_tower(model.ops.xp.vstack([d @ V, d.T @ U]))

    return SHARPNESS * (U @ V.T + model.get_param("b")), backprop


def infersent(
    width: int = 96,
    hidden: int = 96,
    overlap: bool = True,
    rows: int = 20_000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model[Words, ArrayXd]:
    """Return a shared BiLSTM with max pooling, and a classifier on u, v, u * v and |u - v|.

    That is Conneau et al. (2017). With `overlap` the classifier also gets a pooling of the words
    that only one text has, which a small corpus needs.
    """
    check_sizes(width=width, hidden=hidden, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=rows)
    encoder, n = chain(embed, Dropout(), BiLSTM(2 * hidden, width)), 2 * hidden
    tower, head = (
        chain(encoder, MaxPool()),
        _classifier(n * (4 + 2 * overlap) + N_OVERLAPS * overlap, n),
    )
    return Model(
        NAME,
        _infersent,
        init=_init,
        layers=[encoder, head, tower],
        refs={"tower": tower, "embed": embed},
        attrs={"overlap": overlap},
    )


def _infersent(model: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    (encoder, head, _), ops, xp = model.layers, model.ops, model.ops.xp
    states, backprop_states = encoder(words, is_train)
    pooled, backprop_pooling = max_pool(ops, states)
    u, v = xp.split(pooled, 2)
    parts = [u, v, u * v, abs(u - v)]
    if has_overlap := model.attrs["overlap"]:
        flags = matches(words, knowledge_of(model))
        is_own = ops.asarray(1 - flags[:, 1:2])
        own, backprop_own = max_pool(ops, Ragged(states.dataXd * is_own, states.lengths))
        parts += [*xp.split(own, 2), ops.asarray(_overlaps(words, flags))]
    scores, backprop_head = head(xp.hstack(parts), is_train)

    def backprop(d_scores: ArrayXd) -> list:
        du, dv, d_product, d_gap, *d_own = _parted(backprop_head(d_scores), parts)
        d_gap = d_gap * xp.sign(u - v)
        d = backprop_pooling(
            xp.vstack([du + d_product * v + d_gap, dv + d_product * u - d_gap])
        ).dataXd
        if has_overlap:
            d = d + backprop_own(xp.vstack(d_own[:2])).dataXd * is_own
        return backprop_states(Ragged(d, states.lengths))

    return scores, backprop


def conv_ranker(
    width: int = 48,
    filters: int = 64,
    reach: int = 2,
    rows: int = 300,
    attributes: Sequence[str] = ("shape", "usual_cluster3", "vector"),
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model[Words, ArrayXd]:
    """Return the ranker of Severyn and Moschitti (2015): filters and max pooling on each text, a
    learned similarity q M d, and features of their overlap. Each word also has those of its own."""
    check_sizes(width=width, filters=filters, reach=reach, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=16 * rows)
    convolution = chain(
        Window(reach), Dense(filters, (2 * reach + 1) * (width + N_MATCHES), relu=True), MaxPool()
    )
    head = _classifier(2 * filters + 1 + N_OVERLAPS + N_FITS, filters)
    layers = [
        chain(embed, Dropout()),
        head,
        convolution,
        Dense(filters, filters),
        Dense(nI=N_OVERLAPS + N_FITS),
    ]
    return Model(NAME, _conv, init=_init, layers=layers, refs={"embed": embed})


def _conv(model: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    (embed, head, convolution, similarity, direct), ops, xp = model.layers, model.ops, model.ops.xp
    embedded, backprop_embed = embed(words, is_train)
    flags = matches(words, knowledge_of(model))
    X = Ragged(xp.hstack([embedded.dataXd, ops.asarray(flags)]), embedded.lengths)
    pooled, backprop_convolution = convolution(X, is_train)
    q, d = xp.split(pooled, 2)
    overlaps = ops.asarray(np.hstack([_overlaps(words, flags), _fits(words, flags)]))
    turned, backprop_similarity = similarity(q, is_train)
    parts = [q, d, (turned * d).mean(axis=1, keepdims=True), overlaps]
    scores, backprop_head = head(xp.hstack(parts), is_train)
    plain, backprop_direct = direct(4 * overlaps, is_train)

    def backprop(d_scores: ArrayXd) -> list:
        dq, dd, d_alike, _ = _parted(backprop_head(d_scores), parts)
        d_alike = d_alike / q.shape[1]
        backprop_direct(d_scores)
        dX = backprop_convolution(
            xp.vstack([dq + backprop_similarity(d_alike * d), dd + d_alike * turned])
        )
        return backprop_embed(Ragged(ops.as_contig(dX.dataXd[:, :-N_MATCHES]), X.lengths))

    return scores + plain, backprop


def transformer_pairs(
    tok2vec: Model | None = None, name: str | Path | None = None
) -> Model[Words, ArrayXd]:
    """Return a Transformer over both texts. A published classifier of pairs needs no training."""
    encoder = own_encoder(tok2vec, name, 512)
    layers, attrs = [encoder, Dense()], {"published": False}
    return Model(
        NAME,
        _transformer,
        init=_init_transformer,
        layers=layers,
        refs={"tok2vec": encoder},
        attrs=attrs,
    )


def published_labels(network: Model) -> Sequence[str]:
    """Return the labels of the classifier that a network's encoder comes with, if any."""
    if not network.has_ref("tok2vec"):
        return ()
    bert = network.layers[0].shims[0].encoder.bert
    return bert.shape.labels if bert.shape.task == "texts" and heads.classifier_parts(bert) else ()


def _init_transformer(model: Model, X: object = None, Y: ArrayXd | None = None) -> None:
    """Without Y, the published head is used."""
    (encoder, output), model.attrs["published"] = model.layers, Y is None
    width = encoder.initialize().get_dim("nO")
    for name, size in {"nI": width, "nO": 1 if Y is None else Y.shape[1]}.items():
        unset_dim(output, name)
        output.set_dim(name, size)
    output.initialize()


def _transformer(model: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    (encoder, output), ops, n = model.layers, model.ops, len(words.parts) // 2
    shim = encoder.shims[0]
    docs = [part.doc for part in words.parts]
    windows, *_ = pair_windows(shim, docs[:n], docs[n:], whole=False)
    vectors, backprop_vectors = shim.run(windows, is_train)
    firsts, backprop_firsts = take_rows(
        ops, vectors, ops.asarray(windows.offsets[np.argsort(windows.texts)])
    )
    if model.attrs["published"]:
        return ops.asarray(heads.label_scores(shim.encoder.bert, firsts)), lambda d: []
    scores, backprop = output(firsts, is_train)
    return scores, lambda d_scores: backprop_vectors(backprop_firsts(backprop(d_scores))) or []


def _classifier(n_in: int, hidden: int) -> Model:
    return chain(Dropout(), Dense(hidden, n_in, relu=True), Dropout(), Dense(nI=hidden))


def _init(model: Model, X: Words, Y: ArrayXd) -> None:
    """A dense layer that was given no width has one output for each label."""
    own = list(model.get_ref("embed").initialize(X=X).walk())
    for layer in (
        node for node in model.walk() if node.name in ("dense", "bilstm") and node not in own
    ):
        if is_output := layer.attrs.setdefault("is_output", not layer.has_dim("nO")):
            unset_dim(layer, "nO")
        layer.initialize(Y=Y if is_output else None)
        if is_output:
            set_params(layer, W=0.1 * layer.get_param("W"))


def _overlaps(words: Words, flags: np.ndarray) -> np.ndarray:
    """For both texts of each pair: the means of the words' flags, and the share of the weight."""
    offsets = words.sentences.offsets
    totals = np.vstack([np.zeros(N_MATCHES), flags]).cumsum(axis=0)
    sums, sizes = np.diff(totals[offsets], axis=0), np.diff(offsets)[:, None]
    table = np.c_[
        sums[:, :3] / sizes.clip(min=1), sums[:, 2] / sums[:, 3].clip(min=1e-3), np.log1p(sizes) / 3
    ]
    return np.hstack(np.split(table, 2)).astype(np.float32)


def _fits(words: Words, flags: np.ndarray) -> np.ndarray:
    """For each pair, how well the target would answer an English question.

    That is whether it has a new number or name where the question asks for one, how many new
    names, and the weight of its matching words: close together, and in all.
    """
    sentences, n = words.sentences, len(words.sentences) // 2
    spelled, offsets, rows = sentences.spell(sentences.words), sentences.offsets.tolist(), []
    for i in range(n):
        question, (start, end) = (
            " ".join(spelled[offsets[i] : offsets[i + 1]]),
            offsets[n + i : n + i + 2],
        )
        new = [
            w
            for w, is_old in zip(spelled[start:end], flags[start:end, 1], strict=True)
            if not is_old
        ]
        has_number = any(any(map(str.isdigit, word)) for word in new)
        names = sum(word.istitle() for word in new[1:])
        asks_number, asks_name = bool(_NUMERIC.search(question)), bool(_NAMING.search(question))
        near = np.convolve(np.append(flags[start:end, 2], [0]), np.ones(6)).max()
        rows.append(
            [
                asks_number * (has_number - 0.5),
                asks_name * (bool(names) - 0.5),
                np.log1p(names) / 3,
                near / 4,
                flags[start:end, 2].sum() / 6,
            ]
        )
    return np.array(rows, np.float32)


def _parted(whole: ArrayXd, parts: Sequence[ArrayXd]) -> list[ArrayXd]:
    ends = np.cumsum([part.shape[1] for part in parts]).tolist()
    return [whole[:, end - part.shape[1] : end] for part, end in zip(parts, ends, strict=True)]
