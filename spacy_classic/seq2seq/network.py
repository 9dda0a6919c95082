"""The whole network: the units' vectors, an encoder and a decoder, and the next unit's probability.

That is a softmax over the vocabulary. The pointer-generator (See et al. 2017) mixes it with the
attention weights, and so can write a unit that only the source has:

    p(y) = g softmax(out)[y] + (1 - g) the sum of the weights where the source has y
    g = sigmoid(w out)
"""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd

from ..layers import Dense
from ..layers.arrays import Backprop
from ..layers.dropout import dropped
from ..layers.multihead import init_layers
from ..layers.ragged import make_ragged
from ..layers.softmax import AdaptiveSoftmax, word_log_probs, word_vectors
from .batches import UNKNOWN, Pairs, Source, Sources, groups
from .recurrent import LSTMDecoder
from .transformer import TransformerDecoder

DECODERS: dict[str, Any] = {"lstm": LSTMDecoder, "transformer": TransformerDecoder}
LEAST = 1e-30
RUN = 1500  # the units a side that are scored at once


def EncoderDecoder(settings: Any, n_sources: int, n_targets: int) -> Model[Pairs, Any]:
    """Return a network from Pairs to each target unit's log probability, and its attention.

    The callback takes a number. It adds that many times the gradient of the loss, which is minus
    the sum of the log probabilities, with any penalty of coverage.
    """
    layers = DECODERS[settings.architecture].layers(settings)
    layers["sources"] = AdaptiveSoftmax(n_sources, settings.width)  # for its vectors alone
    layers["targets"] = AdaptiveSoftmax(n_targets, settings.width)
    if settings.copy:
        layers["gate"] = Dense(1, settings.width)
    attrs, parts = {"settings": settings, "dropout_rate": 0.0}, list(layers.values())
    return Model("seq2seq", _forward, init=init_layers, layers=parts, refs=layers, attrs=attrs)


def _embed(model: Model, side: str, ids: ndarray, is_train: bool) -> tuple[ArrayXd, Backprop]:
    table = model.get_ref(side)
    known = np.where(ids < table.get_dim("nO"), ids, UNKNOWN)
    return dropped(model, *word_vectors(table, known, is_train), is_train)


def _encode(model: Model, sources: Sources, is_train: bool) -> tuple[Any, Backprop]:
    X, backprop = _embed(model, "sources", sources.ids, is_train)
    make = DECODERS[model.attrs["settings"].architecture]
    return make(model, sources, make_ragged(model.ops, X, sources.offsets), is_train), backprop


def _gate(model: Model, out: ArrayXd, is_train: bool) -> tuple[ArrayXd, Backprop]:
    score, backprop = model.get_ref("gate")(out, is_train)
    g = (1 + model.ops.xp.tanh(score[:, 0] / 2)) / 2
    return g, lambda d_g: backprop((d_g * g * (1 - g))[:, None])


def _forward(model: Model, pairs: Pairs, is_train: bool) -> tuple[tuple, Backprop]:
    ops, xp, softmax = model.ops, model.ops.xp, model.get_ref("targets")
    decoder, backprop_sources = _encode(model, pairs.sources, is_train)
    X, backprop_targets = _embed(model, "targets", np.roll(pairs.targets, 1), is_train)
    out, weights, backprop_decoder = decoder.run(X, pairs.offsets)
    is_known, smoothing = pairs.targets < softmax.get_dim("nO"), model.attrs["settings"].smoothing
    known = np.where(is_known, pairs.targets, UNKNOWN)
    log_probs, backprop_softmax = word_log_probs(softmax, out, known, is_train, smoothing)
    if copies := model.has_ref("gate"):
        matches = pairs.sources.copies[pairs.owners] == pairs.targets[:, None]
        matches &= pairs.sources.mask[pairs.owners]
        can_write = ops.asarray(is_known | ~matches.any(axis=1), dtype=out.dtype)
        (g, backprop_gate), same = (
            _gate(model, out, is_train),
            ops.asarray(matches, dtype=out.dtype),
        )
        written, copied = xp.exp(log_probs) * can_write, (weights * same).sum(axis=1)
        p = g * written + (1 - g) * copied + LEAST
        log_probs = xp.log(p)

    def backprop(scale: float) -> None:
        if copies:
            d_p = -scale / p
            d_out = backprop_softmax(d_p * g * written) + backprop_gate(d_p * (written - copied))
            d_weights = (d_p * (1 - g))[:, None] * same
        else:
            d_out, d_weights = backprop_softmax(xp.zeros_like(log_probs) - scale), None
        dX, d_sources = backprop_decoder((d_out, d_weights, scale))
        backprop_targets(dX)
        backprop_sources(d_sources)

    return (log_probs, weights, decoder.penalty), backprop


class Steps:
    """The network as a search uses it. Each source that has not ended has as many rows."""

    def __init__(self, model: Model, sources: Sources) -> None:
        self.model, self.ops, self._copies = model, model.ops, sources.copies
        self._decoder, _ = _encode(model, sources, False)
        self._n_extra = max(0, sources.copies.max() + 1 - model.get_ref("targets").get_dim("nO"))

    def advance(self, ids: ndarray) -> tuple[ArrayXd, ArrayXd | None]:
        """Return the next unit's probabilities and attention, after each row's last or END."""
        x, _ = _embed(self.model, "targets", ids, False)
        out, weights = self._decoder.step(x, len(self._copies))
        P = self.model.get_ref("targets").predict(out)
        if self.model.has_ref("gate"):
            ops, g = self.ops, _gate(self.model, out, False)[0][:, None]
            P = ops.xp.hstack([P * g, ops.xp.zeros((len(P), self._n_extra), P.dtype)])
            columns = self._copies.repeat(len(P) // len(self._copies), axis=0)
            places = ops.asarray((columns + P.shape[1] * np.arange(len(P))[:, None]).ravel())
            ops.xp.add.at(P.reshape(-1), places, ((1 - g) * weights).ravel())
        return P, weights

    def select(self, rows: ndarray, sources: ndarray) -> None:
        """Go on from these rows, which are those of these sources."""
        has_fewer = len(sources) < len(self._copies)
        self._decoder.select(rows, sources if has_fewer else None)
        self._copies = self._copies[sources]


def pair_batches(
    pairs: Sequence[tuple[Source, ndarray]], size: int, noise: ndarray | float = 0
) -> Iterator[tuple[ndarray, Pairs]]:
    """Yield batches of about `size` units a side, each with the numbers of its pairs."""
    lengths = [(len(source.ids), len(target)) for source, target in pairs]
    sources, targets = np.array(lengths, int).reshape(-1, 2).T
    for group in groups((sources + targets) * (1 + noise), sources + targets, 2 * size):
        group = group[np.argsort(-targets[group], kind="stable")]
        yield group, Pairs(*zip(*(pairs[i] for i in group), strict=True))


def pair_log_probs(model: Model, pairs: Sequence[tuple[Source, ndarray]]) -> ndarray:
    """Return the log probability of each target, given its source."""
    result = np.zeros(len(pairs))
    for group, batch in pair_batches(pairs, RUN):
        result[group] = np.bincount(batch.owners, model.ops.to_numpy(model.predict(batch)[0]))
    return result
