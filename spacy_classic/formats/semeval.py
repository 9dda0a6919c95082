"""Aspects in the XML of SemEval's tasks of 2014 to 2016, which MAMS has too."""

from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from spacy.tokens import Doc

from ..core.files import source_name
from ..errors import ClassicError
from ..spans import Layer
from .offset_records import Record, Stretch, is_offset
from .offsets import Misaligned, record_doc
from .xml import read_elements

SUFFIXES = (".xml",)


def read_semeval(
    path: Path, tokenize: Callable[[str], Doc], encoding: str = "utf-8"
) -> Iterator[Doc]:
    """A token that an aspect cuts is split. Of aspects that overlap, the first stays."""
    for number, sentence in enumerate(read_elements(path, "sentence", encoding), 1):
        text, spans = sentence.findtext("text") or "", list[Stretch]()
        try:
            terms = (e for e in sentence.iter() if e.tag in ("aspectTerm", "Opinion"))
            found = [
                _stretch(e, text) for e in terms if e.get("target") != "NULL" and "from" in e.attrib
            ]
            for span in sorted(found, key=lambda span: (span.start, -span.end)):
                spans += [span] * (not spans or spans[-1].end <= span.start)
            yield record_doc(
                Record(text, spans, [], []), tokenize, Layer.aspects, Misaligned.split, []
            )
        except ClassicError as error:
            raise ClassicError(f"{source_name(path)}, sentence {number}: {error}") from None


def _stretch(term: Element, text: str) -> Stretch:
    words, polarity = term.get("term") or term.get("target"), term.get("polarity", "").lower()
    start, end = (int(n) if is_offset(n := term.get(edge, "")) else 0 for edge in ("from", "to"))
    if not words or text[start:end] != words:
        raise ClassicError(f"the offsets of the aspect {words!r} point at {text[start:end]!r}.")
    if not polarity:
        raise ClassicError(f"the aspect {words!r} has no polarity.")
    return Stretch(start, end, polarity)
