"""Aspects in the XML of SemEval's tasks of 2014 to 2016, which MAMS has too."""

from collections.abc import Callable, Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from spacy.tokens import Doc

from ..errors import ClassicError
from ..io.files import source_name
from ..spans import Layer
from .offset_records import OffsetRecord, Stretch, is_quotation, to_offset
from .offsets import Misaligned, record_doc
from .xml import read_elements


def read_semeval(
    path: Path, tokenize: Callable[[str], Doc], encoding: str = "utf-8"
) -> Iterator[Doc]:
    """Yield each sentence's Doc. Aspects split tokens; of two that overlap, the first stays."""
    for number, sentence in enumerate(read_elements(path, "sentence", encoding), 1):
        text, spans = sentence.findtext("text") or "", list[Stretch]()
        try:
            terms = (e for e in sentence.iter() if e.tag in ("aspectTerm", "Opinion"))
            found = [_stretch(term, text) for term in terms if not _is_implicit(term)]
            for span in sorted(found, key=lambda span: (span.start, -span.end)):
                if not spans or spans[-1].end <= span.start:
                    spans.append(span)
            yield record_doc(
                OffsetRecord(text, spans, [], []), tokenize, Layer.aspects, Misaligned.split, []
            )
        except ClassicError as error:
            raise ClassicError(f"{source_name(path)}, sentence {number}: {error}") from None


def _is_implicit(term: Element) -> bool:
    """Say whether an opinion is about no words of its sentence."""
    words = term.get("term") or term.get("target")
    if words is None:
        return "from" not in term.attrib
    return term.get("target") == "NULL" or (
        words.upper() == "NULL" and not to_offset(term.get("to"))
    )


def _stretch(term: Element, text: str) -> Stretch:
    words = term.get("term") or term.get("target")
    polarity = term.get("polarity", "").strip().lower()
    start, end = to_offset(term.get("from")), to_offset(term.get("to"))
    if start is None or end is None or min(start, end) < 0:
        raise ClassicError(f"the offsets of the aspect {words!r} are missing, or are no counts.")
    end = min(end, len(text))
    if not words or start >= end or not is_quotation(words, text[start:end]):
        raise ClassicError(f"the offsets of the aspect {words!r} point at {text[start:end]!r}.")
    if not polarity:
        raise ClassicError(f"the aspect {words!r} has no polarity.")
    return Stretch(start, end, polarity)
