"""A Doc's topics.

They are kept in the attrs of the span group "topic_shares", which has no spans:

    shares   little-endian float32s
    names    a name for each topic's column in a table
"""

from collections.abc import Sequence

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, SpanGroup

GROUP = "topic_shares"


def store(doc: Doc, shares: ndarray, names: Sequence[str]) -> None:
    """Keep each topic's share on the Doc."""
    attrs = {"shares": shares.astype("<f4").tobytes(), "names": names}
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs)


def get_topics(doc: Doc) -> ndarray | None:
    """Return each topic's share of the Doc, or None if the pipe has not run."""
    if GROUP not in doc.spans or "shares" not in (attrs := doc.spans[GROUP].attrs):
        return None
    return np.frombuffer(attrs["shares"], "<f4").astype(np.float32)


def named_shares(doc: Doc) -> dict[str, float]:
    """Return the shares to four places, by their columns' names. There may be none."""
    if (shares := get_topics(doc)) is None:
        return {}
    names = doc.spans[GROUP].attrs["names"]
    return {name: round(share, 4) for name, share in zip(names, shares.tolist(), strict=True)}
