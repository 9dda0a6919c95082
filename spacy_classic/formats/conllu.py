"""Reading and checking CoNLL-U files (https://universaldependencies.org/format.html)."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from spacy.parts_of_speech import IDS as POS_IDS

from ..errors import ClassicError, line_error
from ..io.files import source_name, whole_lines
from .conllu_plus import STANDARD, check_columns, declared_columns, standard_fields

MAX_LINE = 1_000_000
UPOS = frozenset(POS_IDS) - {"", "EOL"}

_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"[0-9]{1,9}\.[0-9]{1,9}")
_NUMBER = re.compile(r"-?[0-9]{1,9}")
_ENTITY_FIELDS = re.compile(r"#\s*global\.Entity\s*=\s*(\S+)")
_FEATURES = re.compile(r"_|[^|=]+=[^|=]+(\|[^|=]+=[^|=]+)*")


class ConlluRow(NamedTuple):
    """The ten columns of a word, a multiword token or an empty node."""

    id: str
    form: str
    lemma: str = "_"
    upos: str = "_"
    xpos: str = "_"
    feats: str = "_"
    head: str = "_"
    deprel: str = "_"
    deps: str = "_"
    misc: str = "_"

    @property
    def is_word(self) -> bool:
        """Whether this is a word, and no multiword token or empty node."""
        return self.id.isdigit()

    @property
    def range(self) -> range:
        """The ids of the words of a multiword token. Empty for any other row."""
        first, dash, last = self.id.partition("-")
        return range(int(first), int(last) + 1) if dash else range(0)

    @property
    def space_after(self) -> bool:
        """Whether a space follows, by MISC."""
        return "SpaceAfter=No" not in self.misc.split("|")


@dataclass
class Sentence:
    """A sentence's comments, which keep their "#", and all its rows in order."""

    comments: list[str] = field(default_factory=list)
    rows: list[ConlluRow] = field(default_factory=list)
    line: int = field(default=0, compare=False)  # of its first row, if it was read from a file
    entity_fields: str = field(default="", compare=False)  # the file's latest global.Entity

    @property
    def words(self) -> list[ConlluRow]:
        """The rows that are words."""
        return [row for row in self.rows if row.is_word]

    @property
    def tokens(self) -> list[ConlluRow]:
        """The rows that spell the text: the multiword tokens, and the words outside them."""
        tokens, covered = [], 0
        for row in self.rows:
            if "-" in row.id:
                covered = row.range[-1]
            elif not row.is_word or int(row.id) <= covered:
                continue
            tokens.append(row)
        return tokens

    def has_comment(self, key: str) -> bool:
        """Say whether a comment has this key, which is a regular expression."""
        return any(re.match(rf"#\s*{key}\s*(=|id\b|$)", comment) for comment in self.comments)

    def __str__(self) -> str:
        return "\n".join([*self.comments, *map("\t".join, self.rows), "", ""])


def read_conllu(
    path: Path, encoding: str = "utf-8", *, annotation: bool = True
) -> Iterator[Sentence]:
    """Yield a file's sentences. The first fault raises an error with its line.

    Without `annotation`, only the comments, the tokens and MISC are read. The rows of CoNLL-U Plus
    are given in the ten standard columns.
    """
    name = source_name(path)
    sentence = Sentence()
    word_lines: list[int] = []
    range_line = range_end = 0
    columns: tuple[str, ...] = STANDARD
    entity_fields = ""
    for number, line in enumerate(chain(whole_lines(path, encoding, limit=MAX_LINE), [""]), 1):
        line = line.strip()
        is_row = columns[0] != "ID" and line.count("\t") == len(columns) - 1 > 0  # a hashtag's
        if line.startswith("#") and not is_row:
            if sentence.rows:
                cause = "a comment stands inside a sentence. Is a blank line missing before it?"
                raise line_error(name, number, cause)
            if match := _ENTITY_FIELDS.match(line):
                entity_fields = match[1]
            declared = declared_columns(line)
            if declared is not None:
                columns = declared
                with _at_line(name, number):
                    check_columns(columns)
            if declared in (None, STANDARD):  # any other is untrue of the rows as they are given
                sentence.comments.append(line)
        elif line:
            fields = line.split("\t")
            if columns != STANDARD:
                with _at_line(name, number):
                    fields = standard_fields(columns, fields, len(word_lines) + 1)
            fields[2:] = [text.strip() or "_" for text in fields[2:]]
            if not annotation:
                fields[2:9] = ["_"] * len(fields[2:9])
            if fault := _row_fault(fields, len(word_lines) + 1, range_end):
                raise line_error(name, number, fault)
            fields[3] = fields[3].upper()
            row, sentence.line = ConlluRow(*fields), sentence.line or number
            if annotation or row.is_word or row.range:
                sentence.rows.append(row)
            if row.is_word:
                word_lines.append(number)
            elif row.range:
                range_line, range_end = number, row.range[-1]
        elif sentence.rows:
            if range_end > len(word_lines):
                raise line_error(name, range_line, "the multiword token runs past the last word.")
            if not word_lines:
                raise line_error(name, number - 1, "the sentence has no words.")
            if located := _tree_fault(sentence.words):
                raise line_error(name, word_lines[located[0] - 1], located[1])
            sentence.entity_fields = entity_fields
            yield sentence
            sentence, word_lines, range_end = Sentence(), [], 0


@contextmanager
def _at_line(name: str, number: int) -> Iterator[None]:
    try:
        yield
    except ClassicError as error:
        raise line_error(name, number, str(error)) from None


def _row_fault(fields: list[str], next_id: int, range_end: int) -> str | None:
    if len(fields) != len(ConlluRow._fields):
        return f"expected 10 columns separated by tabs, but found {len(fields)}."
    row = ConlluRow(*fields)
    if not row.form.strip():
        return "the FORM column is empty."
    if _EMPTY_NODE.fullmatch(row.id):
        return None
    if _RANGE.fullmatch(row.id):
        if len(row.range) < 2 or row.range[0] != next_id or range_end >= next_id:
            return f"the multiword token {row.id} must cover the next words, from {next_id} on."
        return None
    if row.id != str(next_id):
        hint = " Is a blank line missing before it?" if row.id == "1" else ""
        return f"the ID is {row.id!r}, but word {next_id} comes next.{hint}"
    if row.upos != "_" and row.upos.upper() not in UPOS:
        return f"{row.upos!r} is not a universal part of speech. Other tags go in the XPOS column."
    if not _FEATURES.fullmatch(row.feats):
        return f"the FEATS column, {row.feats!r}, is not Name=Value pairs separated by '|'."
    if row.head != "_" and not _NUMBER.fullmatch(row.head):
        return f"the head {row.head!r} is not a number."
    return None


def _tree_fault(words: list[ConlluRow]) -> tuple[int, str] | None:
    """Return the id of the word at fault, and the cause."""
    heads = {i: int(word.head) for i, word in enumerate(words, 1) if word.head != "_"}
    for i, head in heads.items():
        if not 0 <= head <= len(words):
            return i, f"the head {head} is out of range: the sentence has {len(words)} words."
    reached_from: dict[int, int] = {}
    for start in heads:
        path, i = [], start
        while i in heads and i not in reached_from:
            reached_from[i] = start
            path.append(i)
            i = heads[i]
        if reached_from.get(i) == start and path:
            cycle = " -> ".join(map(str, [*path[path.index(i) :], i]))
            return i, f"the heads form a cycle: {cycle}."
    roots = [i for i, head in heads.items() if head == 0]
    if len(roots) > 1:
        return roots[1], f"the sentence has a second root, after word {roots[0]}."
    return None
