"""What all models have in common: settings, and a state that they can be rebuilt from."""

from dataclasses import asdict, dataclass
from typing import Any, Self, get_type_hints

from ..errors import plain_in_spacy_command
from ..io import checks
from ..io.storage import State


@dataclass(frozen=True)
class Settings:
    """The `model` block of a component's config. Subclasses are registered as architectures."""

    def __post_init__(self) -> None:
        with plain_in_spacy_command():
            self.check()

    def check(self) -> None:
        """Raise a ClassicError for a value that is out of range."""

    @classmethod
    def from_state(cls, state: State) -> Self:
        kinds = get_type_hints(cls)
        checks.types(state, **{name: kinds[name] for name in state})
        return cls(**state)

    def to_state(self) -> State:
        return {k: list(v) if isinstance(v, tuple) else v for k, v in asdict(self).items()}


class Model:
    """A fitted model. It is always built from its state, so that saving cannot change it."""

    def __init__(self, state: State) -> None:
        self.state = state

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.state,)
