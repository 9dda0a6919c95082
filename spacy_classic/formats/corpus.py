"""The corpus reader of the training configs."""

import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum
from itertools import islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.batch import set_starts
from ..coref import set_speakers
from ..errors import ClassicError, check_choice, plain_in_spacy_command
from ..io import json_values
from ..io.files import read_lines, suffix
from ..spans import Layer, get_segments, has_layer, set_segments
from ..text import Pretokenized
from . import columns, conll2012, corefud, gap, offsets, penn, semcor, semeval, unified_wsd
from .conllu import read_conllu
from .conllu_docs import paragraphs, to_doc
from .conllu_plus import STANDARD, declared_columns
from .docbin import read_docbin
from .inputs import input_doc
from .offset_records import OnRecord
from .offsets import Misaligned
from .text import read_paragraphs


class CorpusFormat(StrEnum):
    conllu = "conllu"
    brackets = "brackets"
    columns = "columns"
    jsonl = "jsonl"
    semeval = "semeval"
    semcor = "semcor"
    unified = "unified"
    conll2012 = "conll2012"
    corefud = "corefud"
    gap = "gap"
    docbin = "docbin"
    text = "text"


SUFFIXES = {
    **dict.fromkeys((".conllu", ".conllup", ".cupt"), CorpusFormat.conllu),
    ".spacy": CorpusFormat.docbin,
    **dict.fromkeys(penn.SUFFIXES, CorpusFormat.brackets),
    **dict.fromkeys(columns.SUFFIXES, CorpusFormat.columns),
    **dict.fromkeys(json_values.SUFFIXES, CorpusFormat.jsonl),
    **dict.fromkeys(semeval.SUFFIXES, CorpusFormat.semeval),
}

# How a file's first row of data looks. A bracket may also be a word in a file of columns.
_OPENINGS = {
    CorpusFormat.conll2012: conll2012.BEGIN,
    CorpusFormat.gap: re.compile(r"(?=.*\bPronoun.offset\b).*\bA.offset\b", re.IGNORECASE),
    CorpusFormat.semcor: re.compile(r"<context(file)? "),
    CorpusFormat.conllu: re.compile(r"1(-\d+)?(\t[^\t]*){8}"),
    CorpusFormat.jsonl: re.compile(r'\s*(\{\s*"|\[\s*(\{\s*("|$)|\[?\s*"[^"]*"\s*,\s*\{|$))'),
    CorpusFormat.brackets: re.compile(r"\s*(<[^<>]*>\s*)?\((\s*+[^\s()]*+\s*+\(\S|[^\s()]*\s*$)"),
}
_SPAN_TAG = re.compile(r"^(?!#\s).*\s(O|[BILUES]-\w+)(\s|$)")


@dataclass(frozen=True)
class Corpus:
    """Examples from a file in any of our formats, or from a folder of them.

    gold_preproc: give the pipeline the gold words and sentences, not the text.
    format: by default a file's suffix decides, or else its first lines.
    spans: "entities", "chunks" or "aspects", for what a file with one kind of span holds.
    columns: the role of each column of a column file, such as "word,tag,_,entities".
    misaligned: "error", "expand" or "split", for offsets that fall inside a token.
    ignore: types of span to read as outside.
    coref: read CoNLL-U as CorefUD, with a Doc for each document.
    """

    path: str | Path | None
    encoding: str = "utf-8"
    gold_preproc: bool = False
    format: str | None = None
    spans: str | None = None
    columns: str | None = None
    misaligned: str = "error"
    ignore: Sequence[str] | str = ()
    coref: bool = False

    def __post_init__(self) -> None:
        with plain_in_spacy_command():  # now, since the dev set is first read after training
            if self.path is not None and not Path(self.path).exists():
                raise ClassicError(f"Cannot read {self.path}: there is no such file or folder.")
            for name, kind in (
                ("format", CorpusFormat),
                ("spans", Layer),
                ("misaligned", Misaligned),
            ):
                if (value := getattr(self, name)) is not None:
                    check_choice(name, value, list(kind))
        object.__setattr__(self, "_reported", set())

    def __call__(self, nlp: Language) -> Iterator[Example]:
        with plain_in_spacy_command():
            if self.path is None:
                raise ClassicError("No corpus was given. Pass --paths.train and --paths.dev.")
            empty = True
            for gold in self.docs(Path(self.path), nlp):
                if len(gold):
                    empty = False
                    yield self.example(nlp, gold)
            if empty:
                raise ClassicError(f"{self.path} holds no sentences.")

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        """Yield the annotated Docs at a path."""
        return self.read(path, nlp)

    def read(self, path: Path, nlp: Language, on_record: OnRecord = None) -> Iterator[Doc]:
        """Yield the same Docs, and give `on_record` the JSON record that each was made from."""
        for file in corpus_files(path):
            for doc in self._read(file, nlp, on_record):
                for layer in Layer if self.ignore else ():
                    if has_layer(doc, layer):
                        segments, unknown = get_segments(doc, layer)
                        kept = [s for s in segments if s.label.upper() not in self._ignored]
                        set_segments(doc, layer, kept, unknown)
                yield doc

    def example(self, nlp: Language, gold: Doc) -> Example:
        return Example(self._input(nlp, gold), gold)

    @property
    def _ignored(self) -> Sequence[str]:
        names = [self.ignore] if isinstance(self.ignore, str) else self.ignore
        return [name.strip().upper() for name in ",".join(names).split(",")]

    def _read(self, file: Path, nlp: Language, on_record: OnRecord) -> Iterator[Doc]:
        layer = Layer(self.spans) if self.spans else None
        for_spans = bool(self.spans or self.columns)
        match self.format or format_of(file, self.encoding, for_spans=for_spans):
            case CorpusFormat.docbin:
                return read_docbin(file, nlp.vocab)
            case CorpusFormat.brackets:
                return penn.read_penn(file, nlp.vocab, self.encoding, chunks=layer == Layer.chunks)
            case CorpusFormat.columns:
                return columns.read_columns(
                    file, nlp.vocab, self.encoding, columns=self.columns, layer=layer
                )
            case CorpusFormat.jsonl:
                return offsets.read_offsets(
                    file,
                    nlp.tokenizer,
                    self.encoding,
                    layer=layer,
                    misaligned=Misaligned(self.misaligned),
                    report=self._report,
                    on_record=on_record,
                )
            case CorpusFormat.semeval:
                return semeval.read_semeval(file, nlp.tokenizer, self.encoding)
            case CorpusFormat.semcor:
                return semcor.read_semcor(file, nlp.vocab, self.encoding)
            case CorpusFormat.unified:
                return unified_wsd.read_unified(file, nlp.vocab, self.encoding)
            case CorpusFormat.conll2012:
                return conll2012.read_conll2012(file, nlp.vocab, self.encoding)
            case CorpusFormat.corefud:
                return corefud.read_corefud(file, nlp.vocab, self.encoding)
            case CorpusFormat.gap:
                return gap.read_gap(file, nlp.make_doc, self.encoding)
            case CorpusFormat.conllu if self.coref:
                return corefud.read_corefud(file, nlp.vocab, self.encoding)
            case CorpusFormat.text:
                return map(nlp.make_doc, read_paragraphs(file, self.encoding))
        return (to_doc(nlp.vocab, group) for group in paragraphs(read_conllu(file, self.encoding)))

    def _report(self, message: str) -> None:
        """Training reads a corpus many times."""
        reported = self.__dict__["_reported"]
        if message not in reported:
            reported.add(message)
            print(f"Warning: {message}", file=sys.stderr)

    def _input(self, nlp: Language, gold: Doc) -> Doc:
        spaced_out = isinstance(nlp.tokenizer, Pretokenized)
        if not (spaced_out or self.gold_preproc or gold.has_unknown_spaces):
            return input_doc(nlp, gold, self.path)
        spaces = [spaced_out or bool(token.whitespace_) for token in gold]
        doc = Doc(nlp.vocab, [token.text for token in gold], spaces)
        if self.gold_preproc:
            set_starts(doc, gold.to_array("SENT_START"))
        if "speakers" in gold.spans:
            set_speakers(doc, ((s.start, s.end, s.label_) for s in gold.spans["speakers"]))
        return doc


def corpus_files(path: Path) -> list[Path]:
    """The file itself, or the corpus files anywhere in a folder."""
    if not path.is_dir():
        return [path]
    known = [
        name for name in SUFFIXES if name not in (".json", ".xml")
    ]  # those are mostly not corpora
    files = [
        p for p in path.rglob("[!.]*") if (suffix(p) in known or _is_corpus(p)) and p.is_file()
    ]
    if not files:
        raise ClassicError(f"The folder {path} has no files ending in {', '.join(known)}.")
    return sorted(files)


def _is_corpus(path: Path) -> bool:
    """SemCor, the unified evaluation, OntoNotes and GAP have no suffix of their own."""
    is_gap = path.name.startswith("gap-") and path.suffix == ".tsv"
    return (
        is_gap or path.parent.name == "tagfiles" or path.name.endswith((unified_wsd.DATA, "_conll"))
    )


def format_of(path: Path, encoding: str = "utf-8", *, for_spans: bool = False) -> CorpusFormat:
    """Go by the suffix, or else by the first lines. What can be read only once is CoNLL-U.

    CoNLL-U Plus with a column of span tags is read as columns if it has no heads, or `for_spans`.
    """
    if path.name.endswith(unified_wsd.DATA):
        return CorpusFormat.unified
    by_suffix = SUFFIXES.get(suffix(path))
    is_open = by_suffix in (None, CorpusFormat.conllu) or suffix(path) == ".conll"
    if not (is_open and path.is_file()):
        return by_suffix or CorpusFormat.conllu
    lines = [line for line in islice(read_lines(path, encoding, limit=10_000), 50) if line.strip()]
    if names := next(filter(None, map(declared_columns, lines)), None):
        has_spans = "HEAD" not in names and any(map(_SPAN_TAG.search, lines))
        is_columns = set(names) - set(STANDARD) and (has_spans or for_spans)
        return CorpusFormat.columns if is_columns else CorpusFormat.conllu
    if by_suffix == CorpusFormat.conllu:
        return by_suffix
    for i, line in enumerate(lines):
        for format, opening in _OPENINGS.items():
            if opening.match(line) and (format != CorpusFormat.jsonl or i == 0):
                return format
    return CorpusFormat.columns
