"""A whole published model: its tokenizer, network and pooling, and running it on many windows."""

import json
import math
import zlib
from collections.abc import Mapping
from itertools import accumulate
from typing import Annotated, Any, Self, TypedDict

import numpy as np
from numpy import ndarray
from thinc.api import NumpyOps, Ops
from thinc.types import ArrayXd

from ..errors import ClassicError
from ..io.parallel import on_threads
from ..io.schema import Array, check_state
from ..layers.arrays import Backprop, on_gpu
from .bert import Bert, Inputs
from .families import read_shape
from .files import CONFIG, ModelFiles
from .pieces import PieceTokenizer, read_tokenizer
from .pooling import Pooling, finish_vectors, pool_windows, read_pooling
from .weights import FILE, read_weights
from .windows import Windows

LABELLING_PIECES = 128  # a token classifier has learned from sentences, and fails further on
RUN_PIECES = 384  # in use on a CPU, so that a run's vectors stay in its cache
LEARNING_PIECES = 2048
GPU_PIECES = 16384
KEPT_BYTES = 2 << 30  # of activations for the gradient, or on a GPU 4 times that


class EncoderState(TypedDict):
    """The weights lie one after another in one array, which is therefore mapped when it loads."""

    config: str  # as config.json
    tokenizer: str  # as tokenizer.json
    window: int
    pooling: Pooling
    sizes: dict[str, list[int]]
    weights: Annotated[ndarray, Array(np.float32, None)]


class Encoder:
    """A model that needs no file and no network. It should read at most `window` pieces."""

    def __init__(
        self,
        config: Mapping[str, Any],
        pieces: PieceTokenizer,
        weights: Mapping[str, ndarray],
        pooling: Pooling | None = None,
        window: int | None = None,
        ops: Ops | None = None,
    ) -> None:
        self.config, self.pieces, self.shape = dict(config), pieces, read_shape(config)
        self.bert = Bert(self.shape, weights, ops or NumpyOps())
        self.pooling = pooling or Pooling(modes=["mean"], projections={}, normalize=False)
        self.window = min(window or self.shape.longest, self.shape.longest)
        if self.window <= pieces.pair_room + 1 or not pieces.before:
            raise ValueError("its tokenizer's special pieces do not fit it")
        trial = np.zeros((1, self.shape.width), np.float32)
        finish_vectors(self.pooling, pool_windows(self.pooling, trial, np.arange(2)))

    @classmethod
    def published(cls, name: str, revision: str = "main", ops: Ops | None = None) -> Self:
        """Return a model by its name on the Hugging Face Hub, or from a folder."""
        files = ModelFiles(name, revision)
        config = files.read_json(CONFIG, {})
        try:
            with files.reading(CONFIG):
                shape = read_shape(config)
        except ClassicError as error:
            raise ClassicError(f"Cannot load {name}: {str(error).rstrip('.')}.") from None
        if not any("For" in kind for kind in config.get("architectures") or ()):  # it has no head
            files.require_known("modules.json")
        is_sentence_encoder = files.find("modules.json")
        settings = files.read_json("sentence_bert_config.json", {}) if is_sentence_encoder else {}
        pieces = read_tokenizer(files, bool(settings.get("do_lower_case")))
        pooling, window = read_pooling(files), settings.get("max_seq_length")
        window = LABELLING_PIECES if shape.task == "tokens" else window
        with files.reading(FILE):
            weights = read_weights(files, shape, is_tied=config.get("tie_word_embeddings", True))
            return cls(config, pieces, weights, pooling, window, ops)

    @classmethod
    def from_state(cls, state: Any, ops: Ops | None = None) -> Self:
        """Return the model that `state` was taken from."""
        check_state(state, EncoderState)
        ends = list(accumulate(map(math.prod, state["sizes"].values())))
        arrays = np.split(state["weights"], ends[:-1])
        weights = {
            name: array.reshape(size)
            for (name, size), array in zip(state["sizes"].items(), arrays, strict=True)
        }
        config, pieces = json.loads(state["config"]), PieceTokenizer(state["tokenizer"])
        return cls(config, pieces, weights, state["pooling"], state["window"], ops)

    @property
    def state(self) -> EncoderState:
        """All of it, as plain data and arrays on the CPU."""
        weights = self.bert.weights()
        return {
            "config": json.dumps(self.config),
            "tokenizer": self.pieces.definition,
            "window": self.window,
            "pooling": self.pooling,
            "sizes": {name: list(array.shape) for name, array in weights.items()},
            "weights": np.concatenate(list(weights.values()), axis=None),
        }

    def __reduce__(self) -> tuple:
        return Encoder.from_state, (self.state, self.bert.ops)

    @property
    def fingerprint(self) -> int:
        """A number that tells its vectors from those of other weights."""
        last = self.bert.blocks[-1].layers[-1]
        both = np.concatenate([self.bert.ops.to_numpy(last.get_param(name)) for name in "Gb"])
        return zlib.crc32(both.astype("<f4").tobytes())

    def predict(self, windows: Windows, threads: int = 1) -> ArrayXd:
        """Return a vector for each of the windows' pieces. The threads change no result."""
        ops = self.bert.ops
        runs = list(windows.runs(GPU_PIECES if on_gpu(ops) else RUN_PIECES))
        if len(runs) == 1:
            return self.bert(runs[0][1])[0]
        vectors = ops.xp.empty((len(windows.ids), self.shape.width), "float32")

        def work(run: tuple[slice, Inputs]) -> None:
            vectors[run[0]] = self.bert(run[1])[0]

        list(on_threads(1 if on_gpu(ops) else threads)(work, runs))
        return vectors

    def begin_update(self, windows: Windows, dropout: float) -> tuple[ArrayXd, Backprop]:
        """Return the same in training, with the callback that adds to the weights' gradients."""
        if self.pieces.is_uncased:
            self.bert.add_cases()
        ops, shape, callbacks = self.bert.ops, self.shape, []
        kept = KEPT_BYTES // (4 * shape.depth * (8 * shape.width + 2 * shape.hidden))
        kept, size = (4 * kept, GPU_PIECES) if on_gpu(ops) else (kept, LEARNING_PIECES)
        vectors = ops.xp.empty((len(windows.ids), shape.width), "float32")
        for place, inputs in windows.runs(size):
            random = np.random.get_state()  # noqa: NPY002
            vectors[place], callback = self.bert(inputs, dropout)
            if place.stop > kept and place.start:
                callback = self._again(inputs, dropout, random)
            callbacks.append((place, callback))

        def backprop(d_vectors: ArrayXd) -> None:
            for place, callback in callbacks:
                callback(d_vectors[place])

        return vectors, backprop

    def _again(self, inputs: Inputs, dropout: float, random: Any) -> Backprop:
        """A callback that holds no activations. It repeats the forward pass, with its dropout."""

        def backprop(dY: ArrayXd) -> None:
            now = np.random.get_state()  # noqa: NPY002
            np.random.set_state(random)  # noqa: NPY002
            _, callback = self.bert(inputs, dropout)
            np.random.set_state(now)  # noqa: NPY002
            callback(dY)

        return backprop
