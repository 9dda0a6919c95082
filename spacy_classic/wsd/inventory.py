"""A sense inventory as arrays.

An entry is a lemma with a part of speech, and has senses, the commonest first. Each sense stands
for a concept, which synonyms share. A concept has a bag of the terms that describe it, a category,
and links to other concepts. A term stands for all the words with its stem.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import Annotated, NamedTuple, NotRequired, TypedDict

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..core.model import Model
from ..errors import ClassicError
from ..features import spelling
from ..features.stemming import has_stemmer, stem
from ..features.vocabulary import Vocabulary
from ..io.schema import Array, Rule, check_part

PARTS = "nvar*"
NOUN, VERB, ADJ, ADV, ANY = range(len(PARTS))
MAX_SENSES = 1000  # of one entry

UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")  # Thai, Lao, Japanese, Chinese
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0eff])+")


class Concept(NamedTuple):
    """The text that describes a concept, its category, and the numbers of related concepts."""

    text: str
    category: int = 0
    links: Sequence[int] = ()


class InventoryEntry(NamedTuple):
    """A lemma with a part of speech. Each sense is its key, its concept and its count."""

    lemma: str
    part: str
    senses: list[tuple[str, int, int]]
    is_name: bool = True  # whether a proper noun may be this


class RowsState(TypedDict):
    """Sets of numbers, as their sizes and the gaps between their members, which compress well."""

    sizes: Annotated[ndarray, Array(np.uint32, None)]
    gaps: Annotated[ndarray, Array(np.uint32, lambda state: _total_size(state))]


def _total_size(state: "RowsState | InventoryState") -> int:
    return state["sizes"].sum(dtype=np.int64)


def _defines_each_concept(state: "InventoryState") -> bool:
    return len(state["definitions"]) == len(state["examples"]) == len(state["categories"])


class InventoryState(TypedDict):
    """An inventory has either WordNet's irregular forms or a glossary's definitions."""

    lang: str
    terms: list[str]
    stop_words: list[str]
    # For each entry
    lemmas: Annotated[list[str], Rule(lambda state: state["lemmas"], "is empty")]
    parts: Annotated[ndarray, Array(np.uint8, "lemmas", below=len(PARTS))]
    is_name: Annotated[ndarray, Array(bool, "lemmas")]
    sizes: Annotated[ndarray, Array(np.uint16, "lemmas", low=1, below=MAX_SENSES + 1)]
    # For each concept
    categories: Annotated[ndarray, Array(np.uint8, None)]
    bags: Annotated[RowsState, Rule(lambda s: len(s["bags"]["sizes"]) == len(s["categories"]))]
    links: Annotated[RowsState, Rule(lambda s: len(s["links"]["sizes"]) == len(s["categories"]))]
    examples: NotRequired[list[list[str]]]
    definitions: NotRequired[Annotated[list[str], Rule(_defines_each_concept)]]
    # For each sense
    key_endings: list[str]
    endings: Annotated[ndarray, Array(np.uint32, _total_size, below="key_endings")]
    concepts: Annotated[ndarray, Array(np.uint32, "endings", below="categories")]
    counts: Annotated[ndarray, Array(np.uint32, "endings")]
    # For each part of speech
    irregular: NotRequired[
        Annotated[
            dict[str, list[tuple[str, str]]], Rule(lambda s: {*s["irregular"]} == {*PARTS[:ANY]})
        ]
    ]


def entry_form(text: str, lang: str) -> str:
    """Return a text as an entry is spelled: in lower case, with "_" between its words."""
    return "_".join(spelling.lower(spelling.plain(text), lang).split())


def stemmer(lang: str) -> Callable[[str], str]:
    """Return a function from a word to its stem, or to its lower case if there is no stemmer."""
    if has_stemmer(lang):
        return lambda word: stem(word, lang)
    return lambda word: spelling.lower(spelling.plain(word), lang)


class Inventory(Model):
    """The entries, senses and concepts. Entry e has the senses offsets[e]:offsets[e + 1]."""

    state: InventoryState

    def __init__(self, state: InventoryState) -> None:
        super().__init__(state)
        self.lang, self.lemmas = state["lang"], state["lemmas"]
        self.irregular = state["irregular"] if self.is_wordnet else {}
        self.parts, self.counts = state["parts"], state["counts"].astype(np.int32)
        self.offsets = np.append([0], np.cumsum(state["sizes"], dtype=np.int64))
        self.concepts, self.terms = state["concepts"], state["terms"]
        self.bags = from_rows(state["bags"], len(self.terms))
        links = from_rows(state["links"], self.bags.shape[0])
        self.links = (links + links.T).tocsr()
        self.categories = state["categories"][self.concepts]

    @property
    def is_wordnet(self) -> bool:
        """Whether it comes from WordNet, and not from a glossary or from labels."""
        return "definitions" not in self.state

    def entries(self, lemma: str) -> range:
        """Return the entries of a lemma, one for each of its parts of speech."""
        first = end = self.firsts.get(lemma, len(self.lemmas))
        while end < len(self.lemmas) and self.lemmas[end] == lemma:
            end += 1
        return range(first, end)

    def entry_of(self, senses: ndarray) -> ndarray:
        """Return the entry of each sense."""
        return self.offsets.searchsorted(senses, side="right") - 1

    def keys(self, senses: ndarray) -> list[str]:
        """Return the key of each sense. WordNet's start with the lemma."""
        endings = map(self.state["key_endings"].__getitem__, self.state["endings"][senses].tolist())
        if not self.is_wordnet:
            return list(endings)
        lemmas = map(self.lemmas.__getitem__, self.entry_of(senses).tolist())
        return list(map("%".join, zip(lemmas, endings, strict=True)))

    def find_sense(self, key: str, entries: Iterable[int]) -> int:
        """Return the sense of one of these entries that has a key, or -1."""
        senses = [s for entry in entries for s in range(*self.offsets[entry : entry + 2])]
        return dict(zip(self.keys(np.array(senses, int)), senses, strict=True)).get(key, -1)

    def term_of(self, word: str) -> int:
        """Return the term of a word, or of a phrase's last word, or -1 if it describes nothing."""
        last = word if word.isalpha() else (_WORD.findall(word) or [""])[-1]
        return self._term_numbers.get(self._stem(last), -1)

    @cached_property
    def _stem(self) -> Callable[[str], str]:
        return stemmer(self.lang)

    @cached_property
    def _term_numbers(self) -> dict[str, int]:
        return {self._stem(term): i for i, term in enumerate(self.terms)}

    @cached_property
    def firsts(self) -> dict[str, int]:
        """Each lemma's first entry."""
        return dict(zip(reversed(self.lemmas), range(len(self.lemmas) - 1, -1, -1), strict=True))


def inventory_state(
    entries: Iterable[InventoryEntry],
    concepts: Sequence[Concept],
    lang: str,
    stop_words: Iterable[str],
    more_words: Iterable[str] = (),
) -> InventoryState:
    """Return the state of an inventory, in which `more_words` are terms too.

    A bag keeps neither the order nor the forms of its words.
    """
    entries, stem = sorted(entries), lru_cache(None)(stemmer(lang))
    if long := [entry for entry in entries if len(entry.senses) > MAX_SENSES]:
        raise ClassicError(f"{long[0].lemma!r} has over {MAX_SENSES:,} senses.")
    stopped, spellings = set(stop_words), defaultdict[str, Counter[str]](Counter)

    def stems(text: str) -> set[str]:
        words = [w for w in _WORD.findall(spelling.lower(text, lang)) if w not in stopped]
        for run in UNSPACED.findall(text):  # any short stretch may be a word
            words += [run[i : i + n] for n in range(1, 5) for i in range(len(run))]
        for word in words:
            spellings[stem(word)][word] += 1
        return set(map(stem, words))

    bags = [stems(concept.text) for concept in concepts]
    stems(" ".join(more_words))
    order = sorted(spellings, key=lambda term: (-spellings[term].total(), term))
    numbers = Vocabulary(order)
    keys, owners, counts = zip(*(sense for entry in entries for sense in entry.senses), strict=True)
    endings = Vocabulary(key for key, _ in Counter(keys).most_common())
    return {
        "lang": lang,
        "lemmas": [entry.lemma for entry in entries],
        "parts": np.array([PARTS.index(entry.part) for entry in entries], np.uint8),
        "is_name": np.array([entry.is_name for entry in entries]),
        "sizes": np.array([len(entry.senses) for entry in entries], np.uint16),
        "key_endings": list(endings),
        "endings": endings.add(keys).astype(np.uint32),
        "concepts": np.array(owners, np.uint32),
        "counts": np.array(counts, np.uint32),
        "categories": np.array([concept.category for concept in concepts], np.uint8),
        "terms": [spellings[term].most_common(1)[0][0] for term in order],
        "stop_words": sorted(stopped),
        "bags": to_rows([numbers[term] for term in bag] for bag in bags),
        "links": to_rows([j for j in c.links if j < i] for i, c in enumerate(concepts)),
    }


def to_rows(rows: Iterable[Iterable[int]]) -> RowsState:
    """Return the state of some sets of numbers."""
    sets = [sorted(set(row)) for row in rows]
    gaps = [b - a for row in sets for a, b in zip([0, *row], row, strict=False)]
    return {"sizes": np.array(list(map(len, sets)), np.uint32), "gaps": np.array(gaps, np.uint32)}


def from_rows(state: RowsState, width: int) -> sparse.csr_array:
    """Return the sets as the rows of a matrix of ones. Only here can their members be checked."""
    starts = np.append([0], np.cumsum(state["sizes"], dtype=np.int64))
    totals = np.cumsum(np.append(np.uint32(0), state["gaps"]), dtype=np.uint32)  # they may wrap
    columns = totals[1:] - np.repeat(totals[starts[:-1]], state["sizes"])
    check_part("gaps", columns, ndarray, Array(np.uint32, None, below=width))
    parts = (np.ones(len(columns), np.float32), columns.view(np.int32), starts.astype(np.int32))
    rows = sparse.csr_array(parts, (len(starts) - 1, width))
    if not rows.has_canonical_format:  # or scipy would move their bounds
        raise ValueError("its part 'gaps' is out of order")
    return rows
