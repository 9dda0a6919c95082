"""The two architectures' settings, and those of the search. docs/seq2seq.md describes each."""

from dataclasses import dataclass
from typing import Any, ClassVar

from ..core.model import Settings
from ..errors import ClassicError, check_choice
from ..layers.fitting import Fitting

UNITS = ("words", "characters", "subwords")
ATTENTION = ("none", "dot", "general", "concat", "bahdanau")


@dataclass(frozen=True)
class Seq2SeqSettings(Fitting):
    """What both architectures have."""

    architecture: ClassVar[str]
    epochs: int = 30
    smoothing: float = 0.1
    source_units: str = "words"
    target_units: str = "words"
    subwords: int = 10_000
    min_count: int = 1
    max_length: int = 200
    summary: bool = False
    copy: bool = False
    width: int = 256

    def check(self) -> None:
        super().check()
        check_choice("source_units", self.source_units, UNITS)
        check_choice("target_units", self.target_units, UNITS)
        self.check_ranges(smoothing=(0, 0.9), subwords=(1, 10**6), min_count=(1, 10**9))
        self.check_ranges(max_length=(2, 4096), width=(1, 4096))


@dataclass(frozen=True)
class LSTMSettings(Seq2SeqSettings):
    """A BiLSTM encoder of `depth` layers, and an LSTM decoder."""

    architecture = "lstm"
    learn_rate: float = 0.003
    hidden: int = 256
    depth: int = 1
    attention: str = "general"
    input_feeding: bool = True
    coverage: float = 0.0

    def check(self) -> None:
        super().check()
        check_choice("attention", self.attention, ATTENTION)
        self.check_ranges(hidden=(2, 4096), depth=(1, 8), coverage=(0, 100))
        if self.hidden % 2:
            raise ClassicError(f"hidden is {self.hidden}, but a BiLSTM's must be even.")
        if self.attention == "none" and (self.copy or self.coverage):
            raise ClassicError("copy and coverage need attention.")


@dataclass(frozen=True)
class TransformerSettings(Seq2SeqSettings):
    """A Transformer, with `depth` blocks on each side."""

    architecture = "transformer"
    dropout: float = 0.2
    hidden: int = 512
    depth: int = 3
    heads: int = 4

    def check(self) -> None:
        super().check()
        self.check_ranges(hidden=(1, 8192), depth=(1, 24))
        self.check_heads(self.width, self.heads)


@dataclass(frozen=True)
class Search(Settings):
    """A hypothesis scores its log probability over its length to the power `length_penalty`."""

    beam: int = 5
    length_penalty: float = 1.0
    no_repeat: int = 0

    def check(self) -> None:
        self.check_ranges(beam=(1, 10_000), length_penalty=(0, 10), no_repeat=(0, 100))


ARCHITECTURES: dict[str, Any] = {
    kind.architecture: kind for kind in (LSTMSettings, TransformerSettings)
}
