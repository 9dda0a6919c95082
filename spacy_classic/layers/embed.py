"""A word's vector as the sum of a learned row for each of its attributes, such as its suffix.

The rows are those of the values in the training data. All other values share one row
for each attribute, which learns from the values that dropout hides. Word knowledge adds its
clusters as attributes, and its vectors through a learned projection.
"""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from numpy import ndarray
from thinc.api import Model

from .. import lexical
from ..errors import ClassicError
from ..features import spelling
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..features.templates import Attributes
from ..io import checks, storage
from ..io.storage import State
from .lookup import add_rows, table_gradient
from .rows import Array, Backprop, Rows, Words, glorot, set_params

ATTRIBUTES = (
    *("lower", "shape", "prefix1", "prefix3", "suffix1", "suffix2", "suffix3", "suffix4"),
    *("cluster", "usual_cluster3", "casing", "vector"),
)
MAX_VALUES = 50_000  # of one attribute
KIND = "embedding"


def Embed(
    width: int,
    attributes: Sequence[str],
    knowledge: str | None,
    *,
    columns: bool = False,
    rows: int = 0,
) -> Model[Words, Rows]:
    """With `columns`, it also embeds those that the training sentences have, such as TAG.

    With `rows` it needs no vocabulary: words are hashed to so many, and other attributes to fewer.
    """
    if unknown := [a for a in attributes if not (spelling.attribute(a) or a in lexical.ATTRIBUTES)]:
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
    return Model(
        "embed", forward, init=init, dims={"nO": width}, params=dict.fromkeys("EP"), attrs=attrs
    )


def init(model: Model, X: Words | None = None, Y: object = None) -> None:
    """X has all the training sentences."""
    assert X is not None
    lang, wanted = X.parts[0].vocab.lang, model.attrs["attributes"]
    knowledge = lexical.find_knowledge(model.attrs["knowledge"], lang)
    members: dict[str, list[str]] = lexical.families(knowledge) | {"vector": []}
    names = [member for name in wanted for member in members.get(name, [name])]
    if not names:
        raise ClassicError("None of the attributes to embed can be had without word knowledge.")
    names += list(X.sentences.columns) * model.attrs["columns"]
    attributes = Attributes(list(dict.fromkeys(names)), lang, knowledge=knowledge)
    values = {}
    for name, column in zip(attributes.names, attributes.values(X.sentences).T, strict=True):
        seen, counts = np.unique(column, return_counts=True)
        values[name] = np.sort(seen[np.argsort(-counts, kind="stable")[:MAX_VALUES]])
        if rows := model.attrs["rows"]:
            values[name] = np.arange(
                rows if name in ("word", "lower") else rows // 16 + 1, dtype=np.uint32
            )
    state = {
        "lang": lang,
        "hashed": bool(model.attrs["rows"]),
        "values": values,
        "knowledge": knowledge and knowledge.for_attributes(wanted),
    }
    model.attrs["index"] = storage.dumps(KIND, state)
    index, width = _index(model.attrs["index"]), model.get_dim("nO")
    table = np.random.normal(0, 0.05, (index.n_rows, width))  # noqa: NPY002
    set_params(model, E=table, P=glorot(index.dimensions, width))


def forward(model: Model, words: Words, is_train: bool) -> tuple[Rows, Backprop]:
    ops, index = model.ops, _index(model.attrs["index"])
    ids, vectors = index.look_up(words.sentences)
    if is_train:
        hidden = np.random.random(ids.shape) < model.attrs["dropout_rate"]  # noqa: NPY002
        ids = np.where(hidden, index.others, ids)
    rows, table = ops.asarray(np.ascontiguousarray(ids.T)), model.get_param("E")
    vectors = ops.asarray(vectors)
    out = vectors @ model.get_param("P")
    add_rows(ops, out, table, rows)

    def backprop(d_out: Array) -> None:
        model.inc_grad("E", table_gradient(ops, len(table), rows, d_out))
        model.inc_grad("P", vectors.T @ d_out)

    return Rows(out, words.sentences.offsets), backprop


class _Index:
    """Finds the rows of words. Each attribute has its row for `others`, and then its values'."""

    def __init__(self, state: State) -> None:
        self.knowledge = lexical.restore_knowledge(state["knowledge"], state["lang"])
        self._attributes = Attributes(
            list(state["values"]), state["lang"], knowledge=self.knowledge
        )
        self._values = [state["values"][name] for name in self._attributes.names]
        self._hashed = state["hashed"]
        *others, self.n_rows = np.cumsum([0, *(len(values) + 1 for values in self._values)])
        self.others = np.array(others, np.int32)
        # At least one, since not every device multiplies empty matrices.
        self.dimensions = max(1, self.knowledge.dimensions if self.knowledge else 0)
        self._cache = WordCache(self._describe)

    def look_up(self, sentences: Sentences) -> tuple[ndarray, ndarray]:
        """Return int32[words, attributes], and the words' vectors. A missing column is unset."""
        missing = set(self._attributes.of_token) - sentences.columns.keys()
        sentences = sentences.with_columns(**dict.fromkeys(missing, np.zeros_like(sentences.words)))
        rows, (ids, vectors) = self._cache.lookup(sentences.words, sentences.strings)
        of_token = self._attributes.complete(np.empty((len(rows), 0), np.uint32), sentences)
        return np.hstack([ids[rows], self._rows(of_token, ids.shape[1])]), vectors[rows]

    def _rows(self, values: ndarray, first: int) -> ndarray:
        """Those of some attributes' values, from the attribute `first` on."""
        ids = np.tile(self.others[first : first + values.shape[1]], (len(values), 1))
        for own, known, found in zip(ids.T, self._values[first:], values.T, strict=False):
            found = found % len(known) if self._hashed else found
            places = found if self._hashed else known.searchsorted(found) % len(known)
            own += np.where(known[places] == found, places + 1, 0)
        return ids

    def _describe(self, words: list[str]) -> tuple[ndarray, ndarray]:
        ids = self._rows(self._attributes.describe(words), 0)
        if self.knowledge and self.knowledge.dimensions:
            return ids, self.knowledge.vectors(words)
        return ids, np.zeros((len(words), 1), np.float32)


@lru_cache(8)
def _index(data: bytes) -> _Index:
    """thinc saves and copies a layer's attrs, so they hold the index as its file."""
    return _Index(storage.loads(KIND, data))


def check_embeddings(network: Model) -> None:
    for layer in (node for node in network.walk() if node.name == "embed"):
        n_rows = _index(layer.attrs["index"]).n_rows
        checks.fits(len(layer.get_param("E")) == n_rows, "embeddings", "words")


def knowledge_of(network: Model) -> lexical.WordKnowledge | None:
    layer = next(node for node in network.walk() if node.name == "embed")
    return _index(layer.attrs["index"]).knowledge


def share_knowledge(network: Model, shared: bool) -> None:
    """Make a network's embeddings refer to the bundled word knowledge, or hold a copy of it."""
    for layer in (node for node in network.walk() if node.name == "embed"):
        state = storage.loads(KIND, layer.attrs["index"])
        knowledge = lexical.restore_knowledge(state["knowledge"], state["lang"])
        if knowledge and shared != (state["knowledge"] == lexical.BUNDLED):
            state["knowledge"] = lexical.BUNDLED if shared else knowledge.state
            layer.attrs["index"] = storage.dumps(KIND, state)
