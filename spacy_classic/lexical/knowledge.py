"""Word knowledge: each word's clusters, its vector, and how often it has a capital.

Words keep their case and have 0 for each digit. One that is not known as it is written is looked
up as the commonest word that differs from it only in case.
"""

from collections.abc import Sequence
from functools import cache, cached_property
from itertools import chain
from pathlib import Path
from typing import Annotated, NotRequired, TypedDict, cast

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError
from ..features import spelling
from ..io import storage
from ..io.display import counted, summary
from ..io.schema import Array, Rule
from ..io.storage import MODELS, State
from ._knowledge import WordTable

KIND = "word_knowledge"
BUNDLED = "bundled"
STEPS = 2.5  # a vector is stored in steps of its typical coordinate divided by this
CASINGS = (
    "not known",
    "small",
    "mostly small",
    "often small",
    "often capital",
    "mostly capital",
    "capital",
)

_CLUSTERS = [f"cluster{level}" for level in range(1, 5)]
_USUAL = [f"usual_{name}" for name in _CLUSTERS]
ATTRIBUTES = ("cluster", *_CLUSTERS, "usual_cluster", *_USUAL, "casing", "vector")


def lookup_form(word: str) -> str:
    """Return a word as it is kept: with plain punctuation, its case, and 0 for each digit."""
    return spelling.zeroed(spelling.plain(word))


class KnowledgeState(TypedDict):
    """The words, commonest first, with their clusters, quantised vectors and CASINGS."""

    lang: str
    words: Annotated[list[str], Rule(lambda state: state["words"], "is empty")]
    clusters: Annotated[ndarray, Array(np.uint16, len(_CLUSTERS), "words")]
    vectors: Annotated[ndarray, Array(np.int8, "words", None)]
    casing: Annotated[ndarray, Array(np.uint8, "words", below=len(CASINGS))]
    compress: NotRequired[bool]


class WordKnowledge(Model):
    """What plain text has shown of each of `words`, for users and for feature templates."""

    state: KnowledgeState

    def __init__(self, state: KnowledgeState) -> None:
        super().__init__(state)
        self.words = state["words"]
        self._clusters, self._levels = state["clusters"], state["vectors"]
        self.dimensions: int = self._levels.shape[1]

    def __repr__(self) -> str:
        sizes = counted(len(self.words), "word"), counted(self.dimensions, "dimension")
        return summary("WordKnowledge", f"lang={self.state['lang']!r}", *sizes)

    def __contains__(self, word: str) -> bool:
        return self.rows([word])[0] >= 0

    def clusters(self, word: str) -> tuple[int, ...] | None:
        """Return the word's cluster at each of four levels, coarsest first, or None."""
        (row,) = self.rows([word])
        return tuple(self._clusters[:, row].tolist()) if row >= 0 else None

    def vectors(self, words: Sequence[str]) -> ndarray:
        """Return float32[words, dimensions], of unit length, with zeros for an unknown word."""
        rows = self.rows(words)
        return _unit(self._levels[rows] * (rows >= 0)[:, None])

    def neighbours(self, word: str, n: int = 10) -> list[tuple[str, float]]:
        """Return the words whose vectors are closest, with their cosines."""
        (row,) = self.rows([word])
        cosines = self._units @ self._units[row]
        best = [i for i in np.argsort(-cosines, kind="stable")[: n + 1] if i != row and row >= 0]
        return [(self.words[i], float(cosines[i])) for i in best[:n]]

    def rows(self, words: Sequence[str]) -> ndarray:
        """Return each word's place in `words`, or -1."""
        return self._table.rows(words)

    @property
    def families(self) -> dict[str, list[str]]:
        """The attributes that each family's name stands for in a template."""
        vectors = [f"vector{i + 1}" for i in range(self.dimensions)]
        return {
            "cluster": _CLUSTERS,
            "usual_cluster": _USUAL,
            "casing": ["casing"],
            "vector": vectors,
        }

    def values(self, words: list[str], names: Sequence[str]) -> ndarray:
        """Return uint32[words, names]: 1 for an unknown word, and otherwise more."""
        return self._table.values(words, list(map(self._columns.__getitem__, names)))

    def spell(self, name: str, value: int) -> str:
        """Describe one of the `values` of an attribute, for an explanation."""
        if value == 1:
            return "(unknown)"
        if name == "casing":
            return CASINGS[value - 2]
        if name.startswith("vector"):
            return ("low", "middling", "high")[value - 2]
        members = np.flatnonzero(self._clusters[int(name[-1]) - 1] == value - 2)[:3]
        return "{" + " ".join(self.words[i] for i in members) + "}"

    def for_attributes(self, names: Sequence[str]) -> State | None:
        """Return as much of the state as a model with these attributes reads."""
        if any(name.startswith("vector") for name in names):
            return {**self.state}
        if set(names) & set(ATTRIBUTES):
            return {**self.state, "vectors": self._levels[:, :0]}
        return None

    def to_disk(self, path: str | Path) -> None:
        """Write the file that `load_knowledge` opens."""
        storage.save(KIND, self.state, Path(path))

    @cached_property
    def _table(self) -> WordTable:
        arrays = map(np.ascontiguousarray, (self._clusters, self.state["casing"], self._levels))
        return WordTable(self.words, self.state["lang"], *arrays)

    @cached_property
    def _columns(self) -> dict[str, int]:
        return {name: i for i, name in enumerate(chain(*self.families.values()))}

    @cached_property
    def _units(self) -> ndarray:
        return _unit(self._levels)


def families(knowledge: WordKnowledge | None) -> dict[str, list[str]]:
    """Return what the ATTRIBUTES stand for in a template: nothing, without knowledge."""
    return knowledge.families if knowledge else {name: [] for name in ATTRIBUTES}


def load_knowledge(source: str | Path = "en") -> WordKnowledge:
    """Open the bundled knowledge of a language, or a file from `spacy-classic words`."""
    if isinstance(source, str) and source.isalpha() and (bundled := _bundled(source)):
        return bundled
    with storage.reading(source):
        return WordKnowledge(storage.load(KIND, Path(source)))


def find_knowledge(setting: str | None, lang: str) -> WordKnowledge | None:
    """Open what a model's `knowledge` setting names: a file, none, or whatever is bundled."""
    if setting == BUNDLED:
        return _bundled(lang)
    return load_knowledge(Path(setting)) if setting else None


def restore_knowledge(saved: State | str | None, lang: str) -> WordKnowledge | None:
    """Return the knowledge in a model's state. Only a bundled model refers to the bundled one."""
    if isinstance(saved, dict):
        return WordKnowledge(cast(KnowledgeState, saved))
    if saved is not None and not _bundled(lang):
        raise ClassicError(f"it needs bundled word knowledge for {lang!r}, and there is none")
    return _bundled(lang) if saved else None


@cache
def _bundled(lang: str) -> WordKnowledge | None:
    file = MODELS / lang / KIND / storage.MODEL_FILE
    return load_knowledge(file) if file.exists() else None


def _unit(levels: ndarray) -> ndarray:
    vectors = levels.astype(np.float32)
    vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1)[:, None]
    return vectors
