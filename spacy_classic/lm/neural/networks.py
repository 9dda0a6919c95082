"""The networks that turn the words before a place into a vector h, for one adaptive softmax.

    window        h = W2 relu(W1 [the last few words' vectors])        Bengio et al. 2003
    LSTM          h = W LSTM(all the words' vectors)                   Mikolov et al. 2010
    Transformer   h = norm(blocks(the words' vectors + positions))     Radford et al. 2018

Each cuts a text into stretches of its own kind, which are its batches.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import ArrayXd, Ragged

from ...features.sentences import ranges
from ...layers import LSTM, DecoderBlock, Dense, LSTMState, Norm, SinusoidalPositions, run_lstm
from ...layers.arrays import Backprop
from ...layers.dropout import dropped
from ...layers.fitting import Descent
from ...layers.multihead import init_layers
from ...layers.ragged import make_ragged
from ...layers.softmax import AdaptiveSoftmax, word_log_probs, word_vectors
from .lines import Lines

STEPS = 32  # that an LSTM's gradient goes back through
RUN, STREAMS = 2048, 64  # the words that are scored at once, and an LSTM's lines side by side


@dataclass
class Stretch:
    """The places in a text whose words are predicted at once, and where their sequences start."""

    lines: Lines
    places: ndarray
    offsets: ndarray = field(default_factory=partial(np.zeros, 1, int))


class Network:
    """A thinc Model from a Stretch to its vectors, whose last layer is the softmax."""

    def __init__(self, settings: Any, n_words: int) -> None:
        self.settings, self.softmax = settings, AdaptiveSoftmax(n_words, settings.width)
        layers, attrs = [*self.layers(), self.softmax], {"dropout_rate": 0.0}
        self.model = Model("neural_lm", self.forward, init=init_layers, layers=layers, attrs=attrs)
        self._descent = Descent(self.model, settings)

    def layers(self) -> list[Model]:
        """Return the layers below the softmax."""
        raise NotImplementedError

    def forward(self, model: Model, stretch: Any, is_train: bool) -> tuple[ArrayXd, Backprop]:
        """Return h for each place."""
        raise NotImplementedError

    def batches(self, lines: Lines, size: int, random: np.random.Generator) -> list[Any]:
        """Cut a text into stretches to learn from, in their order."""
        raise NotImplementedError

    def vectors(self, lines: Lines) -> Iterator[tuple[ndarray, ArrayXd]]:
        """Yield some places with their vectors h, until each has come once."""
        raise NotImplementedError

    def add_gradient(self, stretch: Stretch) -> float:
        """Add the gradient of the words' mean loss, and return that."""
        H, backprop = self.model(stretch, True)
        words, ops = stretch.lines.words[stretch.places], self.model.ops
        log_probs, backprop_softmax = word_log_probs(self.softmax, H, words, True)
        backprop(backprop_softmax(ops.xp.zeros_like(log_probs) - 1 / len(words)))
        return -float(log_probs.mean())

    def learn(self, stretch: Stretch, rate: float | None) -> float:
        """Take a step, and return the loss."""
        return self._descent.step(partial(self.add_gradient, stretch), rate)

    def log_probs(self, lines: Lines) -> ndarray:
        """Return the natural logarithm of each word's probability."""
        result = np.empty(len(lines), np.float32)
        for places, H in self.vectors(lines):
            found, _ = word_log_probs(self.softmax, H, lines.words[places], False)
            result[places] = self.model.ops.to_numpy(found)
        return result

    def distribution(self, line: Lines) -> ndarray:
        """Return every word's probability at the last place of one line."""
        *_, (_, H) = self.vectors(line)
        return self.model.ops.to_numpy(self.softmax.predict(H[-1:]))[0]

    def embed(self, words: ndarray, is_train: bool) -> tuple[ArrayXd, Backprop]:
        """Return the words' vectors, after dropout."""
        return dropped(self.model, *word_vectors(self.softmax, words, is_train), is_train)


class WindowNetwork(Network):
    """Its stretches are any places."""

    def layers(self) -> list[Model]:
        width, hidden = self.settings.width, self.settings.hidden
        return [Dense(hidden, self.settings.window * width, relu=True), Dense(width, hidden)]

    def forward(self, model: Model, stretch: Stretch, is_train: bool) -> tuple[ArrayXd, Backprop]:
        distances = np.arange(1, self.settings.window + 1)
        words = stretch.lines.before(stretch.places[:, None], distances)
        X, backprop_words = self.embed(words.ravel(), is_train)
        hidden, backprop_layer = model.layers[0](X.reshape(len(words), -1), is_train)
        hidden, backprop_hidden = dropped(model, hidden, backprop_layer, is_train)
        H, backprop_output = model.layers[1](hidden, is_train)
        return H, lambda dH: backprop_words(backprop_hidden(backprop_output(dH)).reshape(X.shape))

    def batches(self, lines: Lines, size: int, random: np.random.Generator) -> list[Stretch]:
        parts = np.array_split(random.permutation(len(lines)), -(-len(lines) // size))
        return [Stretch(lines, places) for places in parts]

    def vectors(self, lines: Lines) -> Iterator[tuple[ndarray, ArrayXd]]:
        for first in range(0, len(lines), RUN):
            places = np.arange(first, min(first + RUN, len(lines)))
            yield places, self.model.predict(Stretch(lines, places))


@dataclass
class Streams:
    """Parts of a text that are read side by side, each with its LSTMs' states so far."""

    lines: Lines
    edges: ndarray
    states: dict[int, LSTMState] = field(default_factory=dict)

    def stretches(self, steps: int) -> list["StreamStretch"]:
        """Return the next few words of every part, again and again. Lines are sequences."""
        found = []
        for done in range(0, np.diff(self.edges).max(), steps):
            streams = np.flatnonzero((starts := self.edges[:-1] + done) < self.edges[1:])
            sizes = np.minimum(self.edges[1:] - starts, steps)[streams]
            places, firsts = ranges(starts[streams], sizes), sizes.cumsum() - sizes
            opens = self.lines.positions[places] == 0
            offsets = np.union1d([*firsts, len(places)], np.flatnonzero(opens))
            sequences = offsets.searchsorted([*firsts, len(places)])
            goes_on = ~opens[firsts] & (done > 0)
            carried = streams[goes_on], sequences[:-1][goes_on]
            left = streams, sequences[1:] - 1
            found.append(StreamStretch(self.lines, places, offsets, self, carried, left))
        return found


@dataclass
class StreamStretch(Stretch):
    """Which streams bring a state to which of its sequences, and which take one from which."""

    streams: Any = None
    carried: Any = None
    left: Any = None


class LSTMNetwork(Network):
    """It learns by truncated backpropagation through time, and starts each line from zeros."""

    def layers(self) -> list[Model]:
        width, hidden = self.settings.width, self.settings.hidden
        lstms = (LSTM(hidden, hidden if i else width) for i in range(self.settings.depth))
        return [*lstms, Dense(width, hidden)]

    def forward(
        self, model: Model, stretch: StreamStretch, is_train: bool
    ) -> tuple[ArrayXd, Backprop]:
        *lstms, output, _ = model.layers
        X, callback = self.embed(stretch.lines.before(stretch.places), is_train)
        callbacks = [callback]
        for depth in range(len(lstms)):
            X, callback = dropped(model, *self._recur(depth, stretch, X, is_train), is_train)
            callbacks.append(callback)
        H, callback = output(X, is_train)
        return H, partial(_backwards, [*callbacks, callback])

    def _recur(
        self, depth: int, stretch: StreamStretch, X: ArrayXd, is_train: bool
    ) -> tuple[ArrayXd, Backprop]:
        ops, streams, n = self.model.ops, stretch.streams, self.settings.hidden
        if depth not in streams.states:
            streams.states[depth] = LSTMState(*ops.alloc((2, len(streams.edges) - 1, n)))
        start = LSTMState(*ops.alloc((2, len(stretch.offsets) - 1, n)))
        source, target = map(ops.asarray, stretch.carried)
        for array, kept in zip(start, streams.states[depth], strict=True):
            array[target] = kept[source]
        words = make_ragged(ops, X, stretch.offsets)
        (Y, end), backprop = run_lstm(self.model.layers[depth], words, start, is_train)
        target, source = map(ops.asarray, stretch.left)
        for array, kept in zip(end, streams.states[depth], strict=True):
            kept[target] = array[source]
        d_end = LSTMState(*map(ops.xp.zeros_like, end))
        return Y.dataXd, lambda dY: backprop((Ragged(dY, Y.lengths), d_end))[0].dataXd

    def batches(self, lines: Lines, size: int, random: np.random.Generator) -> list[StreamStretch]:
        edges = np.linspace(0, len(lines), max(1, size // STEPS) + 1).astype(int)
        return Streams(lines, edges).stretches(STEPS)

    def vectors(self, lines: Lines) -> Iterator[tuple[ndarray, ArrayXd]]:
        wanted = np.linspace(0, len(lines), STREAMS + 1).astype(int)
        edges = np.unique(lines.offsets[lines.offsets.searchsorted(wanted)])
        for stretch in Streams(lines, edges).stretches(max(STEPS, RUN // (len(edges) - 1))):
            yield stretch.places, self.model.predict(stretch)


class TransformerNetwork(Network):
    """A line longer than the window is learned in pieces, and scored in pieces that overlap."""

    def layers(self) -> list[Model]:
        width, heads, hidden = self.settings.width, self.settings.heads, self.settings.hidden
        depths = range(self.settings.depth)
        blocks = (DecoderBlock(width, heads, hidden, "relu", norm_first=True) for _ in depths)
        return [SinusoidalPositions(width), *blocks, Norm(width)]

    def forward(self, model: Model, stretch: Stretch, is_train: bool) -> tuple[ArrayXd, Backprop]:
        X, backprop_words = self.embed(stretch.lines.before(stretch.places), is_train)
        *layers, norm, _ = model.layers
        words, callbacks = make_ragged(model.ops, X, stretch.offsets), []
        for layer in layers:
            words, callback = layer(words, is_train)
            callbacks.append(callback)
        H, backprop_norm = norm(words.dataXd, is_train)

        def backprop(dH: ArrayXd) -> None:
            backprop_words(_backwards(callbacks, Ragged(backprop_norm(dH), words.lengths)).dataXd)

        return H, backprop

    def batches(self, lines: Lines, size: int, random: np.random.Generator) -> list[Stretch]:
        return list(self._pieces(lines, size, self.settings.window))

    def vectors(self, lines: Lines) -> Iterator[tuple[ndarray, ArrayXd]]:
        done = 0
        for stretch in self._pieces(lines, RUN, self.settings.window // 2):
            places = stretch.places
            is_new = places > np.maximum.accumulate(np.append([done - 1], places[:-1]))
            rows, done = self.model.ops.asarray(np.flatnonzero(is_new)), places[-1] + 1
            yield places[is_new], self.model.predict(stretch)[rows]

    def _pieces(self, lines: Lines, size: int, stride: int) -> Iterator[Stretch]:
        window, lengths = self.settings.window, np.diff(lines.offsets)
        counts = 1 + -(-(lengths - window).clip(0) // stride)
        starts = lines.offsets[:-1].repeat(counts) + stride * ranges(0 * counts, counts)
        sizes = np.minimum(lines.offsets[1:].repeat(counts) - starts, window)
        cuts = np.flatnonzero(np.diff((sizes.cumsum() - sizes) // size, prepend=-1, append=-1))
        for a, b in pairwise(cuts):
            offsets = np.append([0], sizes[a:b].cumsum())
            yield Stretch(lines, ranges(starts[a:b], sizes[a:b]), offsets)


def _backwards(callbacks: list[Backprop], gradient: Any) -> Any:
    for callback in reversed(callbacks):
        gradient = callback(gradient)
    return gradient
