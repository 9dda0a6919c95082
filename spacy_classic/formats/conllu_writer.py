"""Docs as CoNLL-U.

Whitespace tokens become `SpacesAfter` and `newpar`. A sentence that was read from CoNLL-U gets
back the rest of what it came with, provided that its words are still the same.
"""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, count, pairwise, repeat

import numpy as np
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..core.words import multiword_spans
from .conllu import ConlluRow, Sentence
from .conllu_docs import kept_sentences

_COLUMNS = ("LEMMA", "POS", "TAG", "MORPH", "DEP")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_ID = "# sent_id = "
_ABOUT_OTHER_WORDS = ("SpaceAfter=", "SpacesAfter=", "Entity=", "Bridge=", "SplitAnte=")

Draft = list[str]  # a line break and a sentence's text, cut where its id is to go


def to_conllu(*docs: Doc) -> str:
    """Return these Docs as CoNLL-U, with their sentences numbered from 1."""
    return numbered(drafts(to_sentences(docs)), count(1))


def drafts(sentences: Iterable[Sentence]) -> list[Draft]:
    """Return each sentence's text, cut where `numbered` is to put its id."""
    return [f"\n{sentence}".split(f"\n{_ID}\n", 1) for sentence in sentences]


def numbered(drafts: Iterable[Draft], numbers: Iterator[int]) -> str:
    """Join drafts. Each takes the next number, which is its id unless it came with one."""
    return "".join(f"\n{_ID}{next(numbers)}\n".join(draft)[1:] for draft in drafts)


def to_sentences(
    docs: Sequence[Doc], *, opens: str | None = None, starts: np.ndarray | None = None
) -> list[Sentence]:
    """Return the sentences of these Docs, with their new ids left empty.

    opens: the name of the document, if these Docs are its first.
    starts: which words start a sentence, if the Docs and the rules are not to decide.
    """
    batch = Batch(docs, [*_COLUMNS, "HEAD", "IDX"])
    starts = batch.starts if starts is None else starts
    multiwords = _multiwords(batch)
    columns = [_forms(batch, multiwords), *map(batch.column, _COLUMNS)]
    ids = {id for column in columns for id in column.tolist()}
    spelled = {id: _field(batch.strings[id]) for id in ids}
    for id in set(batch.column("MORPH").tolist()):  # spaCy sorts capitals first; UD does not
        spelled[id] = "|".join(sorted(spelled[id].split("|"), key=str.lower))
    rows = _rows(batch, starts, [list(map(spelled.__getitem__, c.tolist())) for c in columns])
    offsets = batch.column("IDX").tolist()
    kept = [kept_sentences(doc) for doc in docs]

    result: list[Sentence] = []
    for start, end in pairwise([*np.flatnonzero(starts).tolist(), len(rows)]):
        words = rows[start:end]
        sentence = _restore(words, kept[batch.doc_of_word[start]].get(offsets[start]))
        if sentence is None:
            words = _with_multiwords(words, start, multiwords) if multiwords else words
            sentence = Sentence(["# newpar"] if batch.paragraph_starts[start] else [], words)
            if opens is not None and not result:
                sentence.comments.insert(0, f"# newdoc id = {_field(opens)}")
        if not sentence.has_comment("sent_id"):
            sentence.comments.append(_ID)
        if not sentence.has_comment("text"):
            sentence.comments.append(f"# text = {_text(sentence)}")
        result.append(sentence)
    return result


def _multiwords(batch: Batch) -> dict[int, Span]:
    """The multiword tokens, by the number of their first word."""
    return {
        int(batch.words.searchsorted(first + span.start)): span
        for doc, first in zip(batch.docs, batch.doc_offsets, strict=False)
        for span in multiword_spans(doc)
    }


def _forms(batch: Batch, multiwords: dict[int, Span]) -> np.ndarray:
    """A word is written as the text has it, invisible characters too, unless it is fused."""
    forms, spellings = batch.column("ORTH"), batch.spellings[batch.words]
    for first, span in multiwords.items():
        spellings[first : first + len(span)] = forms[first : first + len(span)]
    return spellings


def _with_multiwords(
    words: list[ConlluRow], first: int, multiwords: dict[int, Span]
) -> list[ConlluRow]:
    """Put each multiword token's row before its words. It takes what they say of spaces."""
    rows, words = [], list(words)
    for i in range(len(words)):
        if (span := multiwords.get(first + i)) and (end := i + len(span)) <= len(words):
            misc = "_" if span.text[-1].isspace() else words[end - 1].misc
            rows.append(ConlluRow(f"{i + 1}-{end}", _field(span.text), misc=misc))
            words[i:end] = (word._replace(misc="_") for word in words[i:end])
        rows.append(words[i])
    return rows


def _rows(batch: Batch, starts: np.ndarray, fields: list[list[str]]) -> list[ConlluRow]:
    """A word without a relation, or whose head is in another sentence, gets no head."""
    *columns, relations = fields
    sentence, places = np.cumsum(starts) - 1, np.arange(len(batch.words))
    ids, heads = places + 1 - np.flatnonzero(starts)[sentence], places + batch.head_offsets()
    has_head = (batch.column("DEP") != 0) & (sentence[heads] == sentence)
    is_root = has_head & (heads == places)
    for i in np.flatnonzero(is_root).tolist():
        relations[i] = "root"
    names = np.array([*map(str, range(ids.max(initial=0) + 1)), "_"], object)
    head_ids = names[np.where(has_head, ids[heads] * ~is_root, -1)]
    table = (names[ids], *columns, head_ids, relations, repeat("_"), map(_misc, _gaps(batch)))
    return list(map(ConlluRow._make, zip(*table, strict=False)))


def _field(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())) or "_"


def _gaps(batch: Batch) -> list[str]:
    """The whitespace after each word. A Doc or a paragraph counts as ending in a space."""
    spaces = [" " if space else "" for space in batch.tokens["SPACY"].tolist()]
    gaps = [spaces[i] for i in batch.words.tolist()]
    whitespace = np.flatnonzero(batch.is_space)
    for i, word in zip(whitespace.tolist(), batch.words.searchsorted(whitespace) - 1, strict=True):
        if word >= 0:
            gaps[word] += batch.strings[int(batch.spellings[i])] + spaces[i]
    for start in np.flatnonzero(batch.paragraph_starts).tolist():
        gaps[start - 1] = " "
    return gaps


def _misc(gap: str) -> str:
    if gap == " ":
        return "_"
    if not gap:
        return "SpaceAfter=No"
    return "SpacesAfter=" + "".join(_ESCAPES.get(char, rf"\u{ord(char):04X}") for char in gap)


def _restore(words: list[ConlluRow], kept: Sentence | None) -> Sentence | None:
    if kept is None:
        return None
    if [_field(row.form) for row in kept.words] != [row.form for row in words]:
        return _retokenized(words, kept)
    rows = list(kept.rows)
    for i, old in enumerate(rows):
        if old.is_word:
            new = words[int(old.id) - 1]
            deprel = old.deprel if new.deprel == "_" else new.deprel
            rows[i] = new._replace(form=old.form, deprel=deprel, deps=old.deps, misc=old.misc)
    return replace(kept, rows=rows)


def _retokenized(words: list[ConlluRow], kept: Sentence) -> Sentence | None:
    """Keep the comments of a sentence with the same letters, and MISC where a word is the same.

    Multiword tokens, empty nodes, DEPS and mentions count the old words, so they are left out.
    """

    def extents(rows: list[ConlluRow]) -> tuple[str, list[tuple[int, int]]]:
        forms = ["".join(_field(row.form).split()) for row in rows]
        return "".join(forms), list(pairwise(accumulate(map(len, forms), initial=0)))

    (letters, places), (old_letters, old_places) = extents(words), extents(kept.words)
    if letters != old_letters:
        return None
    old, rows = dict(zip(old_places, kept.words, strict=True)), []
    for word, place in zip(words, places, strict=True):
        fields = old[place].misc.split("|") if place in old else []
        fields = [field for field in fields if not field.startswith(_ABOUT_OTHER_WORDS)]
        misc = "|".join(field for field in (*fields, word.misc) if field != "_")
        rows.append(word._replace(misc=misc or "_"))
    comments = [line for line in kept.comments if not re.match(r"#\s*text\s*=", line)]
    return replace(kept, comments=comments, rows=rows)


def _text(sentence: Sentence) -> str:
    rows = sentence.tokens
    return "".join(
        f"{r.form} " if r.misc == "_" or r.space_after else r.form for r in rows
    ).rstrip()
