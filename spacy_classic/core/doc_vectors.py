"""A Doc's own vector, which `doc.vector` and `doc.similarity` give wherever the Doc goes.

It is kept in the attrs of the span group "doc_vector", which has no spans:

    values    little-endian float32s
    columns   for a sparse vector, where those lie, as rising little-endian int32s
    size      its dimensions
    space     a number that tells the model which made it from others
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, SpanGroup

from ..errors import ClassicError
from ..extensions import DOC_VECTOR
from ..features.factorization import unit_rows


class StoredVector(NamedTuple):
    """What a Doc keeps. The properties are named as the Doc's."""

    values: ndarray
    columns: ndarray | None
    size: int
    space: int

    @property
    def vector(self) -> ndarray:
        vector = np.zeros(self.size, np.float32)
        vector[slice(None) if self.columns is None else self.columns] = self.values
        return vector

    @property
    def vector_norm(self) -> float:
        return float(np.linalg.norm(self.values))

    @property
    def has_vector(self) -> bool:
        return bool(self.values.any())


def store(doc: Doc, vector: StoredVector, **further: Any) -> None:
    """Keep a vector on the Doc, with any further plain data."""
    attrs = {"values": vector.values.astype("<f4").tobytes(), "size": vector.size}
    if vector.columns is not None:
        attrs["columns"] = vector.columns.astype("<i4").tobytes()
    attrs |= {"space": vector.space, **further}
    doc.spans[DOC_VECTOR] = SpanGroup(doc, name=DOC_VECTOR, attrs=attrs)


def stored_attrs(doc: Any) -> dict[str, Any]:
    """Return the group's attrs, or an empty dict."""
    return doc.spans[DOC_VECTOR].attrs if isinstance(doc, Doc) and DOC_VECTOR in doc.spans else {}


def stored(doc: Any) -> StoredVector | None:
    """Return the vector that a Doc keeps, if it has one."""
    if "space" not in (attrs := stored_attrs(doc)):
        return None
    columns = np.frombuffer(attrs["columns"], "<i4") if "columns" in attrs else None
    values = np.frombuffer(attrs["values"], "<f4")
    return StoredVector(values, columns, attrs["size"], attrs["space"])


def similarity(part: Any, other: Any) -> float | None:
    """Return the cosine of two Docs' vectors, which is 0 if one is 0, or None if neither has one.

    If only one has, both are compared by the mean of their word vectors, as in spaCy.
    """
    a, b = stored(part), stored(other)
    if not (a or b):
        return None
    if not (a and b):
        return _cosine(_mean_of_words(part), _mean_of_words(other))
    if (a.space, a.size) != (b.space, b.size):
        raise ClassicError("These vectors are from two models. Run one pipeline on both texts.")
    if a.columns is None or b.columns is None:
        return _cosine(a.values, b.values)
    _, here, there = np.intersect1d(a.columns, b.columns, assume_unique=True, return_indices=True)
    return min(float(unit_rows(a.values)[here] @ unit_rows(b.values)[there]), 1.0)


def _cosine(a: ndarray, b: ndarray) -> float:
    return max(min(float(unit_rows(a) @ unit_rows(b)), 1.0), -1.0)


def _mean_of_words(part: Any) -> ndarray:
    if not part.vocab.vectors_length:
        raise ClassicError(
            "Only one of these has a document vector, and the pipeline has no word vectors. "
            "Run the pipeline on the other's text too, as in doc.similarity(nlp(span.text))."
        )
    return (part[:] if isinstance(part, Doc) else part).vector
