"""A Doc's keywords, which are kept with its vector as a list of strings."""

from spacy.tokens import Doc

from ..core.doc_vectors import stored_attrs


def get_keywords(doc: Doc) -> list[str] | None:
    """Return the Doc's terms of greatest weight, or None if the pipe has not run."""
    keywords = stored_attrs(doc).get("keywords")
    return None if keywords is None else list(keywords)
