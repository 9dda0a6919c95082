"""A language model's settings."""

from dataclasses import dataclass

from ..core.model import Settings
from ..errors import ClassicError, check_choice

MAX_ORDER = 1000
SMOOTHING = ("kneser-ney", "katz", "interpolation", "add-k", "mle")


@dataclass(frozen=True)
class NgramSettings(Settings):
    """How a language model is estimated. docs/language-models.md describes each setting."""

    order: int = 5
    smoothing: str = "kneser-ney"
    k: float = 1.0
    discount: float | None = None
    min_count: int = 1
    vocabulary: str | None = None
    prune: int = 0
    memory: float = 4.0

    def check(self) -> None:
        check_choice("smoothing", self.smoothing, SMOOTHING)
        for name, least in {"order": 1, "min_count": 1, "prune": 0}.items():
            if (value := getattr(self, name)) < least:
                raise ClassicError(f"{name} is {value}, but must be at least {least}.")
        if self.order > MAX_ORDER:
            raise ClassicError(f"order is {self.order}, but must be at most {MAX_ORDER:,}.")
        for name in ("k", "memory"):
            if not 0 < (value := getattr(self, name)) < float("inf"):
                raise ClassicError(f"{name} is {value}, but must be above 0.")
        if self.discount is not None and not 0 < self.discount < 1:
            raise ClassicError(f"discount is {self.discount}, but must be between 0 and 1.")
        for name, default, reader in (("k", 1.0, "add-k"), ("discount", None, "katz")):
            if getattr(self, name) != default and self.smoothing != reader:
                raise ClassicError(f"{name} is a setting of {reader}, not of {self.smoothing}.")
