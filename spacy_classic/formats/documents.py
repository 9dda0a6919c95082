"""Documents without annotation, from text files, folders of them, or tables."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.training import Example

from ..errors import ClassicError, check_choice, plain_in_spacy_command
from ..io import tables
from ..io.files import STDIN, files_in, read_lines, source_name, suffix, whole_lines
from .docbin import read_docbin
from .inputs import input_doc

UNITS = ("file", "paragraph", "line")
MANY_FILES = 10
MAX_LINE = 100_000_000
PROSE_LINES = 20  # a file whose paragraphs have more on average has a document on each line
NOT_TEXT = """.pdf .doc .docx .odt .ppt .pptx .xls .ods .epub .png .jpg .jpeg .gif .webp .ico .tif
    .tiff .bmp .heic .mp3 .mp4 .mov .wav .zip .tar .db .sqlite .pyc .exe""".split()  # noqa: SIM905

_BLANK_LINES = re.compile(r"\n\s*\n")


class Document(NamedTuple):
    """A text, where it came from, and its row's cells, or else its file and folder as cells."""

    text: str
    source: str
    row: tables.Row


def named_files(top: Path) -> dict[str, Path]:
    """Return a file, or a folder's files that may be text, by the names that sources have."""
    files = (path for path in files_in(top) if path == top or suffix(path) not in NOT_TEXT)
    return {source_name(p if p == STDIN else p.relative_to(top.parent)): p for p in files}


def read_documents(
    given: Sequence[Path], column: str | None, unit: str | None, encoding: str
) -> Iterator[Document]:
    """Yield each row of a table, and each `unit` of a text file.

    By default that is the file if there are many, and otherwise what it has of paragraphs or lines.
    """
    if unit is not None:
        check_choice("unit", unit, UNITS)
    files = [(name, path, top) for top in given for name, path in named_files(top).items()]
    if others := sorted({p for top in given for p in files_in(top)} - {p for _, p, _ in files}):
        cause = f"Warning: files that are not plain text are left out: {len(others):,}"
        print(f"{cause}, such as {source_name(others[0])}.", file=sys.stderr)
    for name, path, top in files:
        if suffix(path) in NOT_TEXT:
            raise ClassicError(f"{name} is not plain text. Save it as text, or as a table.")
        if tables.is_table(path) or (column and path == top):
            for row in tables.read_table(path, [column or "text"], encoding):
                yield Document(row.text(column or "text"), f"{name}, line {row.line}", row)
        else:
            many = "file" if len(files) >= MANY_FILES else None
            yield from _from_text(path, name, unit or many, encoding)


def _from_text(path: Path, name: str, unit: str | None, encoding: str) -> Iterator[Document]:
    cells: dict[str, Any] = {"file": name, "folder": source_name(Path(path.resolve().parent.name))}
    if unit == "file":
        text = "".join(read_lines(path, encoding, limit=MAX_LINE))
        yield Document(text.rstrip(), name, tables.Row(1, cells))
        return
    text = "".join(whole_lines(path, encoding, limit=MAX_LINE))
    n_paragraphs, n_lines = len(_BLANK_LINES.findall(text.strip())) + 1, text.count("\n")
    if unit is None:
        unit = "line" if n_paragraphs == 1 or n_lines > PROSE_LINES * n_paragraphs else "paragraph"
    line, place = 1, 0
    for match in re.finditer(r"\S.*" + r"(?:\n[^\S\n]*\S.*)*" * (unit == "paragraph"), text):
        line, place = line + text.count("\n", place, match.start()), match.start()
        row = tables.Row(line, cells | {"line": line, "text": match[0].strip()})
        yield Document(match[0].strip(), f"{name}, line {line}", row)


@dataclass(frozen=True)
class DocumentCorpus:
    """Examples without annotation from a text file, a folder, a table or a .spacy file."""

    path: str | Path | None
    text_column: str | None = None
    unit: str | None = None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        with plain_in_spacy_command():  # now, since the dev set is first read after training
            if self.path is not None and not Path(self.path).exists():
                raise ClassicError(f"Cannot read {self.path}: there is no such file or folder.")

    def __call__(self, nlp: Language) -> Iterator[Example]:
        with plain_in_spacy_command():
            if self.path is None:
                raise ClassicError("No corpus was given. Pass --paths.train and --paths.dev.")
            examples = self._examples(Path(self.path), nlp)
            if not (first := list(islice(examples, 1))):
                raise ClassicError(f"{self.path} holds no text.")
            yield from first
            yield from examples

    def _examples(self, path: Path, nlp: Language) -> Iterator[Example]:
        if saved := [file for file in files_in(path) if suffix(file) == ".spacy"]:
            for gold in (doc for file in saved for doc in read_docbin(file, nlp.vocab) if len(doc)):
                yield Example(input_doc(nlp, gold, path), gold)
            return
        for text, source, _ in read_documents([path], self.text_column, self.unit, self.encoding):
            if len(text) > nlp.max_length:
                raise ClassicError(
                    f"{source} has {len(text):,} characters, which is over nlp.max_length. "
                    'Split it, or set the reader\'s `unit` to "paragraph".'
                )
            if text.strip():
                yield Example(doc := nlp.make_doc(text), doc.copy())
