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
from spacy.tokens import Doc

from ..core.batch import Batch
from .conllu import ConlluRow, Sentence
from .conllu_docs import kept_sentences

_COLUMNS = ("ORTH", "LEMMA", "POS", "TAG", "MORPH", "DEP")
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
    ids = {id for name in _COLUMNS for id in batch.column(name).tolist()}
    spelled = {id: _field(batch.strings[id]) for id in ids}
    for id in set(batch.column("MORPH").tolist()):  # spaCy sorts capitals first; UD does not
        spelled[id] = "|".join(sorted(spelled[id].split("|"), key=str.lower))
    rows, offsets = _rows(batch, starts, spelled), batch.column("IDX").tolist()
    kept = [kept_sentences(doc) for doc in docs]

    result: list[Sentence] = []
    for start, end in pairwise([*np.flatnonzero(starts).tolist(), len(rows)]):
        words = rows[start:end]
        sentence = _restore(words, kept[batch.doc_of_word[start]].get(offsets[start]))
        if sentence is None:
            sentence = Sentence(["# newpar"] if batch.paragraph_starts[start] else [], words)
            if opens is not None and not result:
                sentence.comments.insert(0, f"# newdoc id = {_field(opens)}")
        if not sentence.has_comment("sent_id"):
            sentence.comments.append(_ID)
        if not sentence.has_comment("text"):
            sentence.comments.append(f"# text = {_text(sentence)}")
        result.append(sentence)
    return result


def _rows(batch: Batch, starts: np.ndarray, spelled: dict[int, str]) -> list[ConlluRow]:
    """A word without a relation, or whose head is in another sentence, gets no head."""
    *columns, relations = (list(map(spelled.get, batch.column(k).tolist())) for k in _COLUMNS)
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
            gaps[word] += batch.strings[int(batch.tokens["ORTH"][i])] + spaces[i]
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
    parts, covered = [], 0
    for row in sentence.rows:
        if "-" in row.id:
            covered = row.range[-1]
        elif not row.is_word or int(row.id) <= covered:
            continue
        parts.append(f"{row.form} " if row.misc == "_" or row.space_after else row.form)
    return "".join(parts).rstrip()
