"""The binary file, which is mapped into memory and so shared between processes.

It is little-endian: MAGIC; the format, the sum of all the uint32s after the header, and each
array's size in bytes, as uint64s; and then the arrays, each padded to a multiple of 16 bytes.
"""

import struct
from pathlib import Path
from typing import BinaryIO

import numpy as np
from numpy import ndarray

from ..io.storage import FORMAT, State, check_format

FILE = "ngrams.bin"  # in a component's folder
MAGIC = b"\0classic n-grams"
ARRAYS = {"nodes": "<i4", "words": "<i4", "counts": "<i4", "spellings": "u1"}
HEADER = struct.Struct(f"<16s{2 + len(ARRAYS)}Q")


def is_mapped(path: Path) -> bool:
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def write(state: State, file: BinaryIO) -> None:
    arrays = [state[name].astype(kind, copy=False).ravel() for name, kind in ARRAYS.items()]
    parts = [array.view(np.uint8) for array in arrays]
    parts = [np.pad(part, (0, -len(part) % 16)) if len(part) % 16 else part for part in parts]
    total = sum(map(_checksum, parts)) % 2**64
    file.write(HEADER.pack(MAGIC, FORMAT, total, *(array.nbytes for array in arrays)))
    file.writelines(part.data for part in parts)


def read(path: Path) -> State:
    """Call it under `storage.reading`."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    if len(data) < HEADER.size:
        raise ValueError("it is cut short")
    _, version, total, *sizes = HEADER.unpack_from(data.data)
    check_format(version)
    state, start = {}, HEADER.size
    for (name, kind), size in zip(ARRAYS.items(), sizes, strict=True):
        if start + size > len(data):
            raise ValueError("it is cut short")
        state[name] = data[start : start + size].view(kind)
        start += size + -size % 16
    if _checksum(data[HEADER.size :]) != total:
        raise ValueError("its checksum is wrong")
    return state | {"nodes": state["nodes"].reshape(-1, 4)}


def _checksum(data: ndarray) -> int:
    return int(data.view("<u4").sum(dtype=np.uint64))
