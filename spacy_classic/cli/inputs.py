"""What `annotate` reads: files as a stream of items, each of which becomes one Doc."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import starmap
from pathlib import Path
from typing import NamedTuple

from spacy.language import Language
from spacy.tokens import Doc

from ..classification import set_columns
from ..core.batch import set_starts
from ..core.words import form
from ..errors import ClassicError
from ..formats.catalogue import BY_NAME, READ_AS, READERS
from ..formats.conllu import Sentence, read_conllu
from ..formats.conllu_docs import documents, paragraphs, to_doc
from ..formats.corefud import to_coref_doc
from ..formats.corpus import Corpus
from ..formats.fields import Fields, with_fields
from ..formats.offset_records import read_texts
from ..formats.results import give_fields, wanted_fields
from ..formats.table_corpus import row_doc
from ..formats.text import read_paragraphs
from ..formats.unified_wsd import DATA, KEYS
from ..io import tables
from ..io.files import source_name, suffix, whole_lines
from ..io.tables import OnHeader, Row, read_table

TABLE = "table"  # rows with a column of texts, in any of the forms that io/tables.py reads
LINES = "lines"  # plain text with a text on each line
INPUT_FORMATS = [*(name for name in READERS if not BY_NAME[name].is_binary), TABLE]


class PackedDoc(NamedTuple):
    """A Doc without its vocabulary, which pickling it would take along."""

    data: bytes
    n_characters: int


class WithFields(NamedTuple):
    """A text or a Doc, with the fields of the record that it came from."""

    content: str | PackedDoc
    fields: Fields


Item = str | list[Sentence] | Row | PackedDoc | WithFields


@dataclass(frozen=True)
class Source:
    """A file, and how to read it.

    name: what the output calls it.
    keep: whether its annotation stays.
    whole: whether an item is a whole text, and not a paragraph.
    """

    path: Path
    name: str
    kind: str
    column: str
    encoding: str
    keep: bool
    whole: bool

    def items(self, nlp: Language, on_header: OnHeader = None) -> Iterable[Item]:
        """Yield the file's contents as plain data, an item for each Doc to be."""
        path, kind, encoding = self.path, self.kind, self.encoding
        if kind == TABLE:
            return read_table(path, [self.column], encoding, on_header=on_header)
        if kind == LINES:
            return filter(None, map(str.strip, whole_lines(path, encoding, limit=nlp.max_length)))
        if kind == "text":
            return self._text(nlp.max_length) if self.whole else read_paragraphs(path, encoding)
        if kind == "conllu":
            sentences = read_conllu(path, encoding, annotation=self.keep)
            return documents(sentences) if self.whole else paragraphs(sentences)
        if kind == "jsonl" and not self.keep:
            return starmap(WithFields, with_fields(partial(read_texts, path, encoding)))
        # A file of columns may turn out to be CoNLL-2012.
        is_unsure = kind == "columns" and suffix(path) == ".conll"
        corpus = Corpus(None, encoding, format=None if is_unsure else kind)
        return (
            WithFields(_packed(doc if self.keep else _words_alone(doc)), fields)
            for doc, fields in with_fields(partial(corpus.read, path, nlp))
        )

    def to_inputs(self, nlp: Language, items: Iterable[Item]) -> Iterator[str | Doc]:
        """Yield the text or the Doc that the pipeline is given for each item."""
        wanted = wanted_fields(nlp)
        for item in items:
            given = self._to_input(nlp, item)
            if wanted and (fields := fields_of(item)):
                given = nlp.make_doc(given) if isinstance(given, str) else given
                give_fields(nlp, given, Row(0, fields), wanted)
            yield given

    def _to_input(self, nlp: Language, item: Item) -> str | Doc:
        if isinstance(item, WithFields):
            item = item.content
        if isinstance(item, PackedDoc):
            return Doc(nlp.vocab).from_bytes(item.data)
        if isinstance(item, Row):
            doc = row_doc(item, self.column, nlp.make_doc, self.path)
            set_columns(doc, item.cells)
            return doc
        if isinstance(item, list) and self.keep and self.whole:
            return to_coref_doc(nlp.vocab, item, self.name)
        return to_doc(nlp.vocab, item) if isinstance(item, list) else item

    def _text(self, limit: int) -> Iterator[str]:
        parts, length = [], -2
        for paragraph in read_paragraphs(self.path, self.encoding):
            parts.append(paragraph)
            if (length := length + 2 + len(paragraph)) > limit:
                raise ClassicError(f"{self.name} has over {limit:,} characters. Split it.")
        if parts:
            yield "\n\n".join(parts)


def input_kind(path: Path, column: str | None, *, for_table: bool) -> str:
    """Name the one of INPUT_FORMATS that a file's suffix and the other options call for."""
    if path.suffix.lower() == ".spacy":
        raise ClassicError(
            f"{source_name(path)} is not text. Turn it into CoNLL-U with `spacy-classic convert`."
        )
    kind = READ_AS.get(suffix(path), "text")
    is_table = column or suffix(path) in tables.SUFFIXES or (kind == "jsonl" and for_table)
    return TABLE if is_table else kind


def fields_of(item: Item) -> Fields:
    """Return the fields of the record or the row that an item came from."""
    if isinstance(item, WithFields):
        return item.fields
    return item.cells if isinstance(item, Row) else {}


def with_key_files(paths: list[Path]) -> list[Path]:
    """Add the files of sense keys that are read along with those of the unified evaluation."""
    texts = (path for path in paths if path.name.endswith(DATA))
    return [*paths, *(path.with_name(path.name.removesuffix(DATA) + KEYS) for path in texts)]


def n_characters_in(item: Item) -> int:
    """Return an item's rough size in characters."""
    if isinstance(item, WithFields):
        return max(n_characters_in(item.content), len(str(item.fields)))
    if isinstance(item, PackedDoc):
        return item.n_characters
    if isinstance(item, list):
        return sum(len(row.form) + 1 for sentence in item for row in sentence.rows)
    return len(str(item))


def _packed(doc: Doc) -> PackedDoc:
    return PackedDoc(doc.to_bytes(), doc[-1].idx if len(doc) else 0)


def _words_alone(doc: Doc) -> Doc:
    return set_starts(Doc(doc.vocab, list(map(form, doc))), doc.to_array("SENT_START"))
