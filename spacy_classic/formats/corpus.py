"""The corpus reader of the training configs."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..core.batch import set_starts
from ..errors import ClassicError, plain_in_spacy_command
from ..text import Pretokenized
from . import penn
from .conllu import read_conllu
from .conllu_docs import paragraphs, to_doc
from .docbin import read_docbin

SUFFIXES = (".conllu", ".spacy", *penn.SUFFIXES)


@dataclass(frozen=True)
class Corpus:
    """Examples from a CoNLL-U file, a file of trees, a .spacy file, or a folder of them.

    With `gold_preproc`, the pipeline is given the gold words and sentences, not the text.
    """

    path: str | Path | None
    encoding: str = "utf-8"
    gold_preproc: bool = False

    def __post_init__(self) -> None:
        with plain_in_spacy_command():  # now, since the dev set is first read after training
            if self.path is not None and not Path(self.path).exists():
                raise ClassicError(f"Cannot read {self.path}: there is no such file or folder.")

    def __call__(self, nlp: Language) -> Iterator[Example]:
        with plain_in_spacy_command():
            if self.path is None:
                raise ClassicError("No corpus was given. Pass --paths.train and --paths.dev.")
            empty = True
            for gold in self.docs(Path(self.path), nlp.vocab):
                if len(gold):
                    empty = False
                    yield self.example(nlp, gold)
            if empty:
                raise ClassicError(f"{self.path} holds no sentences.")

    def docs(self, path: Path, vocab: Vocab) -> Iterator[Doc]:
        return read_docs(path, vocab, self.encoding)

    def example(self, nlp: Language, gold: Doc) -> Example:
        return Example(self._input(nlp, gold), gold)

    def _input(self, nlp: Language, gold: Doc) -> Doc:
        spaced_out = isinstance(nlp.tokenizer, Pretokenized)
        if not (spaced_out or self.gold_preproc or gold.has_unknown_spaces):
            return nlp.make_doc(gold.text)
        spaces = [spaced_out or bool(token.whitespace_) for token in gold]
        doc = Doc(nlp.vocab, [token.text for token in gold], spaces)
        if self.gold_preproc:
            set_starts(doc, gold.to_array("SENT_START"))
        return doc


def corpus_files(path: Path) -> list[Path]:
    """The file itself, or the corpus files anywhere in a folder."""
    if not path.is_dir():
        return [path]
    files = [p for p in path.rglob("[!.]*") if p.suffix.lower() in SUFFIXES and p.is_file()]
    if not files:
        raise ClassicError(f"The folder {path} has no files ending in {', '.join(SUFFIXES)}.")
    return sorted(files)


def read_docs(path: Path, vocab: Vocab, encoding: str = "utf-8") -> Iterator[Doc]:
    """Yield the annotated Docs at a path. In CoNLL-U, each paragraph is one; so is each tree."""
    for file in corpus_files(path):
        if file.suffix.lower() == ".spacy":
            yield from read_docbin(file, vocab)
        elif penn.holds_trees(file, encoding):
            yield from penn.read_penn(file, vocab, encoding)
        else:
            for sentences in paragraphs(read_conllu(file, encoding)):
                yield to_doc(vocab, sentences)
