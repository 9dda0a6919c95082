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
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Dropout, Model, Ops
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError, plain_in_spacy_command
from ..layers.arrays import Backprop, glorot, infer_dim, set_params
from ..layers.embed import ATTRIBUTES
from ..layers.encoders import bilstms, check_sizes, embedding, named_chain
from ..layers.from_docs import FromDocs
from ..layers.lookup import add_rows, table_gradient
from ..lexical import BUNDLED
from ._machine import NetworkMachine
from .features import PLACE, STATE_ATTRIBUTES, Places
from .templates import CHEN_MANNING_INPUTS, INPUTS
from .transitions import Transitions, check_system

READS = ("word", "relation", "n_left", "n_right", "distance")
LARGEST = 1e12  # beyond this a score might not be finite
MOST_VALUES = 9  # of any of those but the first two


class StateScorer(NamedTuple):
    """A network's output for some sentences: all that it takes to score any of their states."""

    table: ArrayXd
    V: ArrayXd
    b: ArrayXd
    dropout: float = 0.0  # of the hidden layer


class VisitedStates(NamedTuple):
    """The states that a walk has met, with the actions that are legal and right in each."""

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
    """Return a parser's network with `depth` BiLSTMs of `lstm` units over the words and tags."""
    check_sizes(width=width, lstm=lstm, depth=depth)
    embed = embedding(width, attributes, knowledge, static_vectors, columns=True)
    return _parser([embed, *bilstms(lstm, depth), Dropout()], hidden, inputs, system, explore)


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
    """Return a parser's network that embeds the words and tags, with no context but the inputs."""
    check_sizes(width=width)
    embed = embedding(width, attributes, knowledge, static_vectors, columns=True)
    return _parser([embed, Dropout()], hidden, inputs, system, explore)


def tok2vec_parser(
    tok2vec: Model,
    hidden: int = 192,
    inputs: Sequence[str] = INPUTS,
    system: str = "arc-hybrid",
    explore: float = 0.9,
) -> Model:
    """Return a parser's network over any tok2vec layer, or a listener to one. It reads no tags."""
    return _parser([FromDocs(tok2vec)], hidden, inputs, system, explore)


def size_table(network: Model, model: Transitions) -> None:
    """Tell a network, before it is initialized, how many values the model's inputs can have."""
    network.layers[-2].attrs["n_values"] = _n_values(model)


def count_words(network: Model, scorer: StateScorer) -> int:
    """Return how many words the network's output is for."""
    E, W = map(network.layers[-2].get_param, "EW")
    return (len(scorer.table) - E.shape[0] * E.shape[1]) * E.shape[2] // W.shape[1]


def machine(network: Model, scorer: StateScorer, arguments: tuple) -> NetworkMachine:
    """Return the kernel that scores states, from the network's output for the same sentences."""
    layer = network.layers[-2]
    places, inputs = _compile(layer.attrs["inputs"])
    arrays = [network.ops.to_numpy(array) for array in (scorer.table, scorer.V, scorer.b)]
    if not all(max(array.max(), -array.min()) < LARGEST for array in arrays):
        raise ClassicError("The parser's weights have diverged. Train with a lower learn_rate.")
    return NetworkMachine(arguments, places, inputs, layer.get_param("E").shape[1], *arrays)


def check_network(network: Model, model: Transitions) -> None:
    """Raise a ValueError unless the network has the shapes that the kernel takes on trust."""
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
        dims={"nI": None, "nO": hidden},
        params=dict.fromkeys("EW"),
        attrs={"inputs": list(inputs)},
    )
    scorer = Model(
        "scorer",
        _scorer,
        init=_init_scorer,
        dims={"nI": hidden, "nO": None},
        params=dict.fromkeys("Vb"),
        attrs={"dropout_rate": 0.0},
    )
    network = named_chain("parser", *encoder, table, scorer=scorer)
    network.attrs.update(system=system, explore=explore)
    return network


def _compile(texts: Sequence[str]) -> tuple[ndarray, ndarray]:
    """Return the places and the inputs, as the kernel takes them."""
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


def _init_table(layer: Model, X: Ragged | None = None, Y: object = None) -> None:
    inputs, n_in, n = layer.attrs["inputs"], infer_dim(layer, "nI", X), layer.get_dim("nO")
    n_words = sum(text.startswith("word") for text in inputs)
    W = glorot(n_words * n_in, n).reshape(n_in, n_words * n)
    set_params(layer, W=W, E=np.zeros((len(inputs), layer.attrs["n_values"], n)))


def _table(layer: Model, X: Ragged, is_train: bool) -> tuple[ArrayXd, Backprop]:
    E, W, words = layer.get_param("E"), layer.get_param("W"), X.dataXd
    n_fixed, n = E.shape[0] * E.shape[1], E.shape[2]

    def backprop(d_table: ArrayXd) -> Ragged:
        d_words = d_table[n_fixed:].reshape(len(words), W.shape[1])
        layer.inc_grad("E", d_table[:n_fixed].reshape(E.shape))
        layer.inc_grad("W", words.T @ d_words)
        return Ragged(d_words @ W.T, X.lengths)

    return layer.ops.xp.vstack([E.reshape(-1, n), (words @ W).reshape(-1, n)]), backprop


def _init_scorer(layer: Model, X: object = None, Y: ndarray | None = None) -> None:
    n_actions = infer_dim(layer, "nO", Y)
    set_params(layer, V=glorot(layer.get_dim("nI"), n_actions), b=np.zeros(n_actions))


def _scorer(layer: Model, table: ArrayXd, is_train: bool) -> tuple[StateScorer, Backprop]:
    def backprop(gradient: StateScorer) -> ArrayXd:
        layer.inc_grad("V", gradient.V)
        layer.inc_grad("b", gradient.b)
        return gradient.table

    dropout = layer.attrs["dropout_rate"] if is_train else 0.0
    return StateScorer(table, layer.get_param("V"), layer.get_param("b"), dropout), backprop


def action_loss(ops: Ops, scorer: StateScorer, states: VisitedStates) -> tuple[float, StateScorer]:
    """Return -log p(a right action), summed over the states, and its gradient."""
    xp, (table, V, b, dropout) = ops.xp, scorer
    keys = ops.asarray(np.ascontiguousarray(states.keys.T))
    hidden = xp.zeros((len(states.keys), len(V)), table.dtype)
    add_rows(ops, hidden, table, keys)
    gate = (hidden > 0).astype(hidden.dtype)
    if dropout:
        gate *= ops.get_dropout_mask(hidden.shape, dropout)
    hidden *= gate
    scores = hidden @ V + b

    def softmax(among: ndarray) -> tuple[ArrayXd, ArrayXd]:
        masked = xp.where(ops.asarray(among), scores, -np.inf)
        top = masked.max(axis=1, keepdims=True)
        weights = xp.exp(masked - top)
        totals = weights.sum(axis=1, keepdims=True)
        return weights / totals, top + xp.log(totals)

    (p, log_z), (p_right, log_right) = softmax(states.legal), softmax(states.right)
    d_scores = p - p_right
    d_table = table_gradient(ops, len(table), keys, (d_scores @ V.T) * gate)
    gradient = StateScorer(d_table, hidden.T @ d_scores, d_scores.sum(axis=0))
    return float((log_z - log_right).sum()), gradient
