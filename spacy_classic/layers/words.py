"""The input of a network's first layer."""

from collections.abc import Sequence
from typing import NamedTuple

from numpy import ndarray
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..features.sentences import Sentences


class Words(NamedTuple):
    """Sentences, with their words' `places` among the tokens of some Docs or Spans.

    For `initialize`, these are a sample. The vocabulary then comes from the `corpus`, unless that
    `is_partial`, as the start of a stream is.
    """

    parts: Sequence[Doc | Span]
    places: ndarray
    sentences: Sentences
    corpus: Sentences | None = None
    is_partial: bool = False


Input = Words | list[Doc]  # components give a network Words, and spaCy gives it Docs


def as_words(docs: Input) -> Words:
    """Return the words of some Docs, with their tags. Words are returned as they are."""
    if isinstance(docs, Words):
        return docs
    batch = Batch(docs, ["TAG", "POS", "MORPH"])
    return Words(docs, batch.words, batch.sentences())
