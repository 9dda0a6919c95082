"""The corpus reader of the aligner's and the translator's configs."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..alignment import view
from ..core.words import words_alone
from ..errors import ClassicError, line_error
from ..text import Pretokenized
from ..translation import target_tokenizer
from .corpus import Corpus
from .docbin import read_docbin
from .parallel import looks_tokenized, read_fields, read_rows, read_sides, split_words

SAMPLE = 1000  # the lines that show whether a side is tokenised

_LINK = re.compile(r"([0-9]{1,9})([-?pP])([0-9]{1,9})")


@dataclass(frozen=True)
class ParallelCorpus(Corpus):
    """Examples from parallel text, which may have a third field of gold links, or a .spacy file.

    A table has `source` and `target`, or `text` with `target`, `summary` or `title`.

    target: a file with the translations of the lines of `path`.
    tokenized: whether the words have spaces between them already. Otherwise the pipeline's
        tokenizer cuts them. By default the punctuation of each side's first lines decides.
        A line with links is always split at spaces, since they count its words.
    """

    target: str | Path | None = None
    tokenized: bool | None = None

    def docs(self, path: Path, nlp: Language) -> Iterator[Doc]:
        if path.suffix.lower() == ".spacy":
            yield from read_docbin(path, nlp.vocab)
            return
        lines: Iterator[tuple[int, list[str]]]
        if self.target:
            lines = enumerate(map(list, read_sides(path, Path(self.target), self.encoding)), 1)
        else:
            lines = read_rows(path, self.encoding) or read_fields(path, self.encoding, most=3)
        first = list(islice(lines, SAMPLE))
        is_raw = [self._is_raw([fields[side] for _, fields in first], nlp) for side in (0, 1)]
        cut = target_tokenizer(nlp)
        for number, (left, right, *links) in chain(first, lines):
            source, target = split_words(left), split_words(right)
            cuts_source, cuts_target = (False, False) if links else is_raw
            doc = nlp.tokenizer(" ".join(source)) if cuts_source else Doc(nlp.vocab, source)
            view.set_target(doc, cut(" ".join(target)) if cuts_target else target)
            try:
                yield _with_links(doc, links[0]) if links else doc
            except ClassicError as error:
                raise line_error(path, number, str(error)) from None

    def example(self, nlp: Language, gold: Doc) -> Example:
        doc = words_alone(gold)
        view.set_target(doc, view.get_target(gold))
        if target := view.stored(doc):
            target["spaces"] = list(view.stored(gold)["spaces"])
        return Example(doc, gold)

    def _is_raw(self, texts: list[str], nlp: Language) -> bool:
        if isinstance(nlp.tokenizer, Pretokenized):
            return False
        return not (looks_tokenized(texts) if self.tokenized is None else self.tokenized)


def tuning_corpus(
    path: str | None,
    target: str | None = None,
    encoding: str = "utf-8",
    tokenized: bool | None = None,
) -> Callable:
    """Return the reader as a function for `[initialize]`, where a dataclass becomes a dict."""
    return ParallelCorpus(path, encoding, target=target, tokenized=tokenized).__call__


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
