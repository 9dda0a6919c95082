"""Feature templates, and the attributes of words that they read.

A template joins atoms, each an attribute at a place: "lower[-1] suffix3[0]". Places are
distances from a word, or whatever else a model defines. A feature is a template with its
atoms' values, and is known by a 32-bit hash of them, its key. No strings are kept.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from hashlib import blake2b
from itertools import repeat
from typing import NamedTuple
from zlib import crc32

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from . import spelling
from .cache import WordCache
from .sentences import Sentences

# Attributes that come from the Doc, not from the spelling. SPACY is "whitespace follows".
TOKEN_ATTRIBUTES = ("TAG", "POS", "LEMMA", "MORPH", "NORM", "DEP", "ENT_TYPE", "ENT_IOB", "SPACY")

# Learned attributes, by name: each gives a class to the folded forms that it knows.
Lexicons = dict[str, dict[str, str]]


class Atom(NamedTuple):
    attribute: str
    place: str


Template = tuple[Atom, ...]


class Compiled(NamedTuple):
    """Templates as kernels take them."""

    atoms: ndarray  # int32[M, 2]: a place and a column of attributes
    terms: ndarray  # int32[F, K]: each template's atoms, then -1
    seeds: ndarray  # uint64[F]


def parse_templates(
    texts: Iterable[str], *, places: str, other_attributes: Sequence[str] = ()
) -> list[Template]:
    """Read templates whose places match a pattern. The empty one, the bias, comes first."""
    templates: list[Template] = [()]
    others = (*TOKEN_ATTRIBUTES, *other_attributes)
    for text in texts:
        atoms = []
        for part in text.split():
            match = re.fullmatch(rf"(\w+)\[({places})\]", part)
            if not match:
                raise ClassicError(
                    f"In the template {text!r}, {part!r} is not an attribute and a place, as in "
                    "'suffix3[-1]' for a tagger or 'lower[s0]' for a parser."
                )
            if match[1] not in others and not spelling.attribute(match[1]):
                raise ClassicError(
                    f"The template {text!r} names the unknown attribute {match[1]!r}. There are: "
                    f"{', '.join((*spelling.ATTRIBUTE_NAMES, *others))}."
                )
            atoms.append(Atom(match[1], match[2]))
        templates.append(tuple(atoms))
    return list(dict.fromkeys(templates))


def attribute_names(templates: Iterable[Template]) -> list[str]:
    return sorted({atom.attribute for template in templates for atom in template})


def compile_templates(
    templates: Sequence[Template], columns: Sequence[str], locate: Callable[[str], int]
) -> Compiled:
    """A template's keys do not depend on `columns`, `locate` or the other templates."""
    atoms = sorted({atom for template in templates for atom in template})
    terms = np.full((len(templates), max(map(len, templates), default=0) + 1), -1, np.int32)
    seeds = np.zeros(len(templates), np.uint64)
    for i, template in enumerate(templates):
        terms[i, : len(template)] = [atoms.index(atom) for atom in template]
        text = " ".join(f"{attribute}[{place}]" for attribute, place in template)
        seeds[i] = int.from_bytes(blake2b(text.encode(), digest_size=8).digest(), "little")
    table = [(locate(atom.place), columns.index(atom.attribute)) for atom in atoms]
    return Compiled(np.array(table, np.int32).reshape(-1, 2), terms, seeds)


class Attributes:
    """Gives words their hashed attributes, as uint32 with a column for each of `names`."""

    def __init__(self, names: Sequence[str], lang: str, lexicons: Lexicons | None = None) -> None:
        self.of_type = [name for name in names if name not in TOKEN_ATTRIBUTES]
        self.of_token = [name for name in names if name in TOKEN_ATTRIBUTES]
        self.names = self.of_type + self.of_token
        self._lang = lang
        self._functions = [
            spelling.attribute(name) or _look_up((lexicons or {})[name]) for name in self.of_type
        ]
        self._cache = WordCache(lambda words: (self.describe(words),))

    def describe(self, words: list[str]) -> ndarray:
        """The columns that depend on the spelling alone."""
        plain = list(map(spelling.plain, words))
        folded = [spelling.fold(word, self._lang) for word in plain]
        values = np.empty((len(words), len(self._functions)), np.uint32)
        for column, function in zip(values.T, self._functions, strict=True):
            column[:] = list(map(crc32, map(str.encode, function(plain, folded)), repeat(1)))
        return values

    def complete(self, described: ndarray, sentences: Sentences) -> ndarray:
        """Add the columns that come from the Doc."""
        columns = [sentences.columns[name].astype(np.uint32) + 1 for name in self.of_token]
        return np.column_stack([described, *columns]) if columns else described

    def values(self, sentences: Sentences) -> ndarray:
        rows, (table,) = self._cache.lookup(sentences.words, sentences.strings)
        return self.complete(table.take(rows, axis=0), sentences)


def _look_up(lexicon: dict[str, str]) -> spelling.Attribute:
    return lambda words, folded: map(lexicon.get, folded, repeat(""))
