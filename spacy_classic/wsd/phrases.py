"""Finding the entries of several words, such as "hot dog" and "give up"."""

from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from .inventory import ADJ, NOUN, VERB, Inventory

MAX_PHRASE = 10  # words


class PhraseWords(NamedTuple):
    """For each word: its form and its lemma as entries are spelled, and its part of speech.

    A phrase that starts at it must end before `ends`. `is_tagged` is whether it has a fine tag.
    """

    forms: Sequence[str]
    lemmas: Sequence[str]
    parts: Sequence[int]
    ends: Sequence[int]
    is_tagged: Sequence[bool]


class PhraseFinder:
    """Finds WordNet's entries of several words, by their forms, lemmas and tags."""

    def __init__(self, inventory: Inventory, literal: Collection[int]) -> None:
        """`literal` are the phrases whose words mostly have their own senses, such as "go to"."""
        self._inventory, self._literal = inventory, literal
        self._respelled = {  # with "_" for each hyphen
            lemma.replace("-", "_").lower(): lemma for lemma in inventory.lemmas if "-" in lemma
        }
        self._starts: set[str] = set()
        for phrase in [phrase for phrase in (*inventory.lemmas, *self._respelled) if "_" in phrase]:
            while (phrase := phrase.rpartition("_")[0]) and phrase not in self._starts:
                self._starts.add(phrase)

    def entries(self, form: str) -> range:
        """Return the entries with a form, in which "_" may also stand for a hyphen."""
        inventory = self._inventory
        return inventory.entries(form) or inventory.entries(self._respelled.get(form, ""))

    def find(self, words: PhraseWords) -> Iterator[tuple[int, int, int]]:
        """Yield the first word, last word and entry of each longest phrase, from left to right."""
        forms, lemmas, _, ends, _ = words
        starts, free = self._starts, 0
        for first, (form, lemma) in enumerate(zip(forms[:-1], lemmas, strict=False)):
            if first < free or not (form in starts or lemma in starts):
                continue
            is_plain = form == lemma and (after := forms[first + 1]) == lemmas[first + 1] != "-"
            if is_plain and not ((pair := f"{form}_{after}") in starts or self._is_entry(pair)):
                continue  # as most words do
            growing, best = [form] if form == lemma else [form, lemma], None
            for last in range(first + 1, min(ends[first], first + MAX_PHRASE)):
                if (form := forms[last]) == "-":
                    continue
                tails = (form,) if form == lemmas[last] else (form, lemmas[last])
                longer = [f"{start}_{tail}" for start in growing for tail in tails]
                for entry in (
                    e for phrase in longer if self._is_entry(phrase) for e in self.entries(phrase)
                ):
                    if self._fits(entry, words, first, last):
                        best, free = (first, last, entry), last + 1
                        break
                if not (growing := [phrase for phrase in longer if phrase in starts]):
                    break
            if best:
                yield best

    def _is_entry(self, form: str) -> bool:
        return form in self._inventory.firsts or form in self._respelled

    def _fits(self, entry: int, words: PhraseWords, first: int, last: int) -> bool:
        part = self._inventory.parts[entry]
        if "-" in words.forms[first:last]:
            return part != VERB or words.parts[last] == VERB
        if entry in self._literal:
            return False
        if part == VERB:
            return words.parts[first] == VERB
        if part == ADJ and words.parts[first] == VERB:  # as in "is made up of"
            return False
        if part == NOUN and words.parts[last] != NOUN:
            return False
        # Words without fine tags come from a corpus, whose makers have left the plain ones apart.
        return words.is_tagged[last] or (
            part == NOUN and not self._is_plain(entry, words.lemmas[last])
        )

    def _is_plain(self, entry: int, last: str) -> bool:
        """Whether a phrase names a kind of its last word, as "lung cancer" and not "hot dog"."""
        inventory = self._inventory
        concept, links = inventory.concepts[inventory.offsets[entry]], inventory.links
        near = {concept, *links.indices[links.indptr[concept] : links.indptr[concept + 1]].tolist()}
        heads = inventory.entries(last)
        kinds = inventory.concepts[inventory.offsets[heads.start] : inventory.offsets[heads.stop]]
        return not near.isdisjoint(kinds.tolist())
