"""CoNLL-2012: documents between "#begin document" and "#end document", with mentions last in a row.

The word is the fourth of five or more columns, as in OntoNotes and LitBank, and otherwise the one
before the mentions. With twelve or more, the tenth is the speaker. Nothing else is read.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, count, groupby
from pathlib import Path

import numpy as np
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..core.batch import Batch
from ..core.files import source_name, whole_lines
from ..coref import GROUP, Mention, get_mentions, set_mentions, set_speakers
from ..errors import ClassicError, line_error
from .mention_brackets import Brackets, to_brackets

MAX_LINE = 100_000
BEGIN = re.compile(r"#\s*begin document")

_END = re.compile(r"#\s*end document")
_ESCAPED = {"-LRB-": "(", "-RRB-": ")", "-LSB-": "[", "-RSB-": "]", "/.": ".", "/?": "?"}


def read_conll2012(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    """A document with no blank line inside has no sentence boundaries."""
    name, title = source_name(path), ""
    rows: list[tuple[str, str]] = []
    brackets, starts = Brackets(name), {0}
    for number, line in enumerate(
        chain(whole_lines(path, encoding, limit=MAX_LINE), ["#end document"]), 1
    ):
        if BEGIN.match(line) or _END.match(line):
            if rows:
                yield _doc(vocab, rows, starts - {len(rows)}, brackets.finish(), title)
            rows, brackets, starts = [], Brackets(name), {0}
            title = BEGIN.sub("", line).strip()
        elif not line.strip():
            starts.add(len(rows))
        else:
            fields = line.rstrip("\n").split("\t") if "\t" in line else line.split()
            if len(fields) < 2:
                raise line_error(
                    name, number, "a row needs a word, and then its mentions or a dash."
                )
            if (last := fields[-1].strip()) not in ("", "-", "_"):
                brackets.read(last, len(rows), len(rows) + 1, number)
            word, speaker = (
                fields[3 if len(fields) > 4 else -2],
                fields[9] if len(fields) > 11 else "-",
            )
            rows.append((_ESCAPED.get(word, word) or "_", "" if speaker in ("-", "_") else speaker))


def to_conll2012(doc: Doc, name: str, part: int) -> str:
    """With the word's tag, its lemma and its speaker, and a dash or a star in the other columns."""
    if GROUP not in doc.spans:
        raise ClassicError("There is no coreference to write as CoNLL-2012.")
    batch, name = Batch([doc]), "_".join(name.split())
    if kept := re.fullmatch(r"\((\S+)\); part (\d+)", doc.spans[GROUP].attrs.get("title", "")):
        name, part = kept[1], int(kept[2])
    speakers = {
        i: "_".join(s.label_.split())
        for s in doc.spans.get("speakers", ())
        for i in range(s.start, s.end)
    }
    marks, lines, at = (
        word_brackets(batch, "|", map(str, count())),
        [f"#begin document ({name}); part {part:03}"],
        0,
    )
    for w, (i, is_start) in enumerate(
        zip(batch.words.tolist(), batch.starts.tolist(), strict=True)
    ):
        at = w if is_start else at
        lines += [""] * (is_start and w > 0)
        token = doc[i]
        word, tag, lemma = (
            "_".join(text.split()) or "-" for text in (token.text, token.tag_, token.lemma_)
        )
        fields = (
            name,
            part,
            w - at,
            word,
            tag,
            "*",
            lemma,
            "-",
            "-",
            speakers.get(i, "-"),
            "*",
            marks[w] or "-",
        )
        lines.append("\t".join(map(str, fields)))
    return "\n".join([*lines, "", "#end document", ""])


def word_brackets(batch: Batch, separator: str, names: Iterator[str]) -> list[str]:
    """Those of the words of a batch of one Doc, whose clusters take the next names."""
    own, renamed = (
        [row for row in get_mentions(batch.docs[0]) if row[2]],
        defaultdict[str, str](names.__next__),
    )
    edges = batch.words.searchsorted(np.array([row[:2] for row in own], int)).tolist()
    mentions = [(i, j, renamed[row[2]]) for (i, j), row in zip(edges, own, strict=True) if i < j]
    return to_brackets(mentions, len(batch.words), separator)


def _doc(
    vocab: Vocab, rows: list[tuple[str, str]], starts: set[int], mentions: list[Mention], title: str
) -> Doc:
    flags = [i in starts for i in range(len(rows))] if len(starts) > 1 else None
    doc = Doc(vocab, [word for word, _ in rows], sent_starts=flags)  # type: ignore[arg-type]
    set_mentions(doc, first_owners(mentions), title=title)
    turns = (
        (name, [i for i, _ in run]) for name, run in groupby(enumerate(rows), lambda r: r[1][1])
    )
    set_speakers(doc, ((own[0], own[-1] + 1, name) for name, own in turns))
    return doc


def first_owners(mentions: list[Mention]) -> list[Mention]:
    """A span that is marked twice stays in the cluster that appears first."""
    order = {label: i for i, label in enumerate(dict.fromkeys(label for *_, label in mentions))}
    kept = {own[:2]: own for own in sorted(mentions, key=lambda own: -order[own[2]])}
    return list(kept.values())
