"""Who is asking a component to learn.

spaCy gives `update` the examples alone. A component also needs the pipeline, to run the pipes
before it, and must know whether `spacy train` is calling, which updates every component that is
not frozen. Both are read from the calls that led here.
"""

import inspect
from typing import NamedTuple

from spacy.language import Language


class Caller(NamedTuple):
    """The pipeline that is being updated, if any, and whether `spacy train` is doing it."""

    nlp: Language | None
    is_training_loop: bool


def find_caller() -> Caller:
    """Return who has called the `update` that calls this."""
    nlp, frame = None, inspect.currentframe()
    while frame := frame and frame.f_back:
        if frame.f_code is Language.update.__code__:
            nlp = frame.f_locals["self"]
        elif frame.f_globals.get("__name__") == "spacy.training.loop":
            return Caller(nlp, True)
    return Caller(nlp, False)
