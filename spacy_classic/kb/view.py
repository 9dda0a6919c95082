"""A question's answers and logical form on its Doc.

They are kept in the attrs of the span group "kb_qa", whose spans are the names that were linked:
`answers`, `form` as text, and what the component says of them, `probability` and `notes`.
"""

from collections.abc import Iterable
from typing import Any

from spacy.tokens import Doc, SpanGroup

from ..errors import ClassicError
from .forms import Form, parse_form

GROUP = "kb_qa"


def stored(doc: Doc) -> dict[str, Any]:
    """Return the group's attrs, or an empty dict."""
    return doc.spans[GROUP].attrs if GROUP in doc.spans else {}


def get_answers(doc: Doc) -> list[str] | None:
    """Return the answers from the facts, or None if it has not been asked."""
    return list(attrs["answers"]) if "answers" in (attrs := stored(doc)) else None


def set_answers(doc: Doc, answers: Iterable[Any] | None) -> None:
    """Set the answers, or with None remove them."""
    if isinstance(answers, str):
        raise ClassicError("doc._.answers must be a list of strings.")
    _store(doc, "answers", None if answers is None else list(map(str, answers)))


def get_form(doc: Doc) -> str | None:
    """Return the logical form, or None."""
    return stored(doc).get("form")


def set_form(doc: Doc, form: Form | str | None) -> None:
    """Check and set the logical form, or with None remove it."""
    _store(doc, "form", None if form is None else str(parse_form(str(form))))


def _store(doc: Doc, key: str, value: Any) -> None:
    kept = {name: x for name, x in stored(doc).items() if name in ("answers", "form")} | {
        key: value
    }
    attrs = {name: x for name, x in kept.items() if x is not None}
    doc.spans[GROUP] = SpanGroup(doc, name=GROUP, attrs=attrs)
