"""The networks of coreference (Lee et al. 2017), as thinc layers.

    s_m(i)     log sigmoid of a score that span i is a mention, from its edges and its head
    s_a(i, j)  a score that j is i's antecedent, from the two mentions' vectors, their product,
               and the pair's categorical features
    s(i, j) = s_m(i) + s_m(j) + s_a(i, j),  and s(i, new entity) is a score of i alone

The words' vectors come from a BiLSTM over their embeddings. With a parse, a span's head is known.
End to end, attention over its words takes that place.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Dropout, Model, chain, concatenate
from thinc.types import ArrayXd, Ragged

from ..layers.arrays import Backprop, set_params, unset_dim
from ..layers.attention import SpannedVectors, attend_to_spans
from ..layers.dense import Dense
from ..layers.encoders import bilstms, check_sizes, embedding
from ..layers.from_docs import FromDocs
from ..layers.lookup import table_gradient, take_rows
from ..layers.words import Input
from ..lexical import BUNDLED
from . import mentions, pairs
from .entities import START_WEIGHTS
from .mentions import Mentions

ATTRIBUTES = ("lower", "shape", "suffix3", "cluster", "vector")
PRODUCT = 48  # of the numbers in a mention's vector, so many are multiplied with the other's
N_PROPERTIES, N_PAIR = sum(mentions.SIZES), sum(pairs.SIZES)
FORMAT_1 = sum(mentions.SIZES[:9]), sum(pairs.SIZES[:16])  # what those two were


class CorefGradient(NamedTuple):
    """The gradient of the words' vectors, and of each weight that scores spans and pairs."""

    words: Ragged
    weights: list[ArrayXd]  # in the order of `scoring_weights`


def _architecture(kind: str) -> Callable[..., Model]:
    def architecture(
        width: int = 64,
        lstm: int = 64,
        hidden: int = 96,
        longest: int = 14,
        attributes: Sequence[str] = ATTRIBUTES,
        knowledge: str | None = BUNDLED,
        static_vectors: bool = True,
        tok2vec: Model | None = None,
    ) -> Model:
        """Return a network for coreference. End to end, a span has `longest` words at most.

        The vectors of any `tok2vec` layer, or of a listener, go into the BiLSTM beside the rest.
        """
        check_sizes(width=width, lstm=lstm, hidden=hidden, longest=longest)
        embed, n = embedding(width, attributes, knowledge, static_vectors, columns=True), 2 * lstm
        embed = concatenate(embed, FromDocs(tok2vec)) if tok2vec else embed
        parts = {
            "encoder": chain(embed, *bilstms(lstm, 1), Dropout()),
            "edges": Dense(3 * hidden, n),
            "shapes": Dense(hidden),
            "filter": chain(Dropout(), Dense(1, hidden)),
            "attention": Dense(1, n),
            "mention": chain(
                Dense(2 * hidden, relu=True),
                Dropout(),
                Dense(2 * hidden + PRODUCT + 1, 2 * hidden),
            ),
            "pair": Dense(hidden),
            "link": chain(Dense(hidden // 2 + 1, hidden, relu=True), Dense(1, hidden // 2 + 1)),
            "entities": Model("entities", _unused, init=_init_entities, params={"w": None}),
        }
        settings = [kind, width, lstm, hidden, longest, list(attributes), knowledge, static_vectors]
        attrs = {"kind": kind, "longest": longest, "knowledge": knowledge, "settings": settings}
        refs = parts | {"tok2vec": tok2vec} if tok2vec else parts
        settings += ["tok2vec"] if tok2vec else []
        return Model(
            "coref", _encode, init=_init, layers=list(parts.values()), refs=refs, attrs=attrs
        )

    return architecture


mention_ranker, mention_pair, entity_ranker, end_to_end = map(
    _architecture, ("ranker", "pair", "entity", "end_to_end")
)


def score_spans(
    network: Model, words: ArrayXd, spans: Mentions, categories: ndarray, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    """Return the logit of each span's being a mention, and the callback to the words' gradient."""
    ops, places = network.ops, list(map(network.ops.asarray, spans))
    edges, backprop_edges = network.get_ref("edges")(words, is_train)
    properties = _one_hot(network, categories, N_PROPERTIES)
    hidden, backprop_shapes = network.get_ref("shapes")(properties, is_train)
    n = hidden.shape[1]
    for k, rows in enumerate(places):
        hidden = hidden + edges[rows, k * n : (k + 1) * n]
    is_on = hidden > 0
    scores, backprop_filter = network.get_ref("filter")(hidden * is_on, is_train)

    def backprop(d_scores: ArrayXd) -> ArrayXd:
        d_hidden = backprop_filter(d_scores[:, None]) * is_on
        backprop_shapes(d_hidden)
        d_edges = [table_gradient(ops, len(words), rows[None], d_hidden) for rows in places]
        return backprop_edges(ops.xp.hstack(d_edges))

    return scores[:, 0], backprop


def mention_vectors(
    network: Model, words: ArrayXd, spans: Mentions, categories: ndarray, is_train: bool
) -> tuple[ArrayXd, Backprop]:
    """Return each mention's vector, and the callback to the words' gradient."""
    ops, n = network.ops, words.shape[1]
    first, backprop_first = take_rows(ops, words, ops.asarray(spans.firsts))
    last, backprop_last = take_rows(ops, words, ops.asarray(spans.lasts))
    if network.attrs["kind"] == "end_to_end":
        spanned = SpannedVectors(words, spans.firsts, spans.lasts)
        head, backprop_head = attend_to_spans(network.get_ref("attention"), spanned, is_train)
    else:
        head, backprop_head = take_rows(ops, words, ops.asarray(spans.heads))
    inputs = ops.xp.hstack([first, last, head, _one_hot(network, categories, N_PROPERTIES)])
    vectors, backprop_vectors = network.get_ref("mention")(inputs, is_train)

    def backprop(d_vectors: ArrayXd) -> ArrayXd:
        d_inputs = backprop_vectors(d_vectors)
        d_first, d_last, d_head = (d_inputs[:, k * n : (k + 1) * n] for k in range(3))
        return backprop_first(d_first) + backprop_last(d_last) + backprop_head(d_head)

    return vectors, backprop


def score_pairs(
    network: Model,
    vectors: ArrayXd,
    block: slice,
    antecedents: ndarray,
    features: ArrayXd,
    is_train: bool,
) -> tuple[ArrayXd, Backprop]:
    """Return s_a for [a mention of the block, the new entity and then each of its candidates].

    `antecedents` is on the CPU. Where it has -1 no pair is scored, and the result is 0.
    """
    ops, xp, (m, k) = network.ops, network.ops.xp, antecedents.shape
    rows, columns = (antecedents >= 0).nonzero()
    first, n = block.start or 0, (vectors.shape[1] - PRODUCT - 1) // 2
    table = np.stack([rows + first, antecedents[rows, columns], rows * k + columns])
    i, j, places = ops.asarray(table)
    mine, theirs = vectors[i, :n], vectors[j, n : 2 * n]
    my_factor, their_factor = vectors[i, 2 * n : -1], vectors[j, 2 * n : -1]
    inputs = _one_hot(network, features.reshape(m * k, -1)[places], N_PAIR, PRODUCT)
    inputs[:, :PRODUCT] = my_factor * their_factor
    hidden, backprop_pair = network.get_ref("pair")(inputs, is_train)
    hidden += theirs
    hidden += mine
    xp.maximum(hidden, 0, out=hidden)
    linked, backprop_link = network.get_ref("link")(hidden, is_train)
    scores = ops.alloc((m * k,), dtype=linked.dtype)
    scores[places] = linked[:, 0]

    def backprop(d_scores: ArrayXd) -> ArrayXd:
        d_hidden = backprop_link(d_scores[:, 1:].reshape(-1, 1)[places]) * (hidden > 0)
        d_product = backprop_pair(d_hidden)[:, :PRODUCT]
        d_mine, d_theirs = (
            table_gradient(ops, len(vectors), ends[None], xp.hstack([d_hidden, d_product * factor]))
            for ends, factor in ((i, their_factor), (j, my_factor))
        )
        d_vectors = ops.alloc(vectors.shape)
        d_vectors[:, :n], d_vectors[:, n:-1] = d_mine[:, :n], d_theirs
        d_vectors[:, 2 * n : -1] += d_mine[:, n:]
        d_vectors[block, -1] = d_scores[:, 0]
        return d_vectors

    return xp.hstack([vectors[block, -1:], scores.reshape(m, k)]), backprop


def scoring_weights(network: Model) -> list[tuple[Model, str]]:
    """Return the layer and the name of each weight outside the encoder."""
    layers = (layer for part in network.layers[1:] for layer in part.walk())
    return [(layer, name) for layer in layers for name in layer.param_names]


def add_missing_features(network: Model) -> None:
    """Give a weight of 0 to the features that a network of format 1 has not got, the last ones."""
    if network.get_ref("shapes").get_dim("nI") != FORMAT_1[0]:
        return
    properties, pair = N_PROPERTIES - FORMAT_1[0], N_PAIR - FORMAT_1[1]
    for layer, n in zip(_feature_layers(network), (properties, properties, pair), strict=True):
        W, b = network.ops.xp.pad(layer.get_param("W"), [(0, n), (0, 0)]), layer.get_param("b")
        unset_dim(layer, "nI")
        layer.set_dim("nI", len(W))
        set_params(layer, W=W, b=b)


def _feature_layers(network: Model) -> tuple[Model, Model, Model]:
    """Those whose last inputs are a mention's properties, the same again, and a pair's features."""
    return network.get_ref("shapes"), network.get_ref("mention").layers[0], network.get_ref("pair")


def _one_hot(network: Model, columns: ArrayXd, width: int, blank: int = 0) -> ArrayXd:
    """Each row has `blank` zeros first."""
    ops, table = network.ops, network.ops.alloc((len(columns), blank + width))
    starts = blank + (blank + width) * ops.xp.arange(len(columns))
    table.reshape(-1)[(ops.asarray(columns) + starts[:, None]).ravel()] = 1
    return table


def _init(network: Model, X: Input | None = None, Y: object = None) -> None:
    encoder, *scorers = network.layers
    encoder.initialize(X=X)
    others = (0, 3 * network.get_ref("edges").get_dim("nI"), PRODUCT)
    sizes = np.add(others, (N_PROPERTIES, N_PROPERTIES, N_PAIR)).tolist()
    for layer, size in zip(_feature_layers(network), sizes, strict=True):
        layer.set_dim("nI", size)
    for layer in (layer for part in scorers for layer in part.layers or [part]):
        layer.initialize()


def _init_entities(layer: Model, X: object = None, Y: object = None) -> None:
    set_params(layer, w=np.array(START_WEIGHTS))


def _unused(model: Model, X: object, is_train: bool) -> None:
    raise NotImplementedError("the functions of coref.network run its parts")


def _encode(network: Model, X: Input, is_train: bool) -> tuple[Ragged, Backprop]:
    """As a whole, the network gives the words' vectors. The functions above run its other parts."""
    words, backprop_words = network.get_ref("encoder")(X, is_train)

    def backprop(gradient: CorefGradient) -> list:
        for (layer, name), d_weight in zip(scoring_weights(network), gradient.weights, strict=True):
            layer.inc_grad(name, d_weight)
        return backprop_words(gradient.words)

    return words, backprop
