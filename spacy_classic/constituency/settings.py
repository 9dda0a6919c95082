"""The settings of the treebank parsers."""

from dataclasses import dataclass

from ..core.model import Settings
from ..errors import ClassicError
from .binary import MAX_HISTORY
from .heads import HeadFinder

MAX_CYCLES = 6


@dataclass(frozen=True)
class PCFGSettings(Settings):
    """How a treebank parser is trained.

    rare: words seen at most this often teach the model of unknown words.
    parent_annotation, markov_order: whether a symbol knows the phrase around it, and how many
        siblings a partial phrase remembers. For the kinds `treebank` and `lexicalized`.
    head_rules: a rule for each label, as heads.py describes. None is for the Penn Treebank.
    cycles, grammars: how often labels are split, and how many such grammars vote. For `latent`.
    """

    rare: int = 5
    parent_annotation: bool = True
    markov_order: int = 1
    head_rules: dict[str, str] | None = None
    cycles: int = 4
    grammars: int = 4

    def check(self) -> None:
        HeadFinder(self.head_rules)
        limits = {
            "rare": (1, 1000),
            "markov_order": (0, MAX_HISTORY),
            "cycles": (0, MAX_CYCLES),
            "grammars": (1, 32),
        }
        for name, (low, high) in limits.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise ClassicError(f"{name} is {value}, but must be from {low} to {high}.")
