"""`spacy_classic.Transformer.v1`: a published encoder as a tok2vec layer.

The encoder lies in a thinc shim, and not among the layer's children. So the layer can be made
before anything is downloaded, takes its shape from what is loaded, and has its own learning rate.
"""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple, Self

from spacy.tokens import Doc
from thinc.api import Model, Optimizer, Shim, get_ops
from thinc.types import ArrayXd

from ..core.model import Settings
from ..errors import check_range, plain_in_spacy_command
from ..io import storage
from ..layers.adam import AdamW
from ..layers.arrays import Backprop
from ..layers.devices import current_ops, move
from ..layers.packed import set_precision
from .alignment import Aligned, align, token_vectors
from .encoder import Encoder
from .pieces import Pieces
from .windows import Windows, cut_windows

KIND = "transformer"
DEFAULT = "sentence-transformers/all-MiniLM-L6-v2"
_LOADING = Lock()


@dataclass(frozen=True)
class TransformerSettings(Settings):
    """The arguments of `Transformer`."""

    name: str
    revision: str
    window: int | None
    overlap: float
    split_tokens: bool
    frozen: bool
    learn_rate: float
    warmup: int
    dropout: float
    quantize: bool
    half: bool
    threads: int | None

    def check(self) -> None:
        check_range("window", self.window, 8)
        check_range("overlap", self.overlap, 0, 0.5)
        check_range("learn_rate", self.learn_rate, 0, 1)
        check_range("warmup", self.warmup, 0)
        check_range("dropout", self.dropout, 0, 0.9)
        check_range("threads", self.threads, 1)


def Transformer(
    name: str | Path = DEFAULT,
    revision: str = "main",
    window: int | None = None,
    overlap: float = 0.25,
    split_tokens: bool = False,
    frozen: bool = False,
    learn_rate: float = 1e-4,
    warmup: int = 100,
    dropout: float = 0.1,
    quantize: bool = False,
    half: bool = True,
    threads: int | None = None,
) -> Model[list[Doc], list[ArrayXd]]:
    """Return a tok2vec layer that gives each token the mean of its pieces' last hidden states.

    `name` is a model on the Hugging Face Hub, or a folder. It is read when the layer is initialized
    or first used, and never by a pipeline that has been saved.
    """
    given: dict[str, Any] = locals() | {"name": str(name)}
    settings = TransformerSettings(**given)
    return Model(KIND, _forward, init=_init, dims={"nO": None}, shims=[EncoderShim(settings)])


class Reading(NamedTuple):
    """Some Docs, with the vectors of their windows' pieces."""

    aligned: Aligned
    windows: Windows
    vectors: ArrayXd


class EncoderShim(Shim):
    """An Encoder with its settings, and the state of its fine-tuning."""

    def __init__(self, settings: TransformerSettings) -> None:
        super().__init__(None)
        self.settings, self.ops, self.quantize = settings, current_ops(), settings.quantize
        self.take(None)

    def take(self, encoder: Encoder | None) -> None:
        """Use this encoder from now on. With None, the published one is read when it is needed."""
        self._adam: AdamW | None = None
        self._peak_rate, self._has_gradient = 0.0, False
        self.has_changed = bool(encoder)  # whether it may differ from the published one
        if encoder:
            set_precision(encoder.bert.network, quantize=self.quantize, half=self.settings.half)
        self.loaded = encoder

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_adam": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        self.take(self.loaded)

    def use_quantize(self, quantize: bool) -> None:
        """Let a component's `quantize` reach the encoder."""
        self.quantize = quantize or self.settings.quantize
        self.take(self.loaded)

    @property
    def encoder(self) -> Encoder:
        """The encoder, which is read now if it has not been."""
        with _LOADING:
            if not self.loaded:
                with plain_in_spacy_command():
                    self.take(
                        Encoder.published(self.settings.name, self.settings.revision, self.ops)
                    )
                self.has_changed = False
        assert self.loaded
        return self.loaded

    @property
    def window(self) -> int:
        """The most pieces that it reads at once."""
        encoder = self.encoder
        return min(self.settings.window or encoder.window, encoder.shape.longest)

    def windows(self, texts: Sequence[Pieces]) -> Windows:
        """Return the windows for the pieces of some texts."""
        before, after = self.encoder.pieces.before, self.encoder.pieces.after
        overlap = int(self.settings.overlap * (self.window - len(before) - len(after)))
        return cut_windows(texts, before, after, self.window, overlap)

    def read(self, docs: Sequence[Doc], is_train: bool = False) -> tuple[Reading, Backprop]:
        """Run the encoder on some Docs."""
        aligned = align(self.encoder.pieces, docs, split_tokens=self.settings.split_tokens)
        vectors, backprop = self.run(windows := self.windows(aligned.texts), is_train)
        return Reading(aligned, windows, vectors), backprop

    def run(self, windows: Windows, is_train: bool) -> tuple[ArrayXd, Backprop]:
        """Return a vector for each piece of some windows."""
        encoder, settings = self.encoder, self.settings
        if not is_train or settings.frozen:
            return encoder.predict(windows, settings.threads or _cores()), lambda dY: None
        vectors, backprop_vectors = encoder.begin_update(windows, settings.dropout)

        def backprop(d_vectors: ArrayXd) -> None:
            backprop_vectors(d_vectors)
            self._has_gradient = True

        return vectors, backprop

    def by_token(self, docs: Sequence[Doc], reading: Reading) -> tuple[list[ArrayXd], Backprop]:
        """Return an array for each Doc, with a row for each token."""
        aligned, windows, vectors = reading
        table, backprop = token_vectors(self.ops, vectors, windows.rows, aligned)

        def backprop_arrays(d_arrays: list[ArrayXd]) -> ArrayXd:
            return backprop(self.ops.xp.vstack([d for d in d_arrays if len(d)] or [table]))

        extents = pairwise(accumulate(map(len, docs), initial=0))
        return [table[start:end] for start, end in extents], backprop_arrays

    def finish_update(self, optimizer: Optimizer) -> None:
        """Take a step at its own rate, which warms up and then falls as the optimizer's does."""
        self._peak_rate = max(self._peak_rate, optimizer.learn_rate)
        if not self._has_gradient:
            return
        self.encoder.bert.drop_heads()
        self._adam = self._adam or AdamW(self.encoder.bert.network)
        warmed = min(1, (self._adam.steps + 1) / max(self.settings.warmup, 1))
        fallen = optimizer.learn_rate / self._peak_rate if self._peak_rate else 0
        with plain_in_spacy_command():
            self._adam.step(self.settings.learn_rate * warmed * fallen)
        self._has_gradient, self.has_changed = False, True

    def to_device(self, device_type: str, device_id: int) -> None:
        self.ops, self._adam = get_ops("cupy" if device_type == "gpu" else "numpy"), None
        if self.loaded:
            move(self.loaded.bert.network, self.ops)

    def to_bytes(self) -> bytes:
        return storage.dumps(KIND, self.encoder.state)

    def from_bytes(self, data: bytes) -> Self:
        with storage.reading("a Transformer"):
            self.take(Encoder.from_state(storage.loads(KIND, data), self.ops))
        return self


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _init(model: Model, X: object = None, Y: object = None) -> None:
    """Start from the published weights. spaCy initializes some layers twice."""
    (shim,) = model.shims
    if shim.has_changed:
        shim.take(None)
    model.set_dim("nO", shim.encoder.shape.width, force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[ArrayXd], Backprop]:
    (shim,) = model.shims
    model.set_dim("nO", shim.encoder.shape.width, force=True)
    reading, backprop_pieces = shim.read(docs, is_train)
    arrays, backprop_tokens = shim.by_token(docs, reading)

    def backprop(d_arrays: list[ArrayXd]) -> list:
        backprop_pieces(backprop_tokens(d_arrays))
        return []

    return arrays, backprop
