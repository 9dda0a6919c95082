"""A Doc's surprisals.

They are kept in the attrs of the span group "surprisal", which has no spans:

    bits         each token's, as little-endian float32s, with NaN for one that is not scored
    offsets      the character that each token started at, as little-endian uint32s
    log10, tokens   the sentences' log probability, and their words and ends
"""

import math
import struct
from typing import Any

from numpy import ndarray
from spacy.tokens import Doc, SpanGroup, Token

from ..errors import ClassicError
from .model import perplexity

GROUP = "surprisal"


def store(doc: Doc, bits: ndarray, log10: float, tokens: int) -> None:
    offsets = doc.to_array("IDX").astype("<u4").tobytes()
    attrs = {"bits": bits.astype("<f4").tobytes(), "offsets": offsets}
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs | {"log10": log10, "tokens": tokens})


def stored(doc: Doc) -> dict[str, Any]:
    return doc.spans[GROUP].attrs if GROUP in doc.spans else {}


def get_perplexity(doc: Doc) -> float | None:
    attrs = stored(doc)
    return perplexity(attrs["log10"], attrs["tokens"]) if attrs.get("tokens") else None


def get_surprisal(token: Token) -> float | None:
    if not (attrs := stored(token.doc)):
        return None
    own = token.doc[token.i : token.i + 2]
    offsets = struct.pack(f"<{len(own)}I", *(t.idx for t in own))
    if len(attrs["bits"]) != 4 * len(token.doc) or not attrs["offsets"].startswith(
        offsets, 4 * token.i
    ):
        raise ClassicError("The Doc was retokenized after it was scored. Score it again.")
    (bits,) = struct.unpack_from("<f", attrs["bits"], 4 * token.i)
    return None if math.isnan(bits) else bits
