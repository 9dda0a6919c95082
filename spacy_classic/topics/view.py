"""A Doc's topics.

The span group "topics" has no spans. Its attrs keep the "shares", as little-endian float32s.
"""

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, SpanGroup

GROUP = "topics"


def store(doc: Doc, shares: ndarray) -> None:
    """Keep each topic's share on the Doc."""
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs={"shares": shares.astype("<f4").tobytes()})


def get_topics(doc: Doc) -> ndarray | None:
    """Return each topic's share of the Doc, or None if the pipe has not run."""
    if GROUP not in doc.spans or "shares" not in (attrs := doc.spans[GROUP].attrs):
        return None
    return np.frombuffer(attrs["shares"], "<f4").astype(np.float32)
