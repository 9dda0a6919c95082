"""CoNLL-2012: documents between "#begin document" and "#end document", with mentions last in a row.

The word is the fourth of five or more columns, as in OntoNotes and LitBank, and otherwise the one
before the mentions. With twelve or more, the tenth is the speaker. Nothing else is read.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, groupby
from pathlib import Path
from typing import NamedTuple

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.batch import Batch
from ..core.quotations import SPEAKERS, are_quotations, set_speakers
from ..core.words import form
from ..coref import GROUP, Mention, get_mentions, set_mentions
from ..errors import ClassicError, line_error
from ..io.files import source_name, whole_lines
from .mention_brackets import Brackets, first_owners, to_brackets

MAX_LINE = 100_000
BEGIN = re.compile(r"#\s*begin document")

_END = re.compile(r"#\s*end document")
_ESCAPED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "/.": ".", "/?": "?"}
_UNFILLED = ("", "-", "_")
_MENTIONS = re.compile(r"[-_]|(?=.*[()])[\d()|]+")


class Conll2012Row(NamedTuple):
    """The number and the cells of one word's line."""

    line: int
    fields: list[str]

    @property
    def word(self) -> str:
        """The word, without the treebank's escapes."""
        word = self.fields[3 if len(self.fields) > 4 else -2]
        return _ESCAPED.get(word, word) or "_"

    @property
    def speaker(self) -> str:
        """Who says the word, or "" if that is not given."""
        return self.fields[9] if len(self.fields) > 11 and self.fields[9] not in _UNFILLED else ""


def read_conll2012(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    """Yield a Doc for each document. One without a blank line has no sentence boundaries."""
    name, title = source_name(path), ""
    rows: list[Conll2012Row] = []
    starts = {0}
    lines = chain(whole_lines(path, encoding, limit=MAX_LINE), ["#end document"])
    for number, line in enumerate(lines, 1):
        if BEGIN.match(line) or _END.match(line):
            if rows:
                yield _doc(vocab, _without_padding(rows), starts - {len(rows)}, title, name)
            rows, starts, title = [], {0}, BEGIN.sub("", line).strip()
        elif not line.strip():
            starts.add(len(rows))
        else:
            fields = [field.strip() for field in line.split("\t" if "\t" in line else None)]
            if len(fields) < 2:
                cause = "a row needs a word, and then its mentions or a dash."
                raise line_error(name, number, cause)
            rows.append(Conll2012Row(number, fields))


def to_conll2012(doc: Doc, name: str, part: int) -> str:
    """Return a Doc's text, with its tags, lemmas, speakers and mentions. The rest is - or *."""
    if GROUP not in doc.spans:
        raise ClassicError("There is no coreference to write as CoNLL-2012.")
    batch, name = Batch([doc]), "_".join(name.split())
    if kept := re.fullmatch(r"\((\S+)\); part (\d+)", doc.spans[GROUP].attrs.get("title", "")):
        name, part = kept[1], int(kept[2])
    speakers, numbers = speakers_of_words(batch), defaultdict[str, int](count().__next__)
    mentions = [(i, j, str(numbers[label])) for i, j, label in mentions_on_words(batch)]
    marks = to_brackets(mentions, len(batch.words), "|")
    lines, at = [f"#begin document ({name}); part {part:03}"], 0
    starts = batch.starts.tolist()
    for w, i in enumerate(batch.words.tolist()):
        if starts[w] and w > 0:
            lines.append("")
            at = w
        token = doc[i]
        texts = form(token), token.tag_, token.lemma_, speakers[w]
        word, tag, lemma, speaker = ("_".join(text.split()) or "-" for text in texts)
        fields = name, part, w - at, word, tag, "*", lemma, "-", "-", speaker, "*", marks[w] or "-"
        lines.append("\t".join(map(str, fields)))
    return "\n".join([*lines, "", "#end document", ""])


def mentions_on_words(batch: Batch) -> list[Mention]:
    """Return the linked mentions of a batch of one Doc, counted in words instead of tokens."""
    linked = [mention for mention in get_mentions(batch.docs[0]) if mention[2]]
    edges = batch.words.searchsorted(np.array([mention[:2] for mention in linked], int)).tolist()
    return [(i, j, label) for (i, j), (*_, label) in zip(edges, linked, strict=True) if i < j]


def speakers_of_words(batch: Batch) -> list[str]:
    """Return who says each word of a batch of one Doc, or "" where that is not known."""
    doc = batch.docs[0]
    turns = () if are_quotations(doc) else doc.spans.get(SPEAKERS, ())
    names = {
        i: " ".join(turn.label_.split()) for turn in turns for i in range(turn.start, turn.end)
    }
    return [names.get(i, "") for i in batch.words.tolist()]


def _without_padding(rows: list[Conll2012Row]) -> list[Conll2012Row]:
    """An empty last cell means no mention, unless every row has one after its mentions."""
    if any(row.fields[-1] for row in rows):
        return rows
    cut = [Conll2012Row(line, "\t".join(fields).rstrip().split("\t")) for line, fields in rows]
    is_padded = all(len(fields) > 1 and _MENTIONS.fullmatch(fields[-1]) for _, fields in cut)
    return cut if is_padded else rows


def _doc(vocab: Vocab, rows: list[Conll2012Row], starts: set[int], title: str, source: str) -> Doc:
    flags = [i in starts for i in range(len(rows))] if len(starts) > 1 else None
    doc = Doc(vocab, [row.word for row in rows], sent_starts=flags)  # type: ignore[arg-type]
    brackets = Brackets(source)
    for i, (line, fields) in enumerate(rows):
        if fields[-1] not in _UNFILLED:
            brackets.read(fields[-1], i, line)
    set_mentions(doc, first_owners([bracket[:3] for bracket in brackets.finish()]), title=title)
    runs = groupby(range(len(rows)), lambda i: rows[i].speaker)
    turns = ((name, list(words)) for name, words in runs)
    set_speakers(doc, ((words[0], words[-1] + 1, name) for name, words in turns))
    return doc
