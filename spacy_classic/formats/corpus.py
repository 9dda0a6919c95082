"""The corpus reader of the training configs."""

import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core.batch import set_starts
from ..core.quotations import set_speakers
from ..core.words import words_alone
from ..errors import ClassicError, check_choice, plain_in_spacy_command
from ..spans import Layer, get_segments, has_layer, set_segments
from ..text import Pretokenized
from .catalogue import READERS, corpus_files, format_of
from .inputs import input_doc
from .offset_records import OnRecord
from .offsets import Misaligned
from .readers import Request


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
            for name, kind in (("format", READERS), ("spans", Layer), ("misaligned", Misaligned)):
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
        """Pair a gold Doc with the one that the pipeline is given."""
        return Example(self._input(nlp, gold), gold)

    @property
    def _ignored(self) -> Sequence[str]:
        names = [self.ignore] if isinstance(self.ignore, str) else self.ignore
        return [name.strip().upper() for name in ",".join(names).split(",")]

    def _read(self, file: Path, nlp: Language, on_record: OnRecord) -> Iterator[Doc]:
        for_spans = bool(self.spans or self.columns)
        format = self.format or format_of(file, self.encoding, for_spans=for_spans)
        read = READERS["corefud" if self.coref and format == "conllu" else format]
        layer, misaligned = Layer(self.spans) if self.spans else None, Misaligned(self.misaligned)
        return read(
            Request(
                file, nlp, self.encoding, layer, self.columns, misaligned, self._report, on_record
            )
        )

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
        doc = words_alone(gold, spaces)
        if self.gold_preproc:
            set_starts(doc, gold.to_array("SENT_START"))
        if "speakers" in gold.spans:
            set_speakers(doc, ((s.start, s.end, s.label_) for s in gold.spans["speakers"]))
        return doc
