"""Feature templates, and the attributes of words that they read.

A template joins atoms, each an attribute at a place: "lower[-1] suffix3[0]". Places are
distances from a word, or whatever else a model defines. A feature is a template with its
atoms' values, and is known by a 32-bit hash of them, its key.

An attribute whose name is in capitals belongs to the token, and comes in a column of the sentences.
Any other depends on the spelling alone. A family, such as "vector", stands for all its members.
"""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from hashlib import blake2b
from itertools import product
from typing import NamedTuple, Protocol

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from . import spelling
from ._features import Templates
from ._spelling import Describer, text_hash
from .cache import WordCache
from .sentences import Sentences

# Attributes that come from the Doc, not from the spelling. SPACY is "whitespace follows".
TOKEN_ATTRIBUTES = ("TAG", "POS", "LEMMA", "MORPH", "NORM", "DEP", "ENT_TYPE", "ENT_IOB", "SPACY")
_CODES = {"SPACY": ("no", "yes"), "ENT_IOB": ("", "I", "O", "B")}  # not ids of strings

# Learned attributes, by name: each gives a class to the folded forms that it knows.
Lexicons = dict[str, dict[str, str]]


class Knowledge(Protocol):
    """Attributes that number the words, from 1, by what was learned from plain text."""

    @property
    def families(self) -> dict[str, list[str]]:
        """The attributes that each family's name stands for."""

    def values(self, words: list[str], names: Sequence[str]) -> ndarray:
        """Return these attributes of these words, as uint32[words, names]."""

    def spell(self, name: str, value: int) -> str:
        """Describe one value of an attribute."""


class Atom(NamedTuple):
    """An attribute of the word at a place, as in "suffix3[-1]"."""

    attribute: str
    place: str


Template = tuple[Atom, ...]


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
            if match[1] not in others and not spelling.is_attribute(match[1]):
                raise ClassicError(
                    f"The template {text!r} names the unknown attribute {match[1]!r}. There are: "
                    f"{', '.join((*spelling.ATTRIBUTE_NAMES, *others))}."
                )
            atoms.append(Atom(match[1], match[2]))
        templates.append(tuple(atoms))
    return list(dict.fromkeys(templates))


def template_text(template: Template) -> str:
    """Write a template as `parse_templates` reads it."""
    return " ".join(f"{attribute}[{place}]" for attribute, place in template)


def expand(templates: Iterable[Template], families: Mapping[str, Sequence[str]]) -> list[Template]:
    """Put each member in its family's place. A template that reads an empty family is dropped."""
    result = []
    for template in templates:
        names = attribute_names([template])
        for members in product(*(families.get(name, [name]) for name in names)):
            chosen = dict(zip(names, members, strict=True))
            result.append(tuple(Atom(chosen[name], place) for name, place in template))
    return list(dict.fromkeys(result))


def from_token(name: str) -> bool:
    """Say whether an attribute belongs to the token, and not to its spelling."""
    return name[0].isupper()


def attribute_names(templates: Iterable[Template]) -> list[str]:
    """Return the attributes that the templates read, sorted."""
    return sorted({atom.attribute for template in templates for atom in template})


def compile_templates(
    templates: Sequence[Template], columns: Sequence[str], locate: Callable[[str], int]
) -> Templates:
    """Return the templates as arrays, in which `locate` has turned each place into a number.

    A template's keys do not depend on `columns`, `locate` or the other templates.
    """
    atoms = sorted({atom for template in templates for atom in template})
    terms = np.full((len(templates), max(map(len, templates), default=0) + 1), -1, np.int32)
    seeds = np.zeros(len(templates), np.uint64)
    for i, template in enumerate(templates):
        terms[i, : len(template)] = [atoms.index(atom) for atom in template]
        digest = blake2b(template_text(template).encode(), digest_size=8).digest()
        seeds[i] = int.from_bytes(digest, "little")
    table = [(locate(atom.place), columns.index(atom.attribute)) for atom in atoms]
    return Templates(np.array(table, np.int32).reshape(-1, 2), terms, seeds)


class Attributes:
    """Gives words their hashed attributes, as uint32 with a column for each of `names`."""

    def __init__(
        self,
        names: Sequence[str],
        lang: str,
        lexicons: Lexicons | None = None,
        knowledge: Knowledge | None = None,
    ) -> None:
        known = (
            {name for family in knowledge.families.values() for name in family} if knowledge else ()
        )
        self.of_token = list(filter(from_token, names))
        self._known = [name for name in names if name in known]
        spelled = [name for name in names if name not in (*self.of_token, *known)]
        self.names = spelled + self._known + self.of_token
        self._knowledge, self._n_spelled = knowledge, len(spelled)
        sources = [n if spelling.is_attribute(n) else (lexicons or {})[n] for n in spelled]
        self._describer = Describer(sources, lang)
        self._cache = WordCache(lambda words: (self.describe(words),))

    def describe(self, words: list[str]) -> ndarray:
        """Return the words' columns that depend on the spelling alone."""
        values = self._describer.hashes(words, self._n_spelled + len(self._known))
        if self._knowledge and self._known:
            values[:, self._n_spelled :] = self._knowledge.values(words, self._known)
        return values

    def spellings(self, sentences: Sentences) -> list[dict[int, str]]:
        """Return for each column the text of each value that it has in these sentences."""
        words = sentences.spell(np.unique(sentences.words))
        texts = (set(self._describer.texts(words, i)) for i in range(self._n_spelled))
        tables = [dict(zip(hashes(column), column, strict=True)) for column in texts]
        known = self.describe(words)[:, len(tables) :].T
        for name, column in zip(self._known, known, strict=True):
            assert self._knowledge
            tables.append({v: self._knowledge.spell(name, v) for v in set(column.tolist())})
        for name in self.of_token:
            ids = np.unique(sentences.columns[name])
            labels = [_CODES[name][i] for i in ids] if name in _CODES else sentences.spell(ids)
            tables.append(dict(zip((ids.astype(np.uint32) + 1).tolist(), labels, strict=True)))
        return tables

    def complete(self, described: ndarray, sentences: Sentences) -> ndarray:
        """Add the columns that come from the Doc."""
        if not self.of_token:
            return described
        first = described.shape[1]
        values = np.empty((len(described), first + len(self.of_token)), np.uint32)
        values[:, :first] = described
        for i, name in enumerate(self.of_token, first):
            values[:, i] = sentences.columns[name] + 1
        return values

    def values(self, sentences: Sentences) -> ndarray:
        """Return all the columns for each word of the sentences."""
        rows, (table,) = self._cache.lookup(sentences.words, sentences.strings)
        return self.complete(table.take(rows, axis=0), sentences)


def hashes(texts: Iterable[str]) -> Iterable[int]:
    """Return the 32-bit hash of each text, by which a model knows an attribute's value."""
    return map(text_hash, texts)
