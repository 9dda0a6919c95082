"""The model file: a state of nested plain data and arrays, with a format number and checksums.

A file starts with a msgpack map of these entries:

    format     the number of this layout
    kind       what the state is of, such as a factory's name
    payload    the state as msgpack, compressed by zlib, whose checksum shows damage
    size, checksum   if there are large arrays, their bytes and the sum of those as uint32s

The large arrays follow as they lie in memory, each from a multiple of ALIGNMENT. They are mapped,
so they load at once and processes share them. In the payload an array is a map of its little-endian
"dtype", its "shape", and either its "offset" among those or its "planes": the first byte of every
item, then the second, and so on, which compresses better. No array is mapped in a part of the
state whose entry "compress" is true.

migrations.py has what is needed for the files of earlier releases.
"""

import math
import mmap
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import srsly
from numpy import ndarray

from ..errors import ClassicError
from . import migrations
from .files import replacing

FORMAT = 2
MODEL_FILE = "weights.model"  # in a component's folder
MODELS = Path(__file__).parents[1] / "models"  # the bundled ones, by language
MAX_PACKING, MIN_ROOM = 100, 250_000_000  # a payload unpacks to so many times its size, or bytes
LARGE = 4_000_000  # bytes from which an array is mapped
ALIGNMENT = 64
QUICK, TIGHT = 4, 9  # zlib's levels. Training saves at every evaluation, and a wheel is made once

State = dict[str, Any]
_DAMAGE = (
    ValueError,
    LookupError,
    TypeError,
    AttributeError,
    ArithmeticError,
    RecursionError,
    zlib.error,
    srsly.msgpack.exceptions.UnpackException,
)


def save(kind: str, state: Any, path: Path, *, level: int = QUICK) -> None:
    """Write a state to a model file, which replaces any other only once it is whole."""
    with replacing(path) as file:
        _write(kind, state, file, level)


def dumps(kind: str, state: Any) -> bytes:
    """Return the bytes of a state's model file."""
    _write(kind, state, file := BytesIO(), QUICK)
    return file.getvalue()


def load(kind: str, path: Path) -> Any:
    """Return a file's state. Call it, and use the state, under `reading`."""
    if migrations.is_ngram_file(path) and kind == migrations.NGRAM_KIND:
        return migrations.read_ngram_file(path)
    # Windows cannot replace a file that is mapped, and a pipe or an empty file cannot be mapped.
    if sys.platform == "win32" or not path.is_file() or path.stat().st_size < LARGE:
        version, state = _read(kind, bytearray(path.read_bytes()))
    else:
        with path.open("rb") as file:
            version, state = _read(kind, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    return migrations.with_files_beside(version, kind, state, path)


def loads(kind: str, data: bytes) -> Any:
    """Return the state in these bytes. Call it, and use the state, under `reading`."""
    return _read(kind, bytearray(data))[1]


def is_model_file(path: Path, kind: str | None = None) -> bool:
    """Say whether a file starts as a model file does, of this kind or of any. A pipe does not."""
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(256)
    if start.startswith(migrations.MAGIC):
        return kind in (None, migrations.NGRAM_KIND)
    entry = srsly.msgpack_dumps({"kind": kind})[1:] if kind else b""
    return start.startswith(srsly.msgpack_dumps("format"), 1) and entry in start


def find(kind: str, path: Path, name: str) -> Path:
    """Return the path itself, or the one model of a kind in a saved pipeline's folder."""
    if not path.is_dir():
        return path
    found = [file for file in path.glob(f"*/{MODEL_FILE}") if is_model_file(file, kind)]
    if len(found) != 1:
        raise ClassicError(f"{path} has {len(found)} {name}s, not one.")
    return found[0]


def unpack_plain(data: bytes) -> Any:
    """Read msgpack that has only plain data, without the search for hooks that srsly would make."""
    return srsly.msgpack.unpackb(data, raw=False, use_list=True, object_pairs_hook=None)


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


def _write(kind: str, state: State, file: BinaryIO, level: int) -> None:
    pieces: list[ndarray] = []
    payload = zlib.compress(srsly.msgpack_dumps(_encode(state, pieces)), level)
    header = {"format": FORMAT, "kind": kind, "payload": payload}
    if not pieces:
        file.write(srsly.msgpack_dumps(header))
        return
    header |= {"checksum": sum(map(_checksum, pieces)) % 2**64, "size": sum(map(len, pieces))}
    start = srsly.msgpack_dumps(header)
    file.writelines([start, bytes(-len(start) % ALIGNMENT), *(piece.data for piece in pieces)])


def _read(kind: str, data: Any) -> tuple[int, State]:
    """`data` is a writable buffer, which the large arrays become views of."""
    source = data if isinstance(data, mmap.mmap) else BytesIO(data)
    unpacker = srsly.msgpack.Unpacker(source, raw=False, max_buffer_size=max(len(data), 1))
    header = unpacker.unpack()
    if header["format"] > FORMAT:
        raise ClassicError(
            f"it has format {header['format']}, and this version of spacy-classic reads up to "
            f"{FORMAT}. Upgrade spacy-classic"
        )
    if header["kind"] != kind:
        raise ClassicError(f"it holds a {header['kind']}, not a {kind}")
    end = unpacker.tell()
    arrays = np.frombuffer(data, np.uint8)[end + -end % ALIGNMENT :]
    if len(arrays) != header.get("size", 0):
        raise ValueError("it has the wrong length")
    if _checksum(arrays) != header.get("checksum", 0):
        raise ValueError("its checksum is wrong")
    state = _decode(unpack_plain(_unpacked(header["payload"])), arrays)
    return header["format"], migrations.with_new_parts(kind, state)


def _checksum(data: ndarray) -> int:
    """It is many times faster than a CRC, so a large model still loads at once."""
    whole = len(data) // 4 * 4
    tail = int.from_bytes(data[whole:].tobytes(), "little")
    return (int(data[:whole].view("<u4").sum(dtype=np.uint64)) + tail) % 2**64


def _unpacked(payload: bytes) -> bytes:
    stream = zlib.decompressobj()
    data = stream.decompress(payload, max(MAX_PACKING * len(payload), MIN_ROOM))
    if not stream.eof:
        raise ValueError("it unpacks to too much" if stream.unconsumed_tail else "it is cut short")
    return data


def _encode(value: Any, pieces: list[ndarray], compress: bool = False) -> Any:
    """The bytes of a large array, and its padding, are added to `pieces`."""
    if isinstance(value, dict):
        compress = value.get("compress") is True
        return {key: _encode(item, pieces, compress) for key, item in value.items()}
    if not isinstance(value, ndarray):
        return value
    flat = value.astype(value.dtype.newbyteorder("<"), copy=False).ravel()
    described, data = {"dtype": flat.dtype.str, "shape": value.shape}, flat.view(np.uint8)
    if compress or value.nbytes < LARGE:
        return described | {"planes": data.reshape(-1, flat.itemsize).T.tobytes()}
    offset = sum(map(len, pieces))
    pieces += [data, np.zeros(-len(data) % ALIGNMENT, np.uint8)]
    return described | {"offset": offset}


def _decode(value: Any, arrays: ndarray) -> Any:
    if not isinstance(value, dict):
        return value
    if len(value) > 3 and dict not in set(map(type, value.values())):  # such as a lexicon
        return value
    if isinstance(value.get("planes"), bytes):
        dtype = np.dtype(value["dtype"])
        planes = np.frombuffer(value["planes"], np.uint8).reshape(dtype.itemsize, -1)
        items = np.empty(planes.shape[::-1], np.uint8)
        for i, plane in enumerate(planes):  # far faster than copying the transpose
            items[:, i] = plane
        return items.view(dtype).reshape(value["shape"])
    if value.keys() == {"dtype", "shape", "offset"} and isinstance(value["shape"], list | tuple):
        count = math.prod(value["shape"])
        return np.frombuffer(arrays, value["dtype"], count, value["offset"]).reshape(value["shape"])
    return {key: _decode(item, arrays) for key, item in value.items()}
