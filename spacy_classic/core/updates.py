"""Who is making a component, or asking it to learn.

spaCy gives `update` the examples alone. A component also needs the pipeline, to run the pipes
before it, and must know whether `spacy train` is calling, which updates every component that is
not frozen. Both are read from the calls that led here, and so is whether the examples that
`initialize` gets are those of the config.
"""

import inspect
from collections.abc import Iterator
from types import FrameType
from typing import NamedTuple

from spacy.language import Language


class Caller(NamedTuple):
    """The pipeline that is being updated, if any, and whether `spacy train` is doing it."""

    nlp: Language | None
    is_training_loop: bool


def find_caller() -> Caller:
    """Return who has called the `update` that calls this."""
    nlp = None
    for frame in _frames():
        if frame.f_code is Language.update.__code__:
            nlp = frame.f_locals["self"]
        elif frame.f_globals.get("__name__") == "spacy.training.loop":
            return Caller(nlp, True)
    return Caller(nlp, False)


def find_maker() -> Language | None:
    """Return the pipeline whose factory is making the pipe that calls this, if any."""
    frames = (frame for frame in _frames() if frame.f_code is Language.create_pipe.__code__)
    return next((frame.f_locals["self"] for frame in frames), None)


def is_from_config() -> bool:
    """Say whether `spacy train` is initializing the pipeline, with the corpora of its config."""
    return any(f.f_globals.get("__name__") == "spacy.training.initialize" for f in _frames())


def _frames() -> Iterator[FrameType]:
    frame = inspect.currentframe()
    while frame := frame and frame.f_back:
        yield frame
