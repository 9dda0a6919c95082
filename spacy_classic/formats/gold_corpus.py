"""The base of the readers whose examples are a text with something said about all of it."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..errors import ClassicError, plain_in_spacy_command
from ..io.files import suffix
from .docbin import read_docbin
from .inputs import input_doc


@dataclass(frozen=True)
class GoldCorpus:
    """A subclass reads its own format in `docs`. All read .spacy files too."""

    holds: ClassVar[str]  # what an example is, for the error about a file without any
    path: str | Path | None
    encoding: str = "utf-8"

    def __post_init__(self) -> None:
        with plain_in_spacy_command():  # now, since the dev set is first read after training
            if self.path is not None and not Path(self.path).is_file():
                raise ClassicError(f"Cannot read {self.path}: there is no such file.")

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        """Yield the gold Docs."""
        raise NotImplementedError

    def give(self, doc: Doc, gold: Doc) -> None:
        """Copy to an input Doc what else belongs to the input."""

    def __call__(self, nlp: Language) -> Iterator[Example]:
        with plain_in_spacy_command():
            if self.path is None:
                raise ClassicError("No corpus was given. Pass --paths.train and --paths.dev.")
            path, is_empty = Path(self.path), True
            is_saved = suffix(path) == ".spacy"
            for gold in filter(
                len, read_docbin(path, nlp.vocab) if is_saved else self.docs(path, nlp)
            ):
                self.give(doc := input_doc(nlp, gold, path), gold)
                is_empty = False
                yield Example(doc, gold)
            if is_empty:
                raise ClassicError(f"{path} holds no {self.holds}.")
