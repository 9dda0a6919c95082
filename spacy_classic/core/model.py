"""What all models have in common: settings, and a state that they can be rebuilt from."""

import reprlib
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from functools import cache
from typing import Any, Self, cast, get_type_hints, is_typeddict

from ..errors import ClassicError, plain_in_spacy_command
from ..io.display import summary
from ..io.schema import check_part, check_state
from ..io.storage import State


@dataclass(frozen=True)
class Settings:
    """The `model` block of a component's config. Subclasses are registered as architectures."""

    def __post_init__(self) -> None:
        with plain_in_spacy_command():
            self.check()

    def check(self) -> None:
        """Raise a ClassicError for a value that is out of range."""

    def check_ranges(self, **limits: tuple[float, float]) -> None:
        """Refuse a setting that lies outside its lowest and highest values."""
        for name, (low, high) in limits.items():
            if not low <= (value := getattr(self, name)) <= high:
                raise ClassicError(f"{name} is {value}, but must be from {low:,} to {high:,}.")

    @classmethod
    def from_state(cls, state: State) -> Self:
        """Return the settings that a model was saved with."""
        kinds = get_type_hints(cls)
        for name, value in state.items():
            check_part(name, value, kinds[name])
        return cls(**state)

    def changes(self) -> list[str]:
        """Return name=value for each setting that is not its default."""
        values = ((field, getattr(self, field.name)) for field in fields(self))
        return [
            f"{field.name}={reprlib.repr(value)}"
            for field, value in values
            if _plain(value) != _plain(field.default)
        ]

    def to_state(self) -> State:
        """Return the settings as plain data."""
        return {name: _plain(value) for name, value in asdict(self).items()}


class Model:
    """A fitted model. It is always built from its state, so that saving cannot change it.

    A subclass declares its state by annotating `state` with a TypedDict, as io/schema.py shows.
    The state is held to that before the subclass sees it.
    """

    state: Any

    def __init__(self, state: Any) -> None:
        if is_typeddict(declaration := _declared_state(cast(Any, type(self)))):
            check_state(state, declaration)
        self.state = state

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.state,)

    def __repr__(self) -> str:
        """Its class, the lengths of the lists in its state, and how many numbers it holds."""
        parts = self.state.items() if isinstance(self.state, Mapping) else ()
        lists = (f"{len(x):,} {name}" for name, x in parts if isinstance(x, list) and x)
        n = _n_numbers(self.state)
        return summary(type(self).__name__, *lists, f"{n:,} numbers" if n else "")


def _plain(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _n_numbers(part: Any) -> int:
    if isinstance(part, Mapping):
        return sum(map(_n_numbers, part.values()))
    return getattr(part, "size", 0)


@cache
def _declared_state(model_class: Any) -> Any:
    return get_type_hints(model_class)["state"]
