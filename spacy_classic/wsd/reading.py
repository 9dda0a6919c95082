"""From Docs to the arrays that the models read and learn from."""

import re
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ..core.batch import Batch
from ..core.training import TrainingData, join_texts
from ..errors import ClassicError
from ..features.texts import Texts
from .counting import SenseExamples
from .glossary_terms import GlossaryTerms, glossary_form
from .inventory import Inventory
from .targets import Targets, lemma_ids
from .view import GROUP

ATTRIBUTES = ("LEMMA", "POS", "TAG", "DEP", "HEAD", "SPACY")
MAX_UNKNOWN = 0.1  # the share of WordNet keys that the inventory may lack

_KEY = re.compile(r".+%[1-5]:.*")


class GoldSenses(NamedTuple):
    """Texts, with the first word, the last word and the key of each labelled span."""

    texts: Texts
    spans: list[tuple[int, int, str]]

    @property
    def has_wordnet_keys(self) -> bool:
        """Whether the labels are WordNet's sense keys. A few others among them are an error."""
        odd = [key for *_, key in self.spans if not _KEY.fullmatch(key)]
        if 0 < len(odd) <= len(self.spans) / 2:
            raise ClassicError(f"The labels are WordNet's sense keys, but {odd[0]!r} is not one.")
        return not odd

    def words(self) -> list[str]:
        """Return the distinct lemmas of the texts."""
        return self.texts.sentences.spell(np.unique(lemma_ids(self.texts.sentences)))

    def form(self, first: int, last: int, lang: str) -> str:
        """Return some words as a glossary spells them, the last as its lemma unless it is cased."""
        sentences, place = self.texts.sentences, slice(first, last + 1)
        *words, end = sentences.spell(sentences.words[place])
        if end[1:] == end[1:].lower():
            end = sentences.strings[int(sentences.columns["LEMMA"][last])] or end
        gaps = (" " if is_spaced else "" for is_spaced in sentences.columns["SPACY"][place])
        return glossary_form("".join(map(str.__add__, words, gaps)) + end, lang)

    def labels(self, lang: str) -> dict[str, list[str]]:
        """Return each lemma's keys, commonest first."""
        counts = defaultdict[str, Counter[str]](Counter)
        for first, last, key in self.spans:
            counts[self.form(first, last, lang)][key] += 1
        return {lemma: [key for key, _ in keys.most_common()] for lemma, keys in counts.items()}

    def labelled(self, inventory: Inventory, name: str) -> SenseExamples:
        """Return the spans as senses of an inventory, less a few keys of another WordNet."""
        rows, known, unknown = [], dict[tuple[str, str], int](), []
        terms = () if inventory.is_wordnet else GlossaryTerms(inventory).find(self.texts.sentences)
        found = {(first, last): inventory.lemmas[entry] for first, last, entry in terms}
        for first, last, key in self.spans:
            if inventory.is_wordnet:
                lemma = key.partition("%")[0]
            else:
                lemma = self.form(first, last, inventory.lang)
                lemma = lemma if inventory.entries(lemma) else found.get((first, last), lemma)
            if (key, lemma) not in known:
                known[key, lemma] = inventory.find_sense(key, inventory.entries(lemma))
            if known[key, lemma] < 0:
                unknown.append(f"{lemma!r} has no sense {key!r}")
            else:
                rows.append((first, last, known[key, lemma]))
        if len(unknown) > (MAX_UNKNOWN * len(self.spans) if inventory.is_wordnet else 0):
            source = "WordNet" if inventory.is_wordnet else "the glossary"
            raise ClassicError(f"Cannot train {name}: in {source}, {unknown[0]}.")
        firsts, lasts, senses = np.array(rows).T
        return SenseExamples(self.texts, Targets(firsts, lasts, inventory.entry_of(senses)), senses)


def read_texts(batch: Batch) -> Texts:
    """Return a batch's texts with the ATTRIBUTES, where HEAD counts in words."""
    texts = batch.texts()
    columns = {name: texts.sentences.columns[name] for name in ATTRIBUTES}
    sentences = texts.sentences.with_columns(**columns | {"HEAD": batch.head_offsets()})
    return Texts(sentences, texts.offsets)


def read_gold(data: TrainingData) -> GoldSenses:
    """Return the gold spans, on words with the pipeline's tags or else with the gold's."""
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
            labelled = sorted(
                (s.start + start, s.end + start, s.label_) for s in doc.spans.get(GROUP, ())
            )
            edges = batch.words.searchsorted(np.array([row[:2] for row in labelled], int)) + at
            spans += [
                (i, j - 1, key)
                for (i, j), (*_, key) in zip(edges.tolist(), labelled, strict=True)
                if i < j and key
            ]
        at += len(batch.words)
    return GoldSenses(join_texts(parts), spans)
