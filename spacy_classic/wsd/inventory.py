"""A sense inventory as arrays.

An entry is a lemma with a part of speech, and has senses, the commonest first. Each sense stands
for a concept, which synonyms share. A concept has a bag of the terms that describe it, a category,
and links to other concepts. A term stands for all the words with its stem.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..core.model import Model
from ..errors import ClassicError
from ..features import spelling
from ..features.stemming import has_stemmer, stem
from ..io import checks
from ..io.storage import State

PARTS = "nvar*"
NOUN, VERB, ADJ, ADV, ANY = range(len(PARTS))
MAX_SENSES = 1000  # of one entry

UNSPACED = re.compile("[\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff]+")  # Thai, Lao, Japanese, Chinese
_WORD = re.compile(r"(?:[^\W_]|[\u0300-\u036f\u0900-\u0eff])+")


class Concept(NamedTuple):
    text: str
    category: int = 0
    links: Sequence[int] = ()


class Entry(NamedTuple):
    """For each sense its key, its concept's number and how often it has been seen."""

    lemma: str
    part: str
    senses: list[tuple[str, int, int]]
    is_name: bool = True  # whether a proper noun may be this


def entry_form(text: str, lang: str) -> str:
    """How an entry is spelled: in lower case, with "_" between its words."""
    return "_".join(spelling.lower(spelling.plain(text), lang).split())


def stemmer(lang: str) -> Callable[[str], str]:
    if has_stemmer(lang):
        return lambda word: stem(word, lang)
    return lambda word: spelling.lower(spelling.plain(word), lang)


class Inventory(Model):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        _check(state)
        self.lang: str = state["lang"]
        self.lemmas: list[str] = state["lemmas"]
        self.parts, self.counts = state["parts"], state["counts"].astype(np.int32)
        self.offsets = np.append(0, np.cumsum(state["sizes"], dtype=np.int64))
        self.concepts, self.terms = state["concepts"], state["terms"]
        self.bags = from_rows(state["bags"], len(self.terms))
        links = from_rows(state["links"], self.bags.shape[0])
        self.links = (links + links.T).tocsr()
        self.categories = state["categories"][self.concepts]

    @property
    def is_wordnet(self) -> bool:
        return "definitions" not in self.state

    def entries(self, lemma: str) -> range:
        """Those of a lemma, one for each of its parts of speech."""
        first = end = self.firsts.get(lemma, len(self.lemmas))
        while end < len(self.lemmas) and self.lemmas[end] == lemma:
            end += 1
        return range(first, end)

    def entry_of(self, senses: ndarray) -> ndarray:
        return self.offsets.searchsorted(senses, side="right") - 1

    def keys(self, senses: ndarray) -> list[str]:
        """WordNet's start with the lemma."""
        endings = map(self.state["key_endings"].__getitem__, self.state["endings"][senses].tolist())
        if not self.is_wordnet:
            return list(endings)
        lemmas = map(self.lemmas.__getitem__, self.entry_of(senses).tolist())
        return list(map("%".join, zip(lemmas, endings, strict=True)))

    def find_sense(self, key: str, entries: Iterable[int]) -> int:
        """The sense of one of these entries that has a key, or -1."""
        senses = [s for entry in entries for s in range(*self.offsets[entry : entry + 2])]
        return dict(zip(self.keys(np.array(senses, int)), senses, strict=True)).get(key, -1)

    def term_of(self, word: str) -> int:
        """Of a phrase, that of its last word. -1 for a word that describes nothing."""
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


def _check(state: State) -> None:
    strings = dict.fromkeys(("lemmas", "key_endings", "terms", "stop_words"), list[str])
    checks.types(state, lang=str, **strings)
    n_entries, n_concepts = (
        len(state["lemmas"]),
        len(checks.array(state, "categories", np.uint8, None)),
    )
    checks.array(state, "parts", np.uint8, n_entries, below=len(PARTS))
    checks.array(state, "is_name", bool, n_entries)
    n_senses = checks.array(state, "sizes", np.uint16, n_entries, low=1, below=MAX_SENSES + 1).sum()
    checks.array(state, "endings", np.uint32, n_senses, below=len(state["key_endings"]))
    checks.array(state, "concepts", np.uint32, n_senses, below=n_concepts)
    checks.array(state, "counts", np.uint32, n_senses)
    rows = [state["bags"]["sizes"], state["links"]["sizes"]]
    if "definitions" in state:
        checks.types(state, definitions=list[str], examples=list[list[str]])
        rows += [state["definitions"], state["examples"]]
    else:
        checks.types(state, irregular=dict[str, list[tuple[str, str]]])
        checks.fits(set(state["irregular"]) == set(PARTS[:ANY]), "forms", "parts of speech")
    checks.fits(n_entries and set(map(len, rows)) == {n_concepts}, "senses", "concepts")


def inventory_state(
    entries: Iterable[Entry],
    concepts: Sequence[Concept],
    lang: str,
    stop_words: Iterable[str],
    more_words: Iterable[str] = (),
) -> State:
    """A bag keeps neither the order nor the forms of its words. `more_words` become terms too."""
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
    order = sorted(spellings, key=lambda own: (-spellings[own].total(), own))
    numbers = {own: i for i, own in enumerate(order)}
    keys, owners, counts = zip(*(sense for entry in entries for sense in entry.senses), strict=True)
    endings = {key: i for i, (key, _) in enumerate(Counter(keys).most_common())}
    return {
        "lang": lang,
        "lemmas": [entry.lemma for entry in entries],
        "parts": np.array([PARTS.index(entry.part) for entry in entries], np.uint8),
        "is_name": np.array([entry.is_name for entry in entries]),
        "sizes": np.array([len(entry.senses) for entry in entries], np.uint16),
        "key_endings": list(endings),
        "endings": np.array([endings[key] for key in keys], np.uint32),
        "concepts": np.array(owners, np.uint32),
        "counts": np.array(counts, np.uint32),
        "categories": np.array([concept.category for concept in concepts], np.uint8),
        "terms": [spellings[own].most_common(1)[0][0] for own in order],
        "stop_words": sorted(stopped),
        "bags": to_rows([numbers[own] for own in bag] for bag in bags),
        "links": to_rows([j for j in own.links if j < i] for i, own in enumerate(concepts)),
    }


def to_rows(rows: Iterable[Iterable[int]]) -> State:
    """Sets of numbers, as the gaps between them, which compress well."""
    sets = [sorted(set(row)) for row in rows]
    gaps = [b - a for row in sets for a, b in zip([0, *row], row, strict=False)]
    return {"sizes": np.array(list(map(len, sets)), np.uint32), "gaps": np.array(gaps, np.uint32)}


def from_rows(state: State, width: int) -> sparse.csr_array:
    """A matrix of ones."""
    starts = np.append(0, np.cumsum(checks.array(state, "sizes", np.uint32, None), dtype=np.int64))
    checks.array(state, "gaps", np.uint32, starts[-1])
    totals = np.cumsum(np.append(np.uint32(0), state["gaps"]), dtype=np.uint32)  # they may wrap
    columns = totals[1:] - np.repeat(totals[starts[:-1]], state["sizes"])
    checks.within(columns, "gaps", 0, width)
    parts = (np.ones(len(columns), np.float32), columns.view(np.int32), starts.astype(np.int32))
    rows = sparse.csr_array(parts, (len(starts) - 1, width))
    checks.fits(rows.has_canonical_format, "gaps", "rows")  # or scipy would move their bounds
    return rows
