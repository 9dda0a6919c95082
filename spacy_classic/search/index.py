"""The index that users build, change, save and search."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from importlib import import_module
from itertools import chain, count
from numbers import Integral
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy import ndarray

from ..errors import ClassicError, check_range
from ..features.ranking import top_indices
from ..io import storage
from ..io.parallel import Mapper
from . import folder
from .analysis import Analyzer, passages, pieces
from .hits import VECTORS, Hit, Search
from .searcher import Searcher, Weights
from .segments import Id, Passage, Segment, in_runs, make_segment
from .settings import IndexSettings, usual_stop_words

GROWTH = 4  # a segment is merged into the one before it, unless that is so many times its size
FUSED = 100  # the passages that words and vectors each put forward
VECTOR_RUN = 256  # the passages whose vectors are one piece of work


class Index:
    """Documents that can be searched by their words. The keywords are those of IndexSettings.

    With `vectors`, a pipeline, each passage's `doc.vector` is kept too, and counts in searches.
    """

    def __init__(self, *, vectors: Any = None, **settings: Any) -> None:
        given = IndexSettings(**settings)
        stop_words = usual_stop_words(given.lang) if given.stop_words is None else given.stop_words
        self.settings = replace(given, stop_words=sorted(stop_words))
        self._analyzer, self._pipeline, self._next_number = Analyzer(self.settings), vectors, 0
        self.sources: dict[str, str] = {}  # where the command found the files that its ids name
        self._segments: list[Segment] = []
        self._removed: list[ndarray] = []
        self._origin: tuple[Path, folder.IndexState] | None = None  # where it was last saved
        self._places: dict[str, dict[Id, range]] = {}  # in each segment, once they are asked for
        self._searcher: Searcher | None = None

    @classmethod
    def build(
        cls,
        texts: Iterable[Any] | Mapping[Id, Any],
        ids: Iterable[Id] | None = None,
        **settings: Any,
    ) -> Self:
        """Return a new index of some texts, which are given as for `add`."""
        index = cls(**settings)
        index.add(texts, ids)
        return index

    def add(
        self,
        texts: Iterable[Any] | Mapping[Id, Any],
        ids: Iterable[Id] | None = None,
        *,
        mapper: Mapper = map,
    ) -> list[Id]:
        """Add strings or Docs, and return their ids. One with a known id replaces that document.

        The ids are strings or numbers: the keys of a dict, `ids`, or else the next numbers from 0.
        `mapper` does the work, as `map` or a process pool's does, and changes no result.
        """
        if isinstance(texts, str):
            raise ClassicError("Give a list of texts, and not one string.")
        if isinstance(texts, Mapping):
            texts, ids = list(texts.values()), list(texts)
        strings = list(map(_text, texts))
        first = self._next_number
        given: list[Id] = [*range(first, first + len(strings))]
        given = given if ids is None else _ids(ids, len(strings))
        size = self.settings.passage_words
        new = [
            Passage(id, start, passage)
            for id, text in zip(given, strings, strict=True)
            for start, passage in passages(text, size)
        ]
        if new:
            vectors = self._vectors([passage.text for passage in new], mapper)
            segment = make_segment(new, vectors, self._analyzer, mapper)
            self._remove(given if ids is not None else ())
            self._segments.append(segment)
            self._removed.append(np.zeros(len(new), bool))
            self._next_number = max(first, *(id + 1 for id in given if isinstance(id, int)), 0)
            self._merge(mapper)
        return given

    def remove(self, ids: Iterable[Id] | Id) -> None:
        """Remove documents. Their text leaves the files with `compact`, or with a later merge."""
        listed = [ids] if isinstance(ids, str | Integral) else list(ids)  # type: ignore[arg-type]
        self._require(listed)
        self._remove(listed)
        self._merge()

    def compact(self) -> None:
        """Put all the documents in one segment, which is the smallest and the fastest."""
        self._rebuild(0, len(self._segments))

    @property
    def ids(self) -> list[Id]:
        """The ids of its documents, in the order of their arrival."""
        return [
            segment.id(i)
            for segment, gone in zip(self._segments, self._removed, strict=True)
            for i in np.flatnonzero((segment.state["starts"] == 0) & ~gone).tolist()
        ]

    def __len__(self) -> int:
        pairs = zip(self._segments, self._removed, strict=True)
        return sum(int(((s.state["starts"] == 0) & ~gone).sum()) for s, gone in pairs)

    def __contains__(self, id: object) -> bool:
        return any(self._find(id))

    def __getitem__(self, id: Id) -> str:
        """Return a document's whole text."""
        self._require([id])
        return "".join(self._segments[s].passage(i).text for s, own in self._find(id) for i in own)

    def __repr__(self) -> str:
        return f"Index({len(self):,} documents, {self.settings.scoring}, {self.settings.lang!r})"

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"_searcher": None, "_places": {}}

    def search(
        self,
        query: Any,
        k: int = 10,
        *,
        feedback: bool = True,
        relevant: Iterable[Id] = (),
        vector_weight: float = 0.3,
        all_passages: bool = False,
    ) -> list[Hit]:
        """Return the k best documents for a string or a Doc, each by its best passage.

        feedback: rank the best again by what they have in common.
        relevant: in place of that, add the words of these documents to the query.
        vector_weight: the share that vectors have of a score, if the index has them.
        all_passages: let a document have several hits.
        """
        searcher, text = self._searcher or self.searcher, _text(query)
        weights, added, depth = searcher.weights(text), Weights(), k
        if relevant and (known := self._passages(list(relevant))):
            added, feedback = searcher.relevance_weights(known, weights), False
        if is_fused := self._pipeline is not None and vector_weight != 0 and bool(text.strip()):
            check_range("vector_weight", vector_weight, 0, 1)
            depth, cosines = max(k, FUSED), self._cosines(text)
        while True:
            if feedback:
                added, ranked = searcher.rank_twice(weights, depth)
            else:
                ranked = searcher.rank(_summed(weights, added) if added else weights, depth)
            search = Search(searcher, weights, added)
            hits = [Hit(search, row) for row in ranked]
            if is_fused:
                hits = _fused(
                    search, hits, [row[0] for row in ranked], cosines, depth, vector_weight
                )
            is_all = len(hits) < depth
            if not all_passages and len({hit.id for hit in hits}) < len(hits):
                firsts: dict[Id, Hit] = {}
                hits = [hit for hit in hits if firsts.setdefault(hit.id, hit) is hit]
            if is_all or len(hits) >= k:
                return hits[: max(k, 0)]
            depth *= 4

    def why_no_hits(self, query: Any) -> str:
        """Return a sentence that says why a query finds nothing."""
        if not (cut := pieces(_text(query))):
            return "The query has no words."
        if not any(map(self._analyzer.terms, cut)):
            return "The query has only stop words and signs."
        return "No document has a word of the query."

    @property
    def searcher(self) -> Searcher:
        """Its statistics and its ranking, until it next changes."""
        if not self._searcher:
            self._searcher = Searcher(self._segments, self._removed, self.settings, self._analyzer)
        return self._searcher

    def save(self, path: str | Path) -> None:
        """Write it in a folder. Where it came from, only what has changed is written."""
        folder.check_folder(path := Path(path).resolve())
        old = folder.read_list(path) if folder.is_index(path) else None
        is_update = old and self._origin and self._origin[0] == path
        if is_update and old and self._origin and old["stamp"] != self._origin[1]["stamp"]:
            raise folder.changed_error(path)
        stamp, pipeline = os.urandom(8).hex(), old["pipeline"] if old and is_update else None
        files = folder.write_segments(path, self._segments, old)
        if self._pipeline is not None and not pipeline:
            path.mkdir(parents=True, exist_ok=True)
            pipeline = f"{folder.next_version(old)}-{stamp}.pipeline"
            self._loaded_pipeline().to_disk(path / pipeline)
        state: folder.IndexState = {
            "version": folder.next_version(old),
            "stamp": stamp,
            "settings": self.settings.to_state(),
            "next_number": self._next_number,
            "files": files,
            "removed": [np.flatnonzero(gone).tolist() for gone in self._removed],
            "sources": dict(self.sources),
            "pipeline": pipeline,
        }
        folder.write_list(path, state, old)
        self._origin = path, state

    @classmethod
    def load(cls, path: str | Path) -> Self:
        """Open the index in a folder. Its large arrays are mapped, and so shared by processes."""
        state, segments = folder.read_index(path := Path(path).resolve())
        with storage.reading(path):
            index = cls(**IndexSettings.from_state(state["settings"]).to_state())
            index._segments, index._next_number = segments, state["next_number"]
            index.sources = dict(state.get("sources", {}))
            for segment, places in zip(segments, state["removed"], strict=True):
                index._removed.append(np.zeros(len(segment), bool))
                index._removed[-1][places] = True
        index._origin, index._pipeline = (
            (path, state),
            state["pipeline"] and path / state["pipeline"],
        )
        return index

    def _find(self, id: Any) -> Iterator[tuple[int, range]]:
        """The segment that has a document, if any does, and its passages there."""
        for s, (segment, gone) in enumerate(zip(self._segments, self._removed, strict=True)):
            if segment.name not in self._places:
                firsts = np.flatnonzero(segment.state["starts"] == 0).tolist()
                ranges = map(range, firsts, [*firsts[1:], len(segment)])
                self._places[segment.name] = dict(zip(map(segment.id, firsts), ranges, strict=True))
            if (own := self._places[segment.name].get(id)) and not gone[own.start]:
                yield s, own

    def _require(self, ids: Sequence[Id]) -> None:
        if unknown := [id for id in ids if id not in self]:
            raise ClassicError(f"The index has no document with the id {unknown[0]!r}.")

    def _passages(self, ids: Sequence[Id]) -> list[int]:
        self._require(ids)
        firsts = np.cumsum([0, *map(len, self._segments)]).tolist()
        return [firsts[s] + i for id in ids for s, own in self._find(id) for i in own]

    def _remove(self, ids: Iterable[Id]) -> None:
        for s, own in [place for id in ids for place in self._find(id)]:
            self._removed[s][own.start : own.stop] = True

    def _merge(self, mapper: Mapper = map) -> None:
        """Keep the segments few and mostly live. A passage is merged about log n times."""
        for s in reversed(range(len(self._segments))):
            if self._removed[s].mean() > 0.5:
                self._rebuild(s, s + 1, mapper)
        first = len(self._segments) - 1
        while first > 0 and (
            len(self._segments[first - 1]) < sum(map(len, self._segments[first:])) * GROWTH
        ):
            first -= 1
        if first < len(self._segments) - 1:
            self._rebuild(first, len(self._segments), mapper)
        self._searcher = None

    def _rebuild(self, first: int, end: int, mapper: Mapper = map) -> None:
        pairs = list(zip(self._segments[first:end], self._removed[first:end], strict=True))
        kept = [s.passage(i) for s, gone in pairs for i in np.flatnonzero(~gone).tolist()]
        vectors = [segment.state["vectors"][~gone] for segment, gone in pairs]
        new = [make_segment(kept, np.vstack(vectors), self._analyzer, mapper)] if kept else []
        self._segments[first:end], self._searcher = new, None
        self._removed[first:end] = [np.zeros(len(kept), bool)] * len(new)
        for segment, _ in pairs:
            self._places.pop(segment.name, None)

    def _loaded_pipeline(self) -> Any:
        if isinstance(self._pipeline, Path):
            self._pipeline = import_module("spacy").load(self._pipeline)
        return self._pipeline

    def _vectors(self, texts: Sequence[str], mapper: Mapper = map) -> ndarray:
        """At length 1, or with no columns if it has no pipeline."""
        if self._pipeline is None:
            return np.zeros((len(texts), 0), np.float32)
        work = partial(_doc_vectors, self._loaded_pipeline())
        found = list(chain.from_iterable(mapper(work, in_runs(texts, VECTOR_RUN))))
        if not (width := max(map(len, found))):
            raise ClassicError("The pipeline in `vectors` gives no doc.vector.")
        rows = np.zeros((len(texts), width), np.float32)
        for row, vector in zip(rows, found, strict=True):
            row[: len(vector)] = vector
        return rows / np.linalg.norm(rows, axis=1, keepdims=True).clip(min=1e-9)

    def _cosines(self, query: str) -> ndarray:
        vector = self._vectors([query])[0]
        parts = (segment.state["vectors"] @ vector for segment in self._segments)
        return np.concatenate([np.zeros(0), *parts]) * self.searcher.is_live


def _doc_vectors(nlp: Any, texts: Sequence[str]) -> list[ndarray]:
    vectors = (doc.vector for doc in nlp.pipe(texts))
    return [vector.get() if hasattr(vector, "get") else vector for vector in vectors]


def _fused(
    search: Search, hits: list[Hit], found: list[int], cosines: ndarray, depth: int, weight: float
) -> list[Hit]:
    """Both kinds of score are scaled to reach 1, and the cosines to start at the depth-th's."""
    near = [p for p in top_indices(cosines, depth).tolist() if cosines[p] > 0]
    if not near:
        return hits
    low = cosines[near[-1]] if len(near) == depth else 0
    parts = weight * (cosines[found + near] - low).clip(min=0) / max(cosines[near[0]] - low, 1e-9)
    factor, known = (1 - weight) / hits[0].score if hits else 0, set(found)
    both = [*hits, *(Hit(search, (passage, 0, 0, 0)) for passage in near)]
    mixed = (
        hit.mixed(factor, VECTORS, part)
        for i, hit, passage, part in zip(count(), both, found + near, parts.tolist())
        if i < len(hits) or passage not in known
    )
    return sorted(mixed, key=lambda hit: -hit.score)


def _summed(weights: Weights, added: Weights) -> Weights:
    return weights | {term: weights.get(term, 0) + weight for term, weight in added.items()}


def _text(text: Any) -> str:
    if isinstance(text := getattr(text, "text", text), str):
        return text
    raise ClassicError(f"A text must be a string or a Doc, and not {repr(text)[:40]}.")


def _ids(ids: Iterable[Any], n: int) -> list[Id]:
    given = [int(id) if isinstance(id, Integral) else id for id in ids]
    for id in given:
        if not (isinstance(id, str) or (isinstance(id, int) and 0 <= id < 2**62)):
            raise ClassicError(f"An id must be a string or a whole number from 0, and not {id!r}.")
    if len(given) != n:
        raise ClassicError(f"There are {n:,} texts and {len(given):,} ids.")
    if len(set(given)) < n:
        seen: set[Id] = set()
        twice = next(id for id in given if id in seen or seen.add(id))  # type: ignore[func-returns-value]
        raise ClassicError(f"Two texts have the id {twice!r}.")
    return given
