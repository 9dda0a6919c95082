"""Docs as CoNLL-U."""

import unicodedata
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from spacy.tokens import Doc

from ..core.batch import Batch
from .conllu import Row, Sentence
from .conllu_docs import kept_sentences

_COLUMNS = ("ORTH", "LEMMA", "POS", "TAG", "MORPH", "DEP")
_ESCAPES = {" ": r"\s", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


class ConlluWriter:
    """Formats Docs one after another, and numbers their sentences throughout.

    Whitespace tokens become `SpacesAfter` and `newpar`. A sentence that was read from CoNLL-U
    gets back the rest of what it came with, provided that its words are still the same.
    """

    def __init__(self) -> None:
        self._n_sentences = 0

    def format(self, docs: Sequence[Doc], *, opens: str | None = None) -> str:
        """`opens` is the name of the document, if these Docs are its first."""
        return "".join(map(str, self.sentences(docs, opens=opens)))

    def sentences(self, docs: Sequence[Doc], *, opens: str | None = None) -> list[Sentence]:
        batch = Batch(docs, [*_COLUMNS, "HEAD", "IDX"])
        ids = {id for name in _COLUMNS for id in batch.column(name).tolist()}
        spelled = {id: _field(batch.strings[id]) for id in ids}
        for id in set(batch.column("MORPH").tolist()):  # spaCy sorts capitals first; UD does not
            spelled[id] = "|".join(sorted(spelled[id].split("|"), key=str.lower))
        columns = [[spelled[id] for id in batch.column(name).tolist()] for name in _COLUMNS]
        heads = (np.arange(len(batch.words)) + batch.head_offsets()).tolist()
        has_head = batch.column("DEP").tolist()
        offsets = batch.column("IDX").tolist()
        gaps = _gaps(batch)
        kept = [kept_sentences(doc) for doc in docs]

        result: list[Sentence] = []
        for start, end in pairwise([*np.flatnonzero(batch.starts).tolist(), len(heads)]):
            words = []
            for i in range(start, end):
                form, lemma, upos, xpos, feats, deprel = (column[i] for column in columns)
                if not has_head[i] or not start <= heads[i] < end:
                    head = "_"
                elif heads[i] == i:
                    head, deprel = "0", "root"
                else:
                    head = str(heads[i] - start + 1)
                number, misc = str(i - start + 1), _misc(gaps[i])
                words.append(Row(number, form, lemma, upos, xpos, feats, head, deprel, "_", misc))
            sentence = _restore(words, kept[batch.doc_of_word[start]].get(offsets[start]))
            if sentence is None:
                sentence = Sentence(["# newpar"] if batch.paragraph_starts[start] else [], words)
                if opens is not None and not result:
                    sentence.comments.insert(0, f"# newdoc id = {_field(opens)}")
            self._n_sentences += 1
            if not sentence.has_comment("sent_id"):
                sentence.comments.append(f"# sent_id = {self._n_sentences}")
            if not sentence.has_comment("text"):
                sentence.comments.append(f"# text = {_text(sentence)}")
            result.append(sentence)
        return result


def _field(text: str) -> str:
    return unicodedata.normalize("NFC", " ".join(text.split())) or "_"


def _gaps(batch: Batch) -> list[str]:
    """The whitespace after each word. A Doc or a paragraph counts as ending in a space."""
    spaces = [" " * space for space in batch.tokens["SPACY"].tolist()]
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


def _restore(words: list[Row], kept: Sentence | None) -> Sentence | None:
    if kept is None or [_field(row.form) for row in kept.words] != [row.form for row in words]:
        return None
    rows = list(kept.rows)
    for i, old in enumerate(rows):
        if old.is_word:
            new = words[int(old.id) - 1]
            deprel = old.deprel if new.deprel == "_" else new.deprel
            rows[i] = new._replace(form=old.form, deprel=deprel, deps=old.deps, misc=old.misc)
    return Sentence(kept.comments, rows)


def _text(sentence: Sentence) -> str:
    parts, covered = [], 0
    for row in sentence.rows:
        if "-" in row.id:
            covered = row.range[-1]
        elif not row.is_word or int(row.id) <= covered:
            continue
        parts.append(row.form + " " * row.space_after)
    return "".join(parts).rstrip()


def to_conllu(doc: Doc) -> str:
    return ConlluWriter().format([doc])
