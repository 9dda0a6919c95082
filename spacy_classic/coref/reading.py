"""From Docs to the arrays that the resolver reads."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.strings import get_string_id
from spacy.tokens import Doc

from ..core.batch import Batch
from ..core.quotations import SPEAKERS, are_quotations, get_quoted
from ..core.span_groups import stored_spans
from ..features.sentences import Sentences
from ..features.texts import Texts
from .losses import MarkedMentions
from .mentions import joined, with_heads
from .store import GROUP, get_mentions
from .words import GROUP_TYPE, OTHER_TYPE, PERSON_TYPE, PLACE_TYPE, Facts

SYNTAX = ("POS", "TAG", "DEP")
ATTRIBUTES = (*SYNTAX, "HEAD", "ENT_IOB", "ENT_TYPE", "SPACY", "IDX", "LENGTH")
# Entities that are numbers, times or adjectives are no mentions for being entities.
_LABELS = {
    0: " CARDINAL DATE LANGUAGE MONEY NORP ORDINAL PERCENT QUANTITY TIME",
    PERSON_TYPE: "PERSON PER",
    GROUP_TYPE: "ORG",
    PLACE_TYPE: "GPE LOC FAC",
}
_TYPES = {get_string_id(x): kind for kind, labels in _LABELS.items() for x in labels.split(" ")}


def read_texts(batch: Batch, is_parsed: bool, speaking: Sequence[Doc] | None = None) -> Texts:
    """Return the Docs as arrays. The speakers may come from `speaking`, with the same tokens."""
    speakers = np.zeros(len(batch.is_space), np.uint64)
    for doc, at in zip(speaking or batch.docs, batch.doc_offsets, strict=False):
        if SPEAKERS in doc.spans and not are_quotations(doc):
            for start, end, name in stored_spans(doc, SPEAKERS)[["start", "end", "label"]].tolist():
                speakers[at + start : at + end] = name
    columns = {
        name: batch.column(name) for name in ("SPACY", "ENT_IOB", *(SYNTAX if is_parsed else ()))
    }
    labels, rows = np.unique(batch.column("ENT_TYPE"), return_inverse=True)
    columns["TYPE"] = np.array([_TYPES.get(x, OTHER_TYPE) for x in labels.tolist()], int)[rows]
    columns["ENT_IOB"] = columns["ENT_IOB"].astype(int) * (columns["TYPE"] > 0)
    columns |= {"SPEAKER": speakers[batch.words], "HEAD": batch.head_offsets()}
    columns["QUOTATION"], columns["SOURCE"], columns["ADDRESSEE"] = _parties(batch)
    return Texts(
        replace(batch.sentences(), columns=columns), batch.words.searchsorted(batch.doc_offsets)
    )


def _parties(batch: Batch) -> np.ndarray:
    """For each quoted word, its quotation and how many words away the two parties are, or 0."""
    parties = np.zeros((3, len(batch.words)), int)
    for doc, at in zip(batch.docs, batch.doc_offsets, strict=False):
        for quotation, *mentions in get_quoted(doc) if are_quotations(doc) else ():
            start, end = batch.words.searchsorted([at + quotation.start, at + quotation.end])
            parties[0, start:end] = 1 + quotation.start
            for row, mention in zip(parties[1:], mentions, strict=True):
                if mention is not None:
                    row[start:end] = batch.words.searchsorted(at + mention.end - 1) - np.arange(
                        start, end
                    )
    return parties


def embedded(texts: Texts, facts: Facts, singletons: np.ndarray) -> Sentences:
    """Return the words with the columns to embed. `singletons` is each text's convention."""
    columns = {name: ids for name, ids in texts.sentences.columns.items() if name in ("POS", "TAG")}
    more = {"ROLE": facts.role, "QUOTED": facts.stretch % 2, "SINGLETONS": singletons[facts.text]}
    return replace(
        texts.sentences, columns=columns | {k: v.astype(np.uint64) for k, v in more.items()}
    )


def marked(batch: Batch, facts: Facts, chosen: Sequence[bool]) -> MarkedMentions:
    """Return the mentions in the chosen Docs' span groups, with a number for each cluster."""
    rows, numbers = [], dict[tuple[int, str], int]()
    for d, (doc, at) in enumerate(zip(batch.docs, batch.doc_offsets, strict=False)):
        for start, end, label in get_mentions(doc) if chosen[d] else ():
            rows.append((at + start, at + end, numbers.setdefault((d, label), len(numbers))))
    table = np.array(rows, np.int64).reshape(-1, 3)
    firsts, ends = batch.words.searchsorted(table[:, :2].T)
    found = with_heads(facts, firsts[firsts < ends], ends[firsts < ends] - 1)
    clusters = table[firsts < ends, 2][np.unique(found.codes(), return_index=True)[1]]
    is_partial = [
        is_chosen and bool(doc.spans[GROUP].attrs.get("partial"))
        for doc, is_chosen in zip(batch.docs, chosen, strict=True)
    ]
    return MarkedMentions(joined(found), clusters, np.array(is_partial))
