"""The aligner's settings. The defaults are one recipe for all language pairs."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..core.model import Settings
from ..errors import ClassicError, check_choice

MODELS = ("model1", "model2", "diagonal", "hmm")
DIRECTIONS = {"forward": (0,), "reverse": (1,), "both": (0, 1)}
MAX_TENSION = 14


@dataclass(frozen=True)
class AlignerSettings(Settings):
    """How an aligner is trained. docs/alignment.md describes each setting."""

    models: Sequence[str] = ("model1", "diagonal", "hmm", "hmm")
    iterations: int = 2
    direction: str = "both"
    agreement: bool = True
    sparsity: float = 0.0
    prefixes: Sequence[int] = (4,)
    back_off: float = 10.0
    smoothing: float = 3.0
    spelling: float = 0.05
    lowercase: bool = True
    null: float = 0.1
    tension: float = 2.0
    fit_tension: bool = False
    jump_words: int = 300
    prune: float = 1e-4

    def check(self) -> None:
        if not self.models or not set(self.models) <= set(MODELS):
            raise ClassicError(f"models is {self.models}, but must list some of {MODELS}.")
        check_choice("direction", self.direction, DIRECTIONS)
        if list(self.prefixes) != sorted({n for n in self.prefixes if n > 0}):
            raise ClassicError(
                f"prefixes is {self.prefixes}, but must list lengths, shortest first."
            )
        limits = {
            "iterations": (1, 1000),
            "null": (0, 0.99),
            "jump_words": (0, 10_000),
            "tension": (0, MAX_TENSION),
        }
        limits |= dict.fromkeys(["sparsity", "smoothing", "spelling"], (0, 1e6))
        for name, (low, high) in (limits | {"back_off": (1e-6, 1e6), "prune": (0, 0.1)}).items():
            if not low <= (value := getattr(self, name)) <= high:
                raise ClassicError(f"{name} is {value}, but must be from {low:g} to {high:g}.")
