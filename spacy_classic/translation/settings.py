"""How a translator is trained, and how it searches."""

from dataclasses import dataclass

from ..core.model import Settings
from ..errors import ClassicError


def _check(settings: Settings, **limits: tuple[int, int]) -> None:
    for name, (low, high) in limits.items():
        if not low <= (value := getattr(settings, name)) <= high:
            raise ClassicError(f"{name} is {value}, but must be from {low:,} to {high:,}.")


@dataclass(frozen=True)
class TranslatorSettings(Settings):
    """How a translator is trained. docs/translation.md describes each setting."""

    max_phrase: int = 5
    options: int = 20
    order: int = 5
    tuning_rounds: int = 6
    lexicalized_reordering: bool = True
    transfer: bool = False

    def check(self) -> None:
        _check(self, max_phrase=(1, 12), options=(1, 1000), order=(1, 12), tuning_rounds=(0, 100))


@dataclass(frozen=True)
class SearchSettings(Settings):
    """The hypotheses in a stack, the longest jump, and the translations that are rescored."""

    beam: int = 50
    distortion: int = 6
    candidates: int = 100

    def check(self) -> None:
        _check(self, beam=(1, 100_000), distortion=(0, 64), candidates=(1, 10_000))
