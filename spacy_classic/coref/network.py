"""The networks of coreference (Lee et al. 2017), as thinc layers.

    s_m(i)     log sigmoid of a score that span i is a mention, from its edges and its head
    s_a(i, j)  a score that j is i's antecedent, from the two mentions' vectors, their product,
               and the pair's categorical features
    s(i, j) = s_m(i) + s_m(j) + s_a(i, j),  and s(i, new entity) is a score of i alone

The words' vectors come from a BiLSTM over their embeddings. With a parse, a span's head is known.
End to end, attention over its words takes that place.
"""

from collections.abc import Callable, Sequence

import numpy as np
from numpy import ndarray
from thinc.api import Model

from ..layers.dense import Dense, Dropout
from ..layers.lookup import table_gradient
from ..layers.rows import Array, Backprop, Rows, Words, set_params
from ..layers.stack import Stack, bilstms, check_sizes, embedding
from ..lexical import BUNDLED
from . import mentions, pairs
from .entities import START_WEIGHTS
from .mentions import Mentions

ATTRIBUTES = ("lower", "shape", "suffix3", "cluster", "vector")
PRODUCT = 48  # of the numbers in a mention's vector, so many are multiplied with the other's
ATTENDED = 12  # words of a span
N_PROPERTIES, N_PAIR = sum(mentions.SIZES), sum(pairs.SIZES)
_NO_OFFSETS = np.zeros(0, int)


def _architecture(kind: str) -> Callable[..., Model]:
    def architecture(
        width: int = 64,
        lstm: int = 64,
        hidden: int = 96,
        longest: int = 14,
        attributes: Sequence[str] = ATTRIBUTES,
        knowledge: str | None = BUNDLED,
        static_vectors: bool = True,
    ) -> Model:
        """`longest` is the most words of a span, end to end."""
        check_sizes(width=width, lstm=lstm, hidden=hidden, longest=longest)
        embed, n = embedding(width, attributes, knowledge, static_vectors, columns=True), 2 * lstm
        parts = {
            "encoder": Stack("encoder", [embed, *bilstms(width, lstm, 1)]),
            "edges": Dense(n, 3 * hidden),
            "shapes": Dense(N_PROPERTIES, hidden),
            "filter": Stack("filter", [Dropout(), Dense(hidden, 1)]),
            "attention": Dense(n, 1),
            "mention": Stack(
                "mention",
                [
                    Dense(3 * n + N_PROPERTIES, 2 * hidden, relu=True),
                    Dropout(),
                    Dense(2 * hidden, 2 * hidden + PRODUCT + 1),
                ],
            ),
            "pair": Dense(PRODUCT + N_PAIR, hidden),
            "link": Stack(
                "link", [Dense(hidden, hidden // 2 + 1, relu=True), Dense(hidden // 2 + 1, 1)]
            ),
            "entities": Model("entities", _unused, init=_init_entities, params={"w": None}),
        }
        settings = [kind, width, lstm, hidden, longest, list(attributes), knowledge, static_vectors]
        attrs = {"kind": kind, "longest": longest, "knowledge": knowledge, "settings": settings}
        return Model(
            "coref", _encode, init=_init, layers=list(parts.values()), refs=parts, attrs=attrs
        )

    return architecture


mention_ranker, mention_pair, entity_ranker, end_to_end = map(
    _architecture, ("ranker", "pair", "entity", "end_to_end")
)


def score_spans(
    network: Model, words: Array, spans: Mentions, categories: ndarray, is_train: bool
) -> tuple[Array, Backprop]:
    """The logit of each span's being a mention."""
    ops, places = network.ops, list(map(network.ops.asarray, spans))
    edges, backprop_edges = _run(network, "edges", words, is_train)
    hidden, backprop_shapes = _run(
        network, "shapes", _one_hot(network, categories, N_PROPERTIES), is_train
    )
    n = hidden.shape[1]
    for k, own in enumerate(places):
        hidden = hidden + edges[own, k * n : (k + 1) * n]
    is_on = hidden > 0
    scores, backprop_filter = _run(network, "filter", hidden * is_on, is_train)

    def backprop(d_scores: Array) -> Array:
        d_hidden = backprop_filter(d_scores[:, None]) * is_on
        backprop_shapes(d_hidden)
        return backprop_edges(
            ops.xp.hstack([_gathered(network, len(words), own, d_hidden) for own in places])
        )

    return scores[:, 0], backprop


def mention_vectors(
    network: Model, words: Array, spans: Mentions, categories: ndarray, is_train: bool
) -> tuple[Array, Backprop]:
    ops, xp, n = network.ops, network.ops.xp, words.shape[1]
    firsts, lasts, heads = map(ops.asarray, spans)
    if network.attrs["kind"] == "end_to_end":
        middle, backprop_middle = _attend(network, words, spans, is_train)
    else:
        middle, backprop_middle = words[heads], lambda d: _gathered(network, len(words), heads, d)
    inputs = xp.hstack(
        [words[firsts], words[lasts], middle, _one_hot(network, categories, N_PROPERTIES)]
    )
    vectors, backprop_vectors = _run(network, "mention", inputs, is_train)

    def backprop(d_vectors: Array) -> Array:
        d = backprop_vectors(d_vectors)
        d_words = _gathered(network, len(words), firsts, d[:, :n])
        d_words += _gathered(network, len(words), lasts, d[:, n : 2 * n])
        return d_words + backprop_middle(d[:, 2 * n : 3 * n])

    return vectors, backprop


def score_pairs(
    network: Model,
    vectors: Array,
    block: slice,
    antecedents: Array,
    features: Array,
    is_train: bool,
) -> tuple[Array, Backprop]:
    """[mentions of the block, the new entity and then the candidates]: s_a, with no s_m yet."""
    ops, xp, (m, k) = network.ops, network.ops.xp, antecedents.shape
    n, j = (vectors.shape[1] - PRODUCT - 1) // 2, antecedents.ravel()
    mine, theirs = vectors[block], vectors[j, n:-1]
    own_factor, other_factor = mine[:, None, 2 * n : -1], theirs[:, n:].reshape(m, k, PRODUCT)
    inputs = _one_hot(network, features.reshape(m * k, -1), N_PAIR, PRODUCT)
    inputs[:, :PRODUCT] = (own_factor * other_factor).reshape(m * k, PRODUCT)
    hidden, backprop_pair = _run(network, "pair", inputs, is_train)
    hidden = ((hidden + theirs[:, :n]).reshape(m, k, n) + mine[:, None, :n]).reshape(m * k, n)
    xp.maximum(hidden, 0, out=hidden)
    scores, backprop_link = _run(network, "link", hidden, is_train)

    def backprop(d_scores: Array) -> Array:
        d_hidden = backprop_link(d_scores[:, 1:].reshape(-1, 1)) * (hidden > 0)
        d_product = backprop_pair(d_hidden)[:, :PRODUCT].reshape(m, k, PRODUCT)
        d_theirs = xp.hstack([d_hidden, (d_product * own_factor).reshape(m * k, PRODUCT)])
        d_vectors = ops.alloc(vectors.shape)
        d_vectors[:, n:-1] = _gathered(network, len(vectors), j, d_theirs)
        d_vectors[block, :n] = d_hidden.reshape(m, k, n).sum(axis=1)
        d_vectors[block, 2 * n : -1] += (d_product * other_factor).sum(axis=1)
        d_vectors[block, -1] = d_scores[:, 0]
        return d_vectors

    return xp.hstack([mine[:, -1:], scores.reshape(m, k)]), backprop


def _attend(
    network: Model, words: Array, spans: Mentions, is_train: bool
) -> tuple[Array, Backprop]:
    ops, xp = network.ops, network.ops.xp
    places = spans.firsts[:, None] + np.arange(ATTENDED)
    inside, places = map(
        ops.asarray, (places <= spans.lasts[:, None], np.minimum(places, spans.lasts[:, None]))
    )
    logits, backprop_logits = _run(network, "attention", words, is_train)
    weights = xp.exp(logits[places, 0] - logits[places, 0].max(axis=1, keepdims=True)) * inside
    weights, seen = weights / weights.sum(axis=1, keepdims=True), words[places]

    def backprop(d_out: Array) -> Array:
        d_weights = (seen * d_out[:, None]).sum(axis=2)
        d_logits = weights * (d_weights - (weights * d_weights).sum(axis=1, keepdims=True))
        d_seen = (weights[:, :, None] * d_out[:, None]).reshape(-1, words.shape[1])
        d_words = _gathered(network, len(words), places.ravel(), d_seen)
        return d_words + backprop_logits(
            _gathered(network, len(words), places.ravel(), d_logits.reshape(-1, 1))
        )

    return (weights[:, :, None] * seen).sum(axis=1), backprop


def _run(network: Model, name: str, inputs: Array, is_train: bool) -> tuple[Array, Backprop]:
    rows, backprop = network.get_ref(name)(Rows(inputs, _NO_OFFSETS), is_train)
    return rows.data, backprop


def _one_hot(network: Model, columns: Array, width: int, blank: int = 0) -> Array:
    """Each row has `blank` zeros first."""
    ops, table = network.ops, network.ops.alloc((len(columns), blank + width))
    starts = blank + (blank + width) * ops.xp.arange(len(columns))
    table.reshape(-1)[(ops.asarray(columns) + starts[:, None]).ravel()] = 1
    return table


def _gathered(network: Model, n: int, rows: Array, gradient: Array) -> Array:
    """The gradient of a table of n rows, from that of some rows taken out of it."""
    return table_gradient(network.ops, n, rows[None], gradient)


def _init(network: Model, X: Words | None = None, Y: object = None) -> None:
    for layer in network.layers:
        layer.initialize(X=X)


def _init_entities(layer: Model, X: object = None, Y: object = None) -> None:
    set_params(layer, w=np.array(START_WEIGHTS))


def _unused(model: Model, X: object, is_train: bool) -> None:
    raise NotImplementedError("the functions of coref.network run its parts")


def _encode(model: Model, words: Words, is_train: bool) -> tuple[Rows, Backprop]:
    """As a whole, the network gives the words' vectors. The functions above run its other parts."""
    return model.get_ref("encoder")(words, is_train)
