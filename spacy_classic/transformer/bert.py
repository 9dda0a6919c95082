"""BERT's network (Devlin et al. 2019), and the heads that published models put on it.

    x = norm(words[piece] + positions[place] + segments[segment])
    x = block(x), for each of the encoder's blocks

It reads a batch of windows, one after another with no padding. Weights are named "part.param".

Many models see only lower case, which hides the names from a tagger. When such a model is
fine-tuned it gains one more embedding, of each piece's letter case, which starts as zeros.
"""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Model, Ops
from thinc.types import ArrayXd

from ..errors import ClassicError
from ..layers.arrays import Backprop, on_gpu
from ..layers.blocks import EncoderBlock, run_block
from ..layers.dense import Dense
from ..layers.devices import move
from ..layers.dropout import drop
from ..layers.lookup import look_up
from ..layers.multihead import Extents, attend_to_self, attention_weights
from ..layers.norm import Norm, normalize
from ..layers.packed import packed
from ..layers.positions import positions_in
from ._blocks import Block, run_blocks
from .families import Shape

Sizes = dict[str, dict[str, tuple[int, ...]]]  # of each part's weights
MASKED = ("masked_dense", "masked_norm", "masked_bias")  # the masked language model's head
N_CASES = 3  # a piece begins with no capital, with one, or with two


class Inputs(NamedTuple):
    """Window w has the pieces ids[offsets[w]:offsets[w + 1]]. What is left out counts as 0."""

    ids: ndarray
    offsets: ndarray
    segments: ndarray | None = None
    cases: ndarray | None = None


def _dense(n_in: int, n_out: int) -> dict[str, tuple[int, ...]]:
    return {"W": (n_in, n_out), "b": (n_out,)}


def body_sizes(shape: Shape) -> Sizes:
    """Return the sizes of the weights that every model has."""
    n = shape.width
    norm: dict[str, tuple[int, ...]] = {"G": (n,), "b": (n,)}
    tables = {"words": shape.vocabulary, "positions": shape.positions, "segments": shape.segments}
    sizes: Sizes = {part: {"E": (rows, n)} for part, rows in tables.items() if rows}
    block = {
        "inputs": _dense(n, 3 * n),
        "output": _dense(n, n),
        "widen": _dense(n, shape.hidden),
        "narrow": _dense(shape.hidden, n),
        "attention_norm": norm,
        "output_norm": norm,
    }
    blocks = {f"{i}.{part}": params for i in range(shape.depth) for part, params in block.items()}
    return sizes | {"norm": norm} | blocks


def head_sizes(shape: Shape) -> Sizes:
    """Return the sizes of the weights that a model may have besides."""
    n, n_labels = shape.width, len(shape.labels)
    return {
        "pooler": _dense(n, n),
        "next_sentence": _dense(n, 2),
        "answers": _dense(n, 2),  # the scores of a start and an end
        "masked_dense": _dense(n, n),
        "masked_norm": {"G": (n,), "b": (n,)},
        "masked_bias": {"b": (shape.vocabulary,)},
        "masked_words": {"E": (shape.vocabulary, n)},  # unless it shares the embeddings
        "text_hidden": _dense(n, n),
        **dict.fromkeys(("classifier", "text_classifier") if n_labels else (), _dense(n, n_labels)),
    }


def random_weights(sizes: Sizes) -> dict[str, ndarray]:
    """Return weights to start from, by the global generator that `spacy train` seeds.

    BERT's have a deviation of 0.02 at a width of 768. A narrower model needs larger ones.
    """

    def start(name: str, size: tuple[int, ...]) -> ndarray:
        if name in "Gb":
            return np.full(size, float(name == "G"))
        return np.random.normal(0, 0.55 / size[name == "E"] ** 0.5, size)  # noqa: NPY002

    return {
        f"{part}.{name}": start(name, size).astype(np.float32)
        for part, params in sizes.items()
        for name, size in params.items()
    }


class Bert:
    """The network as thinc layers, which `parts` has by name and `network` all together."""

    def __init__(self, shape: Shape, weights: Mapping[str, ndarray], ops: Ops) -> None:
        self.shape, self.parts = shape, dict[str, Model]()
        given = {name.rpartition(".")[0] for name in weights}
        sizes = body_sizes(shape) | {p: s for p, s in head_sizes(shape).items() if p in given}
        sizes |= {"cases": {"E": (N_CASES, shape.width)}} if "cases" in given else {}
        for part, params in sizes.items():
            for name, size in params.items():
                if (found := weights[f"{part}.{name}"].shape) != size:
                    raise ValueError(f"{part}.{name} has the shape {found}, and not {size}")
        self.blocks = [self._block(i) for i in range(shape.depth)]
        others = {part: self._layer(part, sizes[part]) for part in sizes if part not in self.parts}
        self.parts |= others
        self.network = Model("bert", _unused, layers=[*self.blocks, *others.values()])
        move(self.network, ops)
        for part, params in sizes.items():
            for name in params:
                self.parts[part].set_param(name, ops.asarray(weights[f"{part}.{name}"]))

    def _block(self, i: int) -> Model:
        shape = self.shape
        block = EncoderBlock(
            shape.width, shape.heads, shape.hidden, shape.activation, epsilon=shape.epsilon
        )
        attention, feed_forward, *norms = block.layers
        names = ("inputs", "output", "widen", "narrow", "attention_norm", "output_norm")
        layers = [*attention.layers, *feed_forward.layers, *norms]
        self.parts |= {f"{i}.{name}": layer for name, layer in zip(names, layers, strict=True)}
        return block

    def _layer(self, part: str, params: Mapping[str, tuple[int, ...]]) -> Model:
        if "W" in params:
            activation = {self.shape.activation: part == "masked_dense"}
            return Dense(params["W"][1], params["W"][0], **activation)
        if "G" in params:
            return Norm(self.shape.width, self.shape.epsilon)
        return Model("table", _unused, params=dict.fromkeys(params))

    @property
    def ops(self) -> Ops:
        """The ops of its device."""
        return self.network.ops

    def weights(self) -> dict[str, ndarray]:
        """Return all the weights, on the CPU."""
        return {
            f"{part}.{name}": self.ops.to_numpy(layer.get_param(name))
            for part, layer in self.parts.items()
            for name in layer.param_names
        }

    def add_cases(self) -> None:
        """Give it embeddings of letter case, unless it has them."""
        if "cases" not in self.parts:
            table = self.ops.alloc((N_CASES, self.shape.width))
            self.parts["cases"] = Model("table", _unused, params={"E": table}, ops=self.ops)
            self.network.layers.append(self.parts["cases"])

    def drop_heads(self) -> None:
        """Forget the heads, as when the encoder under them has changed."""
        for part in self.parts.keys() & head_sizes(self.shape):
            self.network.layers.remove(self.parts.pop(part))

    def __call__(self, inputs: Inputs, dropout: float | None = None) -> tuple[ArrayXd, Backprop]:
        """Return the last block's vectors for some windows. A `dropout` means that it learns."""
        is_train, extents = dropout is not None, Extents.between(inputs.offsets, inputs.offsets)
        X, backprop_embeddings = self._embed(inputs, dropout)
        if not (is_train or on_gpu(self.ops)):
            run_blocks(list(map(_frozen, self.blocks)), X, inputs.offsets, self.shape.heads)
            return X, _no_gradient
        callbacks = [backprop_embeddings]
        for block in self.blocks:
            block.attrs["dropout_rate"] = dropout or 0.0
            attention = partial(attend_to_self, block.layers[0], extents)
            X, callback = run_block(block, [attention], X, is_train)
            if is_train:
                callbacks.append(callback)

        def backprop(dY: ArrayXd) -> None:
            for callback in reversed(callbacks):
                dY = callback(dY)

        return X, backprop

    def attention(self, ids: ndarray) -> Iterator[ArrayXd]:
        """Yield each block's weights for one window, as float[heads, pieces, pieces]."""
        offsets = np.array([0, len(ids)])
        X, _ = self._embed(Inputs(ids, offsets), None)
        for block in self.blocks:
            yield attention_weights(block.layers[0], X)
            attention = partial(attend_to_self, block.layers[0], Extents.between(offsets, offsets))
            X, _ = run_block(block, [attention], X, False)

    def _embed(self, inputs: Inputs, dropout: float | None) -> tuple[ArrayXd, Backprop]:
        ids, offsets, segments, cases = inputs
        if ids.max(initial=0) >= self.shape.vocabulary:
            raise ClassicError("The Transformer's tokenizer has more pieces than its embeddings.")
        rows = {"positions": positions_in(offsets) + self.shape.first_position}
        if n := self.shape.segments:
            rows["segments"] = np.zeros_like(ids) if segments is None else segments.clip(0, n - 1)
        if cases is not None and "cases" in self.parts:
            rows["cases"] = cases
        X, *callbacks = look_up(self.parts["words"], ids)
        for part, chosen in rows.items():
            vectors, callback = look_up(self.parts[part], chosen)
            X += vectors
            callbacks.append(callback)
        X, backprop_norm = normalize(self.parts["norm"], X, dropout is not None)
        X, backprop_dropout = drop(self.ops, X, dropout or 0)

        def backprop(dY: ArrayXd) -> None:
            dX = backprop_norm(backprop_dropout(dY))
            for callback in callbacks:
                callback(dX)

        return X, backprop


def _frozen(block: Model) -> Block:
    """A block for the CPU's kernel. Each of its layers keeps it until its weights change."""
    attention, feed_forward, *norms = block.layers
    layers = [*(dense := [*attention.layers, *feed_forward.layers]), *norms]
    if None in (kept := [layer.copies.get("block") for layer in layers]):
        kept[0] = Block(
            [(packed(layer, "W"), layer.get_param("b")) for layer in dense],
            [(norm.get_param("G"), norm.get_param("b")) for norm in norms],
            "gelu" if feed_forward.layers[0].attrs["gelu"] else "relu",
            norms[0].attrs["epsilon"],
        )
        for layer in layers:
            layer.copies["block"] = kept[0]
    return kept[0]


def _no_gradient(dY: ArrayXd) -> None:
    raise ValueError("The encoder gives gradients only in training.")


def _unused(model: Model, X: object, is_train: bool) -> None:
    raise NotImplementedError("Bert runs its parts")
