"""The corpus reader of the language model's config."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from ..io.files import suffix, whole_lines
from .catalogue import READ_AS
from .corpus import Corpus


@dataclass(frozen=True)
class LineCorpus(Corpus):
    """A Doc for each line of plain text, so that no sentence runs over a line's end.

    A file with the suffix of one of our corpus formats, or a folder of those, is read as such.
    """

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        if self.format or path.is_dir() or suffix(path) in READ_AS:
            return super().docs(path, nlp)
        lines = whole_lines(path, self.encoding, limit=nlp.max_length)
        return (nlp.make_doc(line.strip()) for line in lines)
