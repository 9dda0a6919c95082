"""A Doc's surprisals.

They are kept in the attrs of the span group "surprisal", which has no spans:

    bits         each token's, as little-endian float32s, with NaN for one that is not scored
    log10, tokens   the sentences' log probability, and their words and ends
"""

import math
import struct
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, SpanGroup, Token

from ..core.span_groups import Retokenization
from .model import perplexity

GROUP = "surprisal"


def store(doc: Doc, bits: ndarray, log10: float, tokens: int) -> None:
    """Keep each token's surprisal on the Doc, with the totals that give its perplexity."""
    attrs = {"bits": bits.astype("<f4").tobytes(), "log10": log10, "tokens": tokens}
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs)


def stored(doc: Doc) -> dict[str, Any]:
    """Return the attrs of the Doc's surprisal group, or an empty dict."""
    return doc.spans[GROUP].attrs if GROUP in doc.spans else {}


def is_scored(doc: Doc) -> bool:
    """Say whether the Doc has a figure for each token."""
    return "bits" in (attrs := stored(doc)) and len(attrs["bits"]) == 4 * len(doc)


def get_perplexity(doc: Doc) -> float | None:
    """Return the Doc's perplexity, or None if no word of it was scored."""
    attrs = stored(doc)
    return perplexity(attrs["log10"], attrs["tokens"]) if attrs.get("tokens") else None


def get_surprisal(token: Token) -> float | None:
    """Return the token's surprisal in bits, or None if it was not scored."""
    if not is_scored(token.doc):
        return None
    (bits,) = struct.unpack_from("<f", stored(token.doc)["bits"], 4 * token.i)
    return None if math.isnan(bits) else bits


def follow(change: Retokenization, attrs: dict[str, Any], *spans: ndarray) -> None:
    """Update the attrs after retokenizing: merged tokens add up, and split ones have no figure."""
    old, size = np.frombuffer(attrs.get("bits", b""), "<f4"), len(change.doc)
    if len(old) == len(change.firsts):
        bits = np.bincount(change.firsts, np.nan_to_num(old), size)
        is_piece = np.bincount(change.sources)[change.sources] > 1
        bits[is_piece | (np.bincount(change.firsts, ~np.isnan(old), size) == 0)] = np.nan
        attrs["bits"] = bits.astype("<f4").tobytes()
