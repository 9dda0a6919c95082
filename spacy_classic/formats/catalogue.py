"""The table of formats. The corpus reader and the commands know a format only by its row here."""

import re
from collections.abc import Iterable
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from ..errors import ClassicError
from ..io import json_values
from ..io.files import read_lines, suffix
from . import readers, unified_wsd, writers
from .conll2012 import BEGIN, read_conll2012
from .conllu_plus import STANDARD, declared_columns
from .corefud import read_corefud
from .gap import read_gap
from .readers import Reader, of_texts, of_words
from .semcor import read_semcor
from .writers import Writer


class Format(NamedTuple):
    """A kind of file, under the name that options and settings give it.

    suffixes: a file with one of them is read as the first such format that has a reader, and
        written as the first that has a writer. `--output-dir` gives its files the first suffix.
    opening: how one of its first lines looks, for a file whose suffix says nothing.
    pattern: the names of its files in a folder, where it has no suffix to itself.
    """

    name: str
    suffixes: tuple[str, ...]
    reader: Reader | None
    writer: Writer | None
    opening: re.Pattern[str] | None = None
    pattern: str | None = None
    is_binary: bool = False


_CONLLU_ROW = re.compile(r"1(-\d+)?(\t[^\t]*){8}")
_GAP_HEADER = re.compile(r"(?=.*\bPronoun.offset\b).*\bA.offset\b", re.IGNORECASE)
_SEMCOR_TAG = re.compile(r"<context(file)? ")
_TREE = re.compile(r"\s*(<[^<>]*>\s*)?\((\s*+[^\s()]*+\s*+\(\S|[^\s()]*\s*$)")
_JSON_RECORD = re.compile(r'\s*(\{\s*"|\[\s*(\{\s*("|$)|\[?\s*"[^"]*"\s*,\s*\{|$))')
_SPAN_TAG = re.compile(r"^(?!#\s).*\s(O|[BILUES]-\w+)(\s|$)")

_PENN = (".ptb", ".mrg", ".tree", ".trees", ".penn", ".parse", ".brackets")
_IOB2, _BILUO = (".iob2", ".iob", ".bio", ".conll", ".ner"), (".biluo", ".bilou")

FORMATS = (
    Format("conllu", (".conllu", ".conllup", ".cupt"), readers.conllu, writers.CONLLU, _CONLLU_ROW),
    Format("columns", (*_IOB2, ".iob1", *_BILUO, ".bioes"), readers.columns, None),
    Format("iob1", (".iob1",), None, writers.columns("iob1")),
    Format("iob2", _IOB2, None, writers.columns("iob2")),
    Format("biluo", _BILUO, None, writers.columns("biluo")),
    Format("conll2012", (".conll",), of_words(read_conll2012), writers.CONLL2012, BEGIN, "*_conll"),
    Format("corefud", (".conllu",), of_words(read_corefud), writers.COREFUD),
    Format("gap", (), of_texts(read_gap), None, _GAP_HEADER, "gap-*.tsv"),
    Format("semcor", (), of_words(read_semcor), None, _SEMCOR_TAG, "tagfiles/*"),
    Format("unified", (), of_words(unified_wsd.read_unified), None, pattern=f"*{unified_wsd.DATA}"),
    Format("semeval", (".xml",), readers.semeval, None),
    Format("brackets", _PENN, readers.brackets, writers.BRACKETS, _TREE),
    Format("jsonl", json_values.SUFFIXES, readers.offsets, writers.DOC_JSON, _JSON_RECORD),
    Format("offsets", (".jsonl",), None, writers.OFFSETS),
    Format("records", (".jsonl",), None, writers.RECORDS),
    Format("csv", (".csv",), None, writers.table(",")),
    Format("tsv", (".tsv",), None, writers.table("\t")),
    Format("characters", (".csv",), None, writers.CHARACTERS),
    Format("triples", (".csv",), None, writers.TRIPLES),
    Format("docbin", (".spacy",), readers.docbin, writers.DOCBIN, is_binary=True),
    Format("html", (".html", ".htm"), None, writers.HTML),
    Format("text", (), readers.text, None),
)


def _by_suffix(formats: Iterable[Format]) -> dict[str, str]:
    names: dict[str, str] = {}
    for format in formats:
        for ending in format.suffixes:
            names.setdefault(ending, format.name)
    return names


BY_NAME = {format.name: format for format in FORMATS}
READERS = {format.name: format.reader for format in FORMATS if format.reader}
WRITERS = {format.name: format.writer for format in FORMATS if format.writer}
READ_AS = _by_suffix(format for format in FORMATS if format.reader)
WRITTEN_AS = _by_suffix(format for format in FORMATS if format.writer)


def format_of(path: Path, encoding: str = "utf-8", *, for_spans: bool = False) -> str:
    """Name a file's format by its suffix, or else by its first lines. A pipe is CoNLL-U.

    CoNLL-U Plus with a column of span tags is read as columns if it has no heads, or `for_spans`.
    """
    if path.name.endswith(unified_wsd.DATA):
        return "unified"
    by_suffix = READ_AS.get(suffix(path))
    is_open = by_suffix in (None, "conllu") or suffix(path) == ".conll"
    if not (is_open and path.is_file()):
        return by_suffix or "conllu"
    lines = [line for line in islice(read_lines(path, encoding, limit=10_000), 50) if line.strip()]
    if names := next(filter(None, map(declared_columns, lines)), None):
        has_spans = "HEAD" not in names and any(map(_SPAN_TAG.search, lines))
        is_columns = set(names) - set(STANDARD) and (has_spans or for_spans)
        return "columns" if is_columns else "conllu"
    if by_suffix == "conllu":
        return by_suffix
    for i, line in enumerate(lines):
        for format in FORMATS:
            # A bracket may also be a word in a file of columns.
            if format.opening and format.opening.match(line) and (format.name != "jsonl" or i == 0):
                return format.name
    return "columns"


def corpus_files(path: Path) -> list[Path]:
    """Return the file itself, or the corpus files anywhere in a folder."""
    if not path.is_dir():
        return [path]
    known = [ending for ending in READ_AS if ending not in (".json", ".xml")]  # seldom corpora
    patterns = [format.pattern for format in FORMATS if format.pattern]
    found = (p for p in path.rglob("[!.]*") if suffix(p) in known or any(map(p.match, patterns)))
    if files := sorted(filter(Path.is_file, found)):
        return files
    raise ClassicError(f"The folder {path} has no files ending in {', '.join(known)}.")
