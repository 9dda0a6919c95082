"""CoNLL-U sentences as Docs.

A Doc's tokens are the syntactic words. What a Doc has no place for (comments, multiword tokens,
empty nodes, DEPS and MISC) is kept in the attrs of the span group "conllu", for the writer.
"""

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from spacy.tokens import Doc, SpanGroup
from spacy.vocab import Vocab

from ..core.batch import set_starts
from .conllu import ConlluRow, Sentence

GROUP = "conllu"
MAX_SENTENCES = 50


def paragraphs(
    sentences: Iterable[Sentence], limit: int = MAX_SENTENCES
) -> Iterator[list[Sentence]]:
    """Yield groups of up to `limit` sentences, with a new one at each `newpar` or `newdoc`."""
    group: list[Sentence] = []
    for sentence in sentences:
        if group and (len(group) >= limit or sentence.has_comment("new(?:par|doc)")):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def documents(sentences: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    """Yield groups of sentences, with a new one only at each `newdoc`."""
    group: list[Sentence] = []
    for sentence in sentences:
        if group and sentence.has_comment("newdoc"):
            yield group
            group = []
        group.append(sentence)
    if group:
        yield group


def to_doc(vocab: Vocab, sentences: list[Sentence]) -> Doc:
    """Return one Doc of these sentences, with all their annotation."""
    words: list[ConlluRow] = []
    spaces: list[bool] = []
    heads: list[int] = []
    starts = []
    for sentence in sentences:
        first, rows = len(words), sentence.words
        starts.append(first)
        words += rows
        spaces += _spaces(sentence)
        heads += [
            i if word.head == "_" or int(word.head) == 0 else first + int(word.head) - 1
            for i, word in enumerate(rows, first)
        ]
    doc = Doc(
        vocab,
        words=[word.form for word in words],
        spaces=spaces,
        lemmas=[
            word.lemma if word.form == "_" != word.upos else _value(word.lemma) for word in words
        ],
        pos=[_value(word.upos) for word in words],
        tags=[_value(word.xpos) for word in words],
        morphs=[word.feats for word in words] if any(word.feats != "_" for word in words) else None,
        heads=heads,
        deps=[_relation(word) for word in words],
    )
    # Set last, since spaCy derives boundaries from the heads, which may be only partly known.
    is_start = np.full(len(doc), -1)
    is_start[starts] = 1
    set_starts(doc, is_start)
    records = [_record(s, doc[start].idx) for s, start in zip(sentences, starts, strict=True)]
    attrs: dict[str, Any] = {"sentences": records}
    if sentences and sentences[0].entity_fields:
        attrs["entity_fields"] = sentences[0].entity_fields
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs)
    return doc


def kept_sentences(doc: Doc) -> dict[int, Sentence]:
    """Return what `to_doc` kept of each sentence, by the offset of its first character."""
    attrs = doc.spans[GROUP].attrs if GROUP in doc.spans else {}
    return {
        record["start"]: Sentence(
            list(record["comments"]),
            [ConlluRow(*row.split("\t")) for row in record["rows"]],
            entity_fields=attrs.get("entity_fields", ""),
        )
        for record in attrs.get("sentences", [])
    }


def _record(sentence: Sentence, start: int) -> dict[str, Any]:
    def rest(word: ConlluRow) -> ConlluRow:
        deprel = word.deprel if word.head == "_" else "_"  # a Doc has no relation without a head
        return ConlluRow(word.id, word.form, deprel=deprel, deps=word.deps, misc=word.misc)

    rows = (rest(row) if row.is_word else row for row in sentence.rows)
    return {"start": start, "comments": sentence.comments, "rows": list(map("\t".join, rows))}


def _spaces(sentence: Sentence) -> list[bool]:
    """The words of a multiword token touch if they spell it ("do", "n't"), and otherwise not."""
    words = sentence.words
    spaces = [word.space_after for word in words]
    for row in sentence.rows:
        if ids := row.range:
            apart = "".join(words[i - 1].form for i in ids) != row.form
            spaces[ids[0] - 1 : ids[-1]] = [apart] * (len(ids) - 1) + [row.space_after]
    return spaces


def _relation(word: ConlluRow) -> str:
    if word.head == "_":
        return ""
    return "ROOT" if int(word.head) == 0 else word.deprel


def _value(text: str) -> str:
    return "" if text == "_" else text
