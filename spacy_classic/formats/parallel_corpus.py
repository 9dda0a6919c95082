"""The corpus reader of the aligner's and the translator's configs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..alignment import view
from ..errors import ClassicError, line_error
from .corpus import Corpus
from .docbin import read_docbin
from .parallel import read_fields, read_pairs, split_words

_LINK = re.compile(r"([0-9]{1,9})([-?pP])([0-9]{1,9})")


@dataclass(frozen=True)
class ParallelCorpus(Corpus):
    """Examples from parallel text, which may have a third field of gold links, or a .spacy file.

    With `target`, that file has the translations of the lines of `path`.
    """

    target: str | Path | None = None

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        vocab = nlp.vocab
        if path.suffix.lower() == ".spacy":
            yield from read_docbin(path, vocab)
        elif self.target:
            for source, target in read_pairs(path, Path(self.target), self.encoding):
                yield _doc(vocab, source, target)
        else:
            for number, (left, right, *links) in read_fields(path, self.encoding, most=3):
                doc = _doc(vocab, split_words(left), split_words(right))
                try:
                    yield _with_links(doc, links[0]) if links else doc
                except ClassicError as error:
                    raise line_error(path, number, str(error)) from None

    def example(self, nlp: Language, gold: Doc) -> Example:
        return Example(_doc(nlp.vocab, [token.text for token in gold], view.get_target(gold)), gold)


def tuning_corpus(path: str | None, target: str | None = None, encoding: str = "utf-8") -> Callable:
    """Return the reader as a function for `[initialize]`, where a dataclass becomes a dict."""
    return ParallelCorpus(path, encoding, target=target).__call__


def _doc(vocab: Vocab, source: list[str], target: list[str] | None) -> Doc:
    doc = Doc(vocab, source)
    view.set_target(doc, target)
    return doc


def _with_links(doc: Doc, text: str) -> Doc:
    sure: list[view.Link] = []
    possible: list[view.Link] = []
    for link in text.split():
        if not (match := _LINK.fullmatch(link)):
            raise ClassicError(
                f"{link[:60]!r} is not a link, such as 0-1 (sure) or 0?1 (possible)."
            )
        (sure if match[2] == "-" else possible).append((int(match[1]), int(match[3])))
    view.set_links(doc, sure)
    view.set_links(doc, possible, "possible")
    return doc
