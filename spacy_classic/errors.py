"""The errors that users can put right, and how they reach a terminal."""

import sys
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from math import isfinite
from pathlib import Path

SHOWN = 250  # characters at each end of a cause


class ClassicError(ValueError):
    """A fault in a file, a setting or a pipeline. The message says what to do about it."""


def line_error(source: str | Path, line: int, cause: str) -> ClassicError:
    """Return the error for a fault on one line of a file."""
    if len(cause) > 2 * SHOWN:  # it quotes a huge value
        cause = f"{cause[:SHOWN]} ... {cause[-SHOWN:]}"
    return ClassicError(f"{source}, line {line}: {cause}")


def check_choice(name: str, value: object, choices: Collection[str]) -> None:
    """Raise a ClassicError unless a setting has one of these values."""
    if value not in tuple(choices):
        raise ClassicError(f"{name} is {value!r}, but must be one of {', '.join(choices)}.")


def check_range(name: str, value: float | None, low: float, high: float | None = None) -> None:
    """Refuse a setting that is given and out of its range."""
    if value is not None and not (isfinite(value) and low <= value <= (high or value)):
        allowed = f"from {low:,} to {high:,}" if high else f"at least {low:,}"
        raise ClassicError(f"{name} is {value}, but must be {allowed}.")


@contextmanager
def plain_in_spacy_command() -> Iterator[None]:
    """Under `spacy train` and its kin, which catch nothing, exit with the message alone."""
    try:
        yield
    except ClassicError as error:
        program = Path(sys.argv[0])
        if program.stem == "spacy" or program.parts[-2:] == ("spacy", "__main__.py"):
            raise SystemExit(f"Error: {error}") from None
        raise
