"""The model file: nested plain data and arrays, with a format number and a checksum.

A file is the msgpack map {"format", "kind", "payload"}. The payload is msgpack too, compressed
by zlib, whose checksum shows damage. An array is a map of its "dtype", its "shape" and its
"planes": the first byte of every item, then the second, and so on, which compresses better.
"""

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import srsly

from ..errors import ClassicError

FORMAT = 1
MODEL_FILE = "weights.model"  # in a component's folder
MAX_PACKING, MIN_ROOM = 100, 250_000_000  # a payload unpacks to so many times its size, or bytes
MODELS = Path(__file__).parents[1] / "models"  # the bundled ones, by language

State = dict[str, Any]
_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    zlib.error,
)


def dumps(kind: str, state: State) -> bytes:
    payload = zlib.compress(srsly.msgpack_dumps(_encode(state)))
    return srsly.msgpack_dumps({"format": FORMAT, "kind": kind, "payload": payload})


def loads(kind: str, data: bytes) -> State:
    """Read a file's state. Call it, and use the state, under `reading`."""
    file = srsly.msgpack_loads(data)
    check_format(file["format"])
    if file["kind"] != kind:
        raise ClassicError(f"it holds a {file['kind']}, not a {kind}")
    return _decode(srsly.msgpack_loads(_unpacked(file["payload"])))


def check_format(version: int) -> None:
    if version > FORMAT:
        raise ClassicError(
            f"it has format {version}, and this version of spacy-classic reads up to {FORMAT}. "
            "Upgrade spacy-classic"
        )


def kind_of(data: bytes) -> str:
    return srsly.msgpack_loads(data)["kind"]


@contextmanager
def reading(source: str | Path) -> Iterator[None]:
    """Turn whatever a bad file causes into one clear error."""
    try:
        yield
    except (ClassicError, OSError) as error:
        raise ClassicError(f"Cannot load {source}: {error}.") from None
    except MemoryError:
        raise ClassicError(f"Cannot load {source}: it needs more memory than there is.") from None
    except KeyError as error:
        raise ClassicError(f"Cannot load {source}: the model is damaged (no {error}).") from None
    except _DAMAGE as error:
        raise ClassicError(f"Cannot load {source}: the model is damaged ({error}).") from None


def _unpacked(payload: bytes) -> bytes:
    stream = zlib.decompressobj()
    data = stream.decompress(payload, max(MAX_PACKING * len(payload), MIN_ROOM))
    if not stream.eof:
        raise ValueError("it unpacks to too much" if stream.unconsumed_tail else "it is cut short")
    return data


def _encode(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _encode(item) for key, item in value.items()}
    if isinstance(value, np.ndarray):
        flat = value.astype(value.dtype.newbyteorder("<")).ravel()
        planes = flat.view(np.uint8).reshape(-1, flat.itemsize).T.tobytes()
        return {"dtype": flat.dtype.str, "shape": value.shape, "planes": planes}
    return value


def _decode(value: Any) -> Any:
    if not isinstance(value, dict):
        return value
    if isinstance(value.get("planes"), bytes):
        dtype = np.dtype(value["dtype"])
        planes = np.frombuffer(value["planes"], np.uint8).reshape(dtype.itemsize, -1)
        return planes.T.copy().view(dtype).reshape(value["shape"])
    return {key: _decode(item) for key, item in value.items()}
