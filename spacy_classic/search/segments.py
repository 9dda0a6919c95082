"""A part of an index, which never changes: some passages, and their terms both ways round."""

import os
from collections.abc import Iterable, Sequence
from functools import partial
from itertools import chain
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..features.vocabulary import Vocabulary
from ..io.parallel import Mapper
from ..io.schema import Array, Offsets, Rule
from .analysis import Analyzer, pieces

KIND = "search_segment"
NAMED = -1  # in place of the number of a document whose id is a string
MOST_REPEATS = 255
RUN = 20_000  # passages that are cut at once, or pieces that are analysed

Id = int | str


class Passage(NamedTuple):
    """A document's id, and a stretch of its text from the character `start`."""

    id: Id
    start: int
    text: str


def _n_passages(state: "SegmentState") -> int:
    return len(state["numbers"])


class SegmentState(TypedDict):
    """`terms` are sorted hashes. Each has its `passages`, and each passage its `contents`."""

    numbers: Annotated[ndarray, Array(np.int64, None, low=NAMED, below=2**63)]
    starts: Annotated[
        ndarray,
        Array(np.int64, "numbers", low=0),
        Rule(lambda state: not state["starts"][:1].any()),
    ]
    lengths: Annotated[ndarray, Array(np.int32, "numbers", low=0)]
    names: Annotated[ndarray, Array(np.uint8, None)]
    name_offsets: Annotated[ndarray, Offsets("numbers", "names")]
    texts: Annotated[ndarray, Array(np.uint8, None)]
    text_offsets: Annotated[ndarray, Offsets("numbers", "texts")]
    terms: Annotated[ndarray, Array(np.uint64, None)]
    passages: Annotated[ndarray, Array(np.int32, None, low=0, below="numbers")]
    counts: Annotated[ndarray, Array(np.uint8, "passages")]
    offsets: Annotated[ndarray, Offsets("terms", "passages")]
    contents: Annotated[ndarray, Array(np.int32, "passages", low=0, below="terms")]
    content_counts: Annotated[ndarray, Array(np.uint8, "passages")]
    content_offsets: Annotated[ndarray, Offsets("numbers", "passages")]
    vectors: Annotated[ndarray, Array(np.float32, "numbers", None)]
    name: Annotated[str, Rule(lambda state: state["name"].isalnum())]


class Segment(Model):
    """Its `name` is that of its file."""

    state: SegmentState

    def __init__(self, state: SegmentState) -> None:
        super().__init__(state)
        self.name = state["name"]

    def __len__(self) -> int:
        return _n_passages(self.state)

    def id(self, i: int) -> Id:
        """Return the id of a passage's document."""
        if (number := self.state["numbers"].item(i)) != NAMED:
            return number
        return _string(self.state["names"], self.state["name_offsets"], i)

    def passage(self, i: int) -> Passage:
        """Return a passage by its place."""
        text = _string(self.state["texts"], self.state["text_offsets"], i)
        return Passage(self.id(i), self.state["starts"].item(i), text)


def make_segment(
    passages: Sequence[Passage], vectors: ndarray, analyzer: Analyzer, mapper: Mapper = map
) -> Segment:
    """Return the segment of some passages, with a row of `vectors` for each."""
    from scipy import sparse

    def counted(runs: list[tuple[ndarray, ndarray]], width: int) -> sparse.csr_array:
        numbers, sizes = map(np.concatenate, zip(*runs, strict=True))
        ones, offsets = np.ones(len(numbers), np.int32), np.append([0], sizes.cumsum())
        return sparse.csr_array((ones, numbers, offsets), (len(sizes), width))

    seen, texts_in_runs = Vocabulary[bytes](), in_runs([passage.text for passage in passages], RUN)
    cut = [(seen.add(spelled)[ids], sizes) for spelled, ids, sizes in mapper(_cut, texts_in_runs)]
    found = list(mapper(partial(_analyse, analyzer), in_runs([*seen], RUN) or [[]]))
    terms = np.unique(np.concatenate([hashes for hashes, _ in found]))
    found = [(terms.searchsorted(hashes), sizes) for hashes, sizes in found]
    rows = counted(cut, len(seen)) @ counted(found, len(terms))
    columns = rows.tocsc()
    names, name_offsets = _strings(p.id if isinstance(p.id, str) else "" for p in passages)
    texts, text_offsets = _strings(passage.text for passage in passages)
    ids = [NAMED if isinstance(passage.id, str) else passage.id for passage in passages]
    return Segment(
        {
            "numbers": np.array(ids, np.int64),
            "starts": np.array([passage.start for passage in passages], np.int64),
            "lengths": rows.sum(axis=1).astype(np.int32),
            "names": names,
            "name_offsets": name_offsets,
            "texts": texts,
            "text_offsets": text_offsets,
            "terms": terms,
            "passages": columns.indices.astype(np.int32, copy=False),
            "counts": columns.data.clip(max=MOST_REPEATS).astype(np.uint8),
            "offsets": columns.indptr.astype(np.int64),
            "contents": rows.indices.astype(np.int32, copy=False),
            "content_counts": rows.data.clip(max=MOST_REPEATS).astype(np.uint8),
            "content_offsets": rows.indptr.astype(np.int64),
            "vectors": vectors,
            "name": os.urandom(8).hex(),
        }
    )


def in_runs(items: Sequence, size: int) -> list[Sequence]:
    """Return the items in slices of a size."""
    return [items[first : first + size] for first in range(0, len(items), size)]


def _cut(texts: Sequence[str]) -> tuple[list[bytes], ndarray, ndarray]:
    """Return the different pieces, the number of each piece in turn, and how many each text has."""
    seen, cut = Vocabulary[bytes](), list(map(pieces, texts))
    numbers = np.fromiter(map(seen.__getitem__, chain.from_iterable(cut)), np.int32)
    return list(seen), numbers, _sizes(cut)


def _analyse(analyzer: Analyzer, spelled: Sequence[bytes]) -> tuple[ndarray, ndarray]:
    """Return the terms of some pieces, and how many each piece has."""
    found = [[term for _, term in analyzer.terms(piece)] for piece in spelled]
    return np.fromiter(chain.from_iterable(found), np.uint64), _sizes(found)


def _sizes(rows: Sequence[Sequence]) -> ndarray:
    return np.fromiter(map(len, rows), np.int64, len(rows))


def _strings(strings: Iterable[str]) -> tuple[ndarray, ndarray]:
    encoded = [string.encode(errors="replace") for string in strings]
    return np.frombuffer(b"".join(encoded), np.uint8), np.append([0], _sizes(encoded).cumsum())


def _string(data: ndarray, offsets: ndarray, i: int) -> str:
    return str(data.data[offsets.item(i) : offsets.item(i + 1)], "utf-8", "replace")
