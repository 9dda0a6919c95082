"""From Docs to the arrays that the models read and learn from."""

from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ..core.batch import Batch
from ..core.texts import Texts
from ..core.training import TrainingData, join_texts
from ..errors import ClassicError
from .counting import Labelled
from .inventory import Inventory, entry_form
from .sources import glossary_form
from .targets import Targets, lemma_ids
from .view import GROUP

ATTRIBUTES = ("LEMMA", "POS", "TAG", "DEP", "HEAD")
MOST_UNKNOWN = 0.1  # the share of WordNet keys that the inventory may lack


class Gold(NamedTuple):
    """The first and last word of each labelled span, and its key."""

    texts: Texts
    spans: list[tuple[int, int, str]]

    @property
    def has_wordnet_keys(self) -> bool:
        return all("%" in key for *_, key in self.spans)

    def words(self) -> list[str]:
        return self.texts.sentences.spell(np.unique(lemma_ids(self.texts.sentences)))

    def forms(self, first: int, last: int, lang: str) -> list[str]:
        """How a glossary may spell some words: as they are, or with the lemma of either end."""
        sentences, place = self.texts.sentences, slice(first, last + 1)
        words, ids = sentences.spell(sentences.words[place]), sentences.columns["LEMMA"][place]
        lemmas = [lemma or word for lemma, word in zip(sentences.spell(ids), words, strict=True)]
        choices = ([*words[:-1], lemmas[-1]], words, [lemmas[0], *words[1:]])
        texts = [" ".join(own).replace(" - ", "-") for own in choices]
        return [*(entry_form(text, lang) for text in texts), glossary_form(texts[1], lang)]

    def labels(self, lang: str) -> dict[str, list[str]]:
        """Each lemma's keys, commonest first."""
        counts = defaultdict[str, Counter[str]](Counter)
        for first, last, key in self.spans:
            counts[self.forms(first, last, lang)[0]][key] += 1
        return {lemma: [key for key, _ in own.most_common()] for lemma, own in counts.items()}

    def labelled(self, inventory: Inventory, name: str) -> Labelled:
        """A few keys of another version of WordNet are left out."""
        rows, known, unknown = [], dict[tuple, int](), []
        for first, last, key in self.spans:
            lemmas = (
                [key.partition("%")[0]]
                if inventory.is_wordnet
                else self.forms(first, last, inventory.lang)
            )
            if (own := (key, *lemmas)) not in known:
                entries = (entry for lemma in lemmas for entry in inventory.entries(lemma))
                known[own] = inventory.find_sense(key, entries)
            if known[own] < 0:
                unknown.append(f"{lemmas[0]!r} has no sense {key!r}")
            else:
                rows.append((first, last, known[own]))
        if len(unknown) > MOST_UNKNOWN * len(self.spans) * inventory.is_wordnet:
            source = "WordNet" if inventory.is_wordnet else "the glossary"
            raise ClassicError(f"Cannot train {name}: in {source}, {unknown[0]}.")
        firsts, lasts, senses = np.array(rows).T
        return Labelled(self.texts, Targets(firsts, lasts, inventory.entry_of(senses)), senses)


def read_texts(batch: Batch) -> Texts:
    texts = batch.texts()
    columns = {name: texts.sentences.columns[name] for name in ATTRIBUTES}
    sentences = texts.sentences.with_columns(**columns | {"HEAD": batch.head_offsets()})
    return Texts(sentences, texts.offsets)


def read_gold(data: TrainingData) -> Gold:
    """The gold words with what the pipeline sets on them, or else with the gold's own tags."""
    if not any(example.reference.spans.get(GROUP) for example in data.examples()):
        raise data.lacks("senses")
    parts, spans, at = [], [], 0
    docs = (example.reference for example in data.examples())
    is_tagged = data.supplies("POS") or data.supplies("LEMMA")
    for batch in (
        data.input_batches(ATTRIBUTES, before=data.name)
        if is_tagged
        else data.gold_batches(ATTRIBUTES)
    ):
        parts.append(read_texts(batch))
        for start, doc in zip(batch.doc_offsets[:-1], docs, strict=False):
            own = sorted(
                (s.start + start, s.end + start, s.label_) for s in doc.spans.get(GROUP, ())
            )
            edges = batch.words.searchsorted(np.array([row[:2] for row in own], int)) + at
            spans += [
                (i, j - 1, key)
                for (i, j), (*_, key) in zip(edges.tolist(), own, strict=True)
                if i < j and key
            ]
        at += len(batch.words)
    return Gold(join_texts(parts), spans)
