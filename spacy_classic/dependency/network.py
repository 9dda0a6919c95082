"""A feed-forward scorer of a parser's states (Chen and Manning 2014), as thinc layers.

    scores = relu(the sum over the inputs f of  x_f W_f) V + b

An input is the vector of the word at a place, such as s0, or the embedding of something that has
been built there, such as a child's relation. Word vectors are embeddings, or come from BiLSTMs
(Kiperwasser and Goldberg 2016) or a tok2vec.

A word's x_f W_f is the same in every state, so it is worked out once for each f, in one product for
all the sentences. That gives a table, and a state is then just the numbers of some rows, its keys:

    f * n_values + v                   input f has the value v, or with v = 0 no word
    F * n_values + i * F_words + f     input f reads word i

A kernel walks through the sentences with that table. In training, all the states that it met are
then scored again as one batch on the device, for the gradient of -log p(the right actions).
"""

import re
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model

from ..errors import ClassicError, plain_in_spacy_command
from ..layers.dense import Dropout
from ..layers.embed import ATTRIBUTES
from ..layers.from_docs import FromDocs
from ..layers.lookup import add_rows, table_gradient
from ..layers.rows import Array, Backprop, Rows, glorot, set_params
from ..layers.stack import Stack, bilstms, check_sizes, embedding
from ..lexical import BUNDLED
from ._machine import NetworkMachine
from .features import PLACE, STATE_ATTRIBUTES, Places
from .templates import CHEN_MANNING_INPUTS, INPUTS
from .transitions import Transitions, check_system

READS = ("word", "relation", "n_left", "n_right", "distance")
LARGEST = 1e12  # beyond this a score might not be finite
MOST_VALUES = 9  # of any of those but the first two


class States(NamedTuple):
    table: Array
    keys: ndarray  # int32[states, inputs]
    legal: ndarray  # bool[states, actions]
    right: ndarray


def bilstm_parser(
    width: int = 128,
    lstm: int = 160,
    depth: int = 2,
    hidden: int = 192,
    inputs: Sequence[str] = INPUTS,
    system: str = "arc-hybrid",
    explore: float = 0.9,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """`depth` BiLSTMs with `lstm` units in each direction, over the words and their tags."""
    check_sizes(width=width, lstm=lstm, depth=depth)
    embed = embedding(width, attributes, knowledge, static_vectors, columns=True)
    return _parser([embed, *bilstms(width, lstm, depth)], 2 * lstm, hidden, inputs, system, explore)


def chen_manning_parser(
    width: int = 96,
    hidden: int = 256,
    inputs: Sequence[str] = CHEN_MANNING_INPUTS,
    system: str = "arc-hybrid",
    explore: float = 0.9,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """The embeddings of the words and their tags, with no context but the inputs."""
    check_sizes(width=width)
    embed = embedding(width, attributes, knowledge, static_vectors, columns=True)
    return _parser([embed, Dropout()], width, hidden, inputs, system, explore)


def tok2vec_parser(
    tok2vec: Model,
    hidden: int = 192,
    inputs: Sequence[str] = INPUTS,
    system: str = "arc-hybrid",
    explore: float = 0.9,
) -> Model:
    """Any of spaCy's tok2vec layers, or a listener to one. It reads no tags."""
    return _parser([FromDocs(tok2vec)], None, hidden, inputs, system, explore)


def machine(network: Model, table: Array, arguments: tuple) -> NetworkMachine:
    """`table` is the network's output for the sentences in `arguments`."""
    ops, scorer = network.ops, network.get_ref("scorer")
    layer = network.layers[-2]
    places, inputs = _compile(layer.attrs["inputs"])
    arrays = [ops.to_numpy(array) for array in (table, *map(scorer.get_param, "Vb"))]
    if not all(max(array.max(), -array.min()) < LARGEST for array in arrays):
        raise ClassicError("The parser's weights have diverged. Train with a lower learn_rate.")
    return NetworkMachine(arguments, places, inputs, layer.get_param("E").shape[1], *arrays)


def check_network(network: Model, model: Transitions) -> None:
    """The kernel takes the shapes on trust, also those from a file."""
    table, scorer = network.layers[-2], network.get_ref("scorer")
    _, inputs = _compile(table.attrs["inputs"])
    n, n_actions = scorer.get_param("V").shape[0], len(model.actions)
    shapes = [table.get_param("E").shape, table.get_param("W").shape[1:]]
    shapes += [scorer.get_param(name).shape for name in "Vb"]
    n_words = (inputs[:, 1] == len(STATE_ATTRIBUTES)).sum()
    if n % 8 or shapes != [
        (len(inputs), _n_values(model), n),
        (n_words * n,),
        (n, n_actions),
        (n_actions,),
    ]:
        raise ValueError("its network does not fit its actions")


def _parser(
    encoder: list[Model],
    width: int | None,
    hidden: int,
    inputs: Sequence[str],
    system: str,
    explore: float,
) -> Model:
    check_sizes(hidden=hidden)
    with plain_in_spacy_command():
        if hidden % 8:
            raise ClassicError(f"hidden is {hidden}, but must be a multiple of 8.")
        check_system(system)
        _compile(inputs)
    table = Model(
        "table",
        _table,
        init=_init_table,
        dims={"nI": width, "nO": hidden},
        params=dict.fromkeys("EW"),
        attrs={"inputs": list(inputs)},
    )
    scorer = Model(
        "scorer",
        _loss,
        init=_init_scorer,
        dims={"nI": hidden},
        params=dict.fromkeys("Vb"),
        attrs={"dropout_rate": 0.0},
    )
    network = Stack("parser", [*encoder, table], scorer=scorer)
    network.attrs.update(system=system, explore=explore)
    return network


def _compile(texts: Sequence[str]) -> tuple[ndarray, ndarray]:
    """The places and the inputs, as the kernel takes them."""
    places, inputs = Places(), []
    for text in texts:
        if not (match := re.fullmatch(rf"({'|'.join(READS)})\[({PLACE})\]", text)):
            raise ClassicError(
                f"The input {text!r} is not like 'word[s0]' or 'relation[s0.l]'. "
                f"An input reads one of: {', '.join(READS)}."
            )
        inputs.append((places.locate(match[2]), (*STATE_ATTRIBUTES, "word").index(match[1])))
    if not any(text.startswith("word") for text in texts):
        raise ClassicError("At least one of the inputs must read a word, as 'word[s0]' does.")
    return places.table(), np.array(sorted(inputs, key=lambda input: -input[1]), np.int32)


def _n_values(model: Transitions) -> int:
    return max(len(model.names) + 1, MOST_VALUES)


def _init_table(layer: Model, X: object, Y: Transitions) -> None:
    inputs, n_in, n = layer.attrs["inputs"], layer.get_dim("nI"), layer.get_dim("nO")
    n_words = sum(text.startswith("word") for text in inputs)
    W = glorot(n_words * n_in, n).reshape(n_in, n_words * n)
    set_params(layer, W=W, E=np.zeros((len(inputs), _n_values(Y), n)))


def _table(layer: Model, rows: Rows, is_train: bool) -> tuple[Array, Backprop]:
    E, W = layer.get_param("E"), layer.get_param("W")
    n_fixed, n = E.shape[0] * E.shape[1], E.shape[2]

    def backprop(d_table: Array) -> Array:
        d_words = d_table[n_fixed:].reshape(len(rows.data), -1)
        layer.inc_grad("E", d_table[:n_fixed].reshape(E.shape))
        layer.inc_grad("W", rows.data.T @ d_words)
        return d_words @ W.T

    return layer.ops.xp.vstack([E.reshape(-1, n), (rows.data @ W).reshape(-1, n)]), backprop


def _init_scorer(layer: Model, X: object, Y: Transitions) -> None:
    set_params(layer, V=glorot(layer.get_dim("nI"), len(Y.actions)), b=np.zeros(len(Y.actions)))


def _loss(layer: Model, states: States, is_train: bool) -> tuple[float, Callable[[float], Array]]:
    ops, xp, V = layer.ops, layer.ops.xp, layer.get_param("V")
    keys = ops.asarray(np.ascontiguousarray(states.keys.T))
    hidden = xp.zeros((len(states.keys), len(V)), states.table.dtype)
    add_rows(ops, hidden, states.table, keys)
    gate = (hidden > 0).astype(hidden.dtype)
    if is_train and layer.attrs["dropout_rate"]:
        gate *= ops.get_dropout_mask(hidden.shape, layer.attrs["dropout_rate"])
    hidden *= gate
    scores = hidden @ V + layer.get_param("b")

    def softmax(among: ndarray) -> tuple[Array, Array]:
        own = xp.where(ops.asarray(among), scores, -np.inf)
        top = own.max(axis=1, keepdims=True)
        weights = xp.exp(own - top)
        totals = weights.sum(axis=1, keepdims=True)
        return weights / totals, top + xp.log(totals)

    (p, log_z), (p_right, log_right) = softmax(states.legal), softmax(states.right)

    def backprop(d_loss: float) -> Array:
        d_scores = (p - p_right) * d_loss
        layer.inc_grad("V", hidden.T @ d_scores)
        layer.inc_grad("b", d_scores.sum(axis=0))
        return table_gradient(ops, len(states.table), keys, (d_scores @ V.T) * gate)

    return float((log_z - log_right).sum()), backprop
