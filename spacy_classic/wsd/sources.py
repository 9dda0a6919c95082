"""Inventories from WordNet, from a user's glossary, and from labelled words alone."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from pathlib import Path

from ..errors import ClassicError, line_error
from ..io.tables import Row, read_table, to_number
from ..lexical import WordNet
from .glossary_terms import glossary_form
from .inventory import MAX_SENSES, Concept, InventoryEntry, InventoryState, inventory_state

MAX_TERM = 1000  # characters. Each start of a term is kept
PERSON = 18  # WordNet's category


def from_wordnet(wordnet: WordNet, stop_words: Iterable[str]) -> InventoryState:
    """Return the inventory of WordNet, whose synsets are the concepts."""
    numbers = {synset: i for i, synset in enumerate(wordnet.all_synsets())}
    links: list[set[int]] = [set() for _ in numbers]
    for synset, i in numbers.items():
        for j in map(numbers.__getitem__, synset.related()):
            links[max(i, j)].add(min(i, j))
    concepts = [
        Concept(f"{' '.join(synset.words)} {synset.gloss}", synset.category, sorted(links[i]))
        for synset, i in numbers.items()
    ]

    def entry(lemma: str, part: str) -> InventoryEntry:
        synsets = wordnet.synsets(lemma, part)
        keys = [synset.key(lemma) for synset in synsets]
        senses = [
            (key.partition("%")[2], numbers[synset], wordnet.counts.get(key, 0))
            for key, synset in zip(keys, synsets, strict=True)
        ]
        # "Paris" is the city, but "Mary" is not the one in WordNet, nor "Apple" a fruit.
        is_name = lemma not in synsets[0].words and synsets[0].category != PERSON
        return InventoryEntry(lemma, part, senses, is_name)

    entries = [entry(lemma, part) for part in "nvar" for lemma in wordnet.lemmas(part)]
    if not entries:
        raise ClassicError(f"The WordNet at {wordnet.path} has no words.")
    irregular = {
        part: [(form, " ".join(bases)) for form, bases in wordnet.irregular_forms(part).items()]
        for part in "nvar"
    }
    return inventory_state(entries, concepts, "en", stop_words) | {"irregular": irregular}


def from_glossary(
    path: Path, lang: str, encoding: str, stop_words: Iterable[str], more_words: Iterable[str] = ()
) -> InventoryState:
    """Return the inventory of a table with the columns term, sense and definition."""
    senses: dict[str, list[tuple[str, int, int]]] = defaultdict(list)
    lines: dict[tuple[str, str], int] = {}
    definitions, examples = list[str](), list[list[str]]()
    for row in read_table(path, ["term", "sense", "definition"], encoding):
        term, key, definition = (row.text(name).strip() for name in ("term", "sense", "definition"))
        try:
            if len(term) > MAX_TERM:
                raise ValueError(f"a term may have up to {MAX_TERM:,} characters")
            lemma = glossary_form(term, lang)
            if not (term and key and definition):
                name = "term" if not term else "sense" if not key else "definition"
                raise ValueError(f"the {name} is empty")
            if (first := lines.setdefault((lemma, key.casefold()), row.line)) != row.line:
                raise ValueError(f"{term!r} already has the sense {key!r}, on line {first}")
            count = _count(row.text("count").strip() or "0")
            if not 0 <= count < 2**32:
                raise ValueError(f"the count {count} is out of range")
            if len(senses[lemma]) == MAX_SENSES:
                raise ValueError(f"{term!r} has over {MAX_SENSES:,} senses")
        except ValueError as error:
            raise line_error(path, row.line, f"{error}.") from None
        senses[lemma].append((key, len(definitions), count))
        definitions.append(definition)
        examples.append(_examples(row))
    if not senses:
        raise ClassicError(f"The glossary {path} has no rows.")
    keys = {i: key for listed in senses.values() for key, i, _ in listed}
    concepts = [
        Concept(" ".join([keys[i], text, *examples[i]])) for i, text in enumerate(definitions)
    ]
    entries = (InventoryEntry(lemma, "*", listed) for lemma, listed in senses.items())
    state = inventory_state(entries, concepts, lang, stop_words, more_words)
    return state | {"definitions": definitions, "examples": examples}


def from_labels(
    labels: Mapping[str, Iterable[str]], lang: str, stop_words: Iterable[str], words: Iterable[str]
) -> InventoryState:
    """Return an inventory without definitions, from the keys of each lemma's senses."""
    entries, n = [], 0
    for lemma, keys in labels.items():
        entries.append(InventoryEntry(lemma, "*", [(key, n + i, 0) for i, key in enumerate(keys)]))
        n += len(entries[-1].senses)
    state = inventory_state(entries, [Concept("")] * n, lang, stop_words, words)
    return state | {"definitions": [""] * n, "examples": [[]] * n}


def _count(text: str) -> int:
    if re.fullmatch(r"[1-9]\d{0,2}([.,]\d{3})+", text):  # a count has no fraction to mark
        return int(re.sub("[.,]", "", text))
    if not (number := to_number(text)).is_integer():
        raise ValueError(f"the count {text} is not a whole number")
    return int(number)


def _examples(row: Row) -> list[str]:
    cell = row.get("examples") or row.get("example") or []
    items = cell if isinstance(cell, list) else str(cell).replace("|", "\n").splitlines()
    return [text for item in items if (text := str(item).strip())]
