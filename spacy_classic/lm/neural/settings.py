"""The four architectures' settings. docs/neural-language-models.md describes each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

from ...errors import ClassicError
from ...layers.fitting import Fitting

ATOM = re.compile(r"(word|class|suffix)\[-([1-9])\]")
TEMPLATES = (
    "word[-1]",
    "word[-2] word[-1]",
    "word[-3] word[-2] word[-1]",
    "word[-2]",
    "word[-3]",
    "word[-3] word[-1]",
    "word[-3] word[-2]",
    "class[-1]",
    "class[-2] class[-1]",
    "class[-2] word[-1]",
    "word[-2] class[-1]",
    "class[-3] class[-2]",
    "class[-4]",
    "suffix[-1]",
    "suffix[-2] suffix[-1]",
)


@dataclass(frozen=True)
class NeuralSettings(Fitting):
    """What all four have. With an `ngram_order`, they are interpolated with such n-grams."""

    architecture: ClassVar[str]
    min_count: int = 1
    ngram_order: int = 0

    def check(self) -> None:
        super().check()
        self.check_ranges(min_count=(1, 10**9), ngram_order=(0, 12))


@dataclass(frozen=True)
class LogLinearSettings(NeuralSettings):
    """A log-linear model, whose features pair the next word with what each template reads."""

    architecture = "log-linear"
    epochs: int = 3
    batch: int = 4096
    learn_rate: float = 0.07
    dropout: float = 0.1
    weight_decay: float = 0.0
    templates: Sequence[str] = TEMPLATES
    classes: int = 200
    cache: int = 250
    bits: int = 25

    def check(self) -> None:
        super().check()
        self.check_ranges(classes=(1, 4096), cache=(0, 10_000), bits=(8, 30))
        for template in self.templates:
            if not (template.split() and all(map(ATOM.fullmatch, template.split()))):
                raise ClassicError(
                    f"Cannot read the template {template!r}. Its parts are word, class or suffix, "
                    "each with a place from [-1] to [-9], as in 'class[-2] word[-1]'."
                )


@dataclass(frozen=True)
class WindowSettings(NeuralSettings):
    """A feed-forward network over the vectors of the last few words."""

    architecture = "window"
    epochs: int = 6
    batch: int = 2048
    dropout: float = 0.2
    width: int = 192
    hidden: int = 512
    window: int = 6

    def check(self) -> None:
        super().check()
        self.check_ranges(width=(1, 4096), hidden=(1, 8192), window=(1, 64))


@dataclass(frozen=True)
class LSTMSettings(NeuralSettings):
    """LSTMs, which read a line of any length from its start."""

    architecture = "lstm"
    epochs: int = 8
    batch: int = 2048
    learn_rate: float = 0.004
    width: int = 256
    hidden: int = 512
    depth: int = 1

    def check(self) -> None:
        super().check()
        self.check_ranges(width=(1, 4096), hidden=(1, 4096), depth=(1, 8))


@dataclass(frozen=True)
class TransformerSettings(NeuralSettings):
    """A Transformer decoder, which sees up to `window` words of its line."""

    architecture = "transformer"
    epochs: int = 6
    batch: int = 2048
    dropout: float = 0.15
    width: int = 256
    hidden: int = 512
    depth: int = 3
    heads: int = 4
    window: int = 192

    def check(self) -> None:
        super().check()
        self.check_ranges(width=(1, 4096), hidden=(1, 8192), depth=(1, 24), window=(2, 4096))
        self.check_heads(self.width, self.heads)


ARCHITECTURES: dict[str, Any] = {
    kind.architecture: kind
    for kind in (LogLinearSettings, WindowSettings, LSTMSettings, TransformerSettings)
}
