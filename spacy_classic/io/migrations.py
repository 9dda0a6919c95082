"""Reading the model files of format 1.

Its container is today's without large arrays. A translator lacks the parts that it has since
gained. The n-gram language model had a binary file of its own, by itself or as NGRAM_FILE beside
a model file with its settings.

The binary file is little-endian: MAGIC; the format, the sum of all the uint32s after the header,
and each array's size in bytes, as uint64s; and then the arrays, each padded to a multiple of 16.
"""

import struct
from pathlib import Path
from typing import Any

import numpy as np

NGRAM_KIND, NGRAM_FILE = "classic_ngram_lm", "ngrams.bin"
TRANSLATOR_KIND = "classic_translator"
MAGIC = b"\0classic n-grams"
ARRAYS = {"nodes": "<i4", "words": "<i4", "counts": "<i4", "spellings": "u1"}
HEADER = struct.Struct(f"<16s{2 + len(ARRAYS)}Q")


def is_ngram_file(path: Path) -> bool:
    """Say whether a file starts as a binary n-gram file does."""
    if not path.is_file():  # a pipe can be read only once
        return False
    with path.open("rb") as file:
        return file.read(len(MAGIC)) == MAGIC


def with_new_parts(kind: str, state: dict[str, Any]) -> dict[str, Any]:
    """Give an earlier translator no rescoring, orientations, detokenizer or transfer rules."""
    if kind != TRANSLATOR_KIND or "rescoring" in state or "detokenizer" in state:
        return state
    if "table" in state:  # an untrained one has only its glossary
        table = state["table"] | {"reordering": None}
        state = state | {"table": table, "detokenizer": None, "transfer": None}
    return state | {"rescoring": None}


def with_files_beside(version: int, kind: str, state: dict[str, Any], path: Path) -> dict[str, Any]:
    """Complete the state of a model file. That of an untrained component is empty."""
    if version == 1 and kind == NGRAM_KIND and state and "nodes" not in state:
        return state | read_ngram_file(path.with_name(NGRAM_FILE))
    return state


def read_ngram_file(path: Path) -> dict[str, Any]:
    """Return the arrays of a binary n-gram file, mapped into memory."""
    data = np.asarray(np.memmap(path, np.uint8, "r"))
    if len(data) < HEADER.size:
        raise ValueError("it is cut short")
    _, _, total, *sizes = HEADER.unpack_from(data.data)
    state, start = {}, HEADER.size
    for (name, dtype), size in zip(ARRAYS.items(), sizes, strict=True):
        if start + size > len(data):
            raise ValueError("it is cut short")
        state[name] = data[start : start + size].view(dtype)
        start += size + -size % 16
    if int(data[HEADER.size :].view("<u4").sum(dtype=np.uint64)) != total:
        raise ValueError("its checksum is wrong")
    return state | {"nodes": state["nodes"].reshape(-1, 4)}
