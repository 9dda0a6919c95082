"""A word's vector as the sum of a learned row for each of its attributes, such as its suffix.

The rows are those of the values in the training data. All other values share one row
for each attribute, which learns from the values that dropout hides. Where that data cannot be seen
beforehand, values are hashed to rows. Word knowledge adds its clusters as attributes, and its
vectors through a learned projection.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray
from thinc.api import Model
from thinc.types import Ragged

from .. import lexical
from ..errors import ClassicError
from ..features import spelling
from ..features._features import Index
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..features.templates import Attributes
from ..io import storage
from ..io.schema import Rule, check_state
from .arrays import Backprop, floats, glorot, set_params
from .lookup import add_rows, table_gradient
from .packed import PackedModel, is_light, packed
from .ragged import make_ragged
from .words import Input, as_words

ATTRIBUTES = (
    *("lower", "shape", "prefix1", "prefix3", "suffix1", "suffix2", "suffix3", "suffix4"),
    *("cluster", "usual_cluster3", "casing", "vector"),
)
MAX_VALUES = 50_000  # of one attribute
KIND = "embedding"


class IndexState(TypedDict):
    """For each attribute, the sorted values that have rows. If `hashed`, those are remainders."""

    lang: str
    hashed: bool
    values: Annotated[
        dict[str, ndarray],
        Rule(lambda state: all(len(known) for known in state["values"].values()), "has no rows"),
    ]
    knowledge: Any


def Embed(
    nO: int,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = lexical.BUNDLED,
    *,
    columns: bool = False,
    rows: int = 0,
) -> Model[Input, Ragged]:
    """Return a layer from Docs to their sentences, with nO numbers for each word.

    With `columns`, it also embeds those that the training sentences have, such as TAG. With `rows`
    it needs no vocabulary: words are hashed to so many, and other attributes to fewer.
    """
    if unknown := [
        a for a in attributes if not (spelling.is_attribute(a) or a in lexical.ATTRIBUTES)
    ]:
        known = ", ".join((*spelling.ATTRIBUTE_NAMES, *lexical.ATTRIBUTES))
        raise ClassicError(f"There is no attribute {unknown[0]!r} to embed. There are: {known}.")
    attrs = {
        "attributes": list(attributes),
        "knowledge": knowledge,
        "columns": columns,
        "rows": rows,
        "index": b"",
        "dropout_rate": 0.0,
    }
    params = dict.fromkeys("EP")
    return PackedModel("embed", _forward, init=_init, dims={"nO": nO}, params=params, attrs=attrs)


def _init(model: Model, X: Input | None = None, Y: object = None) -> None:
    if not X:
        raise ClassicError("An Embed layer must be initialized with some Docs.")
    words = as_words(X)
    corpus = words.corpus or words.sentences
    rows = model.attrs["rows"] or (MAX_VALUES if words.is_partial else 0)
    lang, wanted = words.parts[0].vocab.lang, model.attrs["attributes"]
    knowledge = lexical.find_knowledge(model.attrs["knowledge"], lang)
    members: dict[str, list[str]] = lexical.families(knowledge) | {"vector": []}
    names = [member for name in wanted for member in members.get(name, [name])]
    if not names:
        raise ClassicError("None of the attributes to embed can be had without word knowledge.")
    if model.attrs["columns"]:
        names += corpus.columns
    attributes = Attributes(list(dict.fromkeys(names)), lang, knowledge=knowledge)
    values = {}
    for name, column in zip(attributes.names, attributes.values(corpus).T, strict=True):
        if rows:
            n_rows = rows if name in ("word", "lower") else rows // 16 + 1
            values[name] = np.arange(n_rows, dtype=np.uint32)
        else:
            seen, counts = np.unique(column, return_counts=True)
            values[name] = np.sort(seen[np.argsort(-counts, kind="stable")[:MAX_VALUES]])
    state: IndexState = {
        "lang": lang,
        "hashed": bool(rows),
        "values": values,
        "knowledge": knowledge and knowledge.for_attributes(wanted),
    }
    model.attrs["index"] = storage.dumps(KIND, state)
    index, width = _index(model.attrs["index"]), model.get_dim("nO")
    table = np.random.normal(0, 0.05, (index.n_rows, width))  # noqa: NPY002
    set_params(model, E=table, P=glorot(index.dimensions, width))


def _forward(model: Model, X: Input, is_train: bool) -> tuple[Ragged, Backprop]:
    ops, index, sentences = model.ops, _index(model.attrs["index"]), as_words(X).sentences
    ids, vectors = index.look_up(sentences)
    if is_train:
        hidden = np.random.random(ids.shape) < model.attrs["dropout_rate"]  # noqa: NPY002
        ids = np.where(hidden, index.others, ids)
    rows, table = ops.asarray(np.ascontiguousarray(ids.T)), model.get_param("E")
    vectors, P = ops.asarray(vectors), model.get_param("P")
    is_ours = is_light(vectors, P, is_train)
    Y = packed(model, "P").multiply(floats(vectors)) if is_ours else vectors @ P
    add_rows(ops, Y, table, rows)

    def backprop(dY: Ragged) -> list:
        model.inc_grad("E", table_gradient(ops, len(table), rows, dY.dataXd))
        model.inc_grad("P", vectors.T @ dY.dataXd)
        return []

    return make_ragged(ops, Y, sentences.offsets), backprop


class _RowIndex:
    """Finds the rows of words. Each attribute has its row for `others`, and then its values'."""

    def __init__(self, state: IndexState) -> None:
        check_state(state, IndexState)
        self.knowledge = lexical.restore_knowledge(state["knowledge"], state["lang"])
        self._attributes = Attributes(
            list(state["values"]), state["lang"], knowledge=self.knowledge
        )
        self._values = [state["values"][name] for name in self._attributes.names]
        self._hashed = state["hashed"]
        *others, self.n_rows = np.cumsum([0, *(len(values) + 1 for values in self._values)])
        self.others = np.array(others, np.int32)
        # An attribute's number is the high half of its ids, and no value is that of its other row.
        self._sizes = np.array(list(map(len, self._values)), np.uint32)
        self._marks, self._index = np.arange(len(others), dtype=np.uint64) << np.uint64(33), Index()
        for mark, known in zip(self._marks, () if self._hashed else self._values, strict=False):
            self._index.extend(np.append(np.uint64(1 << 32), known.astype(np.uint64)) | mark)
        # At least one, since not every device multiplies empty matrices.
        self.dimensions = max(1, self.knowledge.dimensions if self.knowledge else 0)
        self._cache = WordCache(self._describe)

    def look_up(self, sentences: Sentences) -> tuple[ndarray, ndarray]:
        """Return int32[words, attributes], and the words' vectors. A missing column is unset."""
        if missing := set(self._attributes.of_token) - sentences.columns.keys():
            unset = np.zeros_like(sentences.words)
            sentences = sentences.with_columns(**dict.fromkeys(missing, unset))
        rows, (ids, vectors) = self._cache.lookup(sentences.words, sentences.strings)
        of_token = self._attributes.complete(np.empty((len(rows), 0), np.uint32), sentences)
        return np.hstack([ids[rows], self._rows(of_token, ids.shape[1])]), vectors[rows]

    def _rows(self, values: ndarray, first: int) -> ndarray:
        """Return the rows of some attributes' values, from the attribute `first` on."""
        place = slice(first, first + values.shape[1])
        if self._hashed:
            return (self.others[place] + values % self._sizes[place] + 1).astype(np.int32)
        found = self._index.find((values | self._marks[place]).ravel()).reshape(values.shape)
        return np.where(found < 0, self.others[place], found)

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        ids = self._rows(self._attributes.describe(words), 0)
        if self.knowledge and self.knowledge.dimensions:
            return ids, self.knowledge.vectors(words)
        return ids, np.zeros((len(words), 1), np.float32)


@lru_cache(8)
def _index(data: bytes) -> _RowIndex:
    """thinc saves and copies a layer's attrs, so they hold the index as its file."""
    return _RowIndex(storage.loads(KIND, data))


def _embeddings(network: Model) -> list[Model]:
    return [node for node in network.walk() if node.name == "embed"]


def check_embeddings(network: Model) -> None:
    """Raise a ValueError unless each Embed of a network has the rows that its index names."""
    for layer in _embeddings(network):
        if len(layer.get_param("E")) != _index(layer.attrs["index"]).n_rows:
            raise ValueError("its embeddings do not fit its words")


def knowledge_of(network: Model) -> lexical.WordKnowledge | None:
    """Return the word knowledge of a network's first Embed."""
    return _index(_embeddings(network)[0].attrs["index"]).knowledge


def share_knowledge(network: Model, shared: bool) -> None:
    """Make a network's embeddings refer to the bundled word knowledge, or hold a copy of it."""
    for layer in _embeddings(network):
        state = storage.loads(KIND, layer.attrs["index"])
        knowledge = lexical.restore_knowledge(state["knowledge"], state["lang"])
        if knowledge and shared != (state["knowledge"] == lexical.BUNDLED):
            state["knowledge"] = lexical.BUNDLED if shared else knowledge.state
            layer.attrs["index"] = storage.dumps(KIND, state)
