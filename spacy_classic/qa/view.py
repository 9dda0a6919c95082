"""A question and its answers on the Doc that is asked.

The span group "question" has no spans, and the question as `text` in its attrs. The group "answers"
has the answers, best first, and in `probabilities` the two edges and the probability of each.
"""

from typing import Any

from spacy.tokens import Doc, Span, SpanGroup

from ..errors import ClassicError

GROUP = "answers"
MAX_QUESTION = 1000  # characters


def stored(doc: Doc) -> dict[str, Any]:
    """Return the group's attrs, or an empty dict."""
    return doc.spans[GROUP].attrs if GROUP in doc.spans else {}


def get_question(doc: Doc) -> str | None:
    """Return the question that the Doc is asked, or None."""
    return doc.spans["question"].attrs.get("text") if "question" in doc.spans else None


def set_question(doc: Doc, question: Doc | Span | str | None) -> None:
    """Set the question, and remove the answers to any other."""
    text = getattr(question, "text", question)
    if text is not None and not (isinstance(text, str) and len(text) <= MAX_QUESTION):
        raise ClassicError(f"A question must be a text of up to {MAX_QUESTION:,} characters.")
    if get_question(doc) not in (None, text):
        doc.spans.pop(GROUP, None)
    doc.spans.pop("question", None)
    if text is not None:
        doc.spans["question"] = SpanGroup(doc, name="question", attrs={"text": text})


def get_probability(span: Span) -> float | None:
    """Return the probability that a reader gave an answer, or None."""
    rows = stored(span.doc).get("probabilities", ())
    return next((p for *edges, p in rows if edges == [span.start_char, span.end_char]), None)


def set_answers(doc: Doc, answers: list[tuple[int, int, float]]) -> None:
    """Write answers, each from its first token, its end and its probability."""
    spans = [Span(doc, start, end) for start, end, _ in answers]
    rows = [[s.start_char, s.end_char, round(a[2], 4)] for s, a in zip(spans, answers, strict=True)]
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs={"probabilities": rows}, spans=spans)
