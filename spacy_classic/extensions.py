"""The `._` attributes. Each is a getter over what the Doc stores, and so travels with it."""

from typing import Any

from spacy.tokens import Doc, Span


def _conllu(doc: Doc) -> str:
    from .formats.conllu_writer import ConlluWriter

    return ConlluWriter().format([doc])


def _tree(span: Span) -> Any:
    from .constituency import get_tree

    return get_tree(span)


def _set_tree(span: Span, tree: Any) -> None:
    from .constituency import set_tree

    set_tree(span, tree)


def register_extensions() -> None:
    """Add our attributes, except where another package has taken the name.

    Making any component does this. Call it yourself to read saved Docs without a pipeline.
    """
    if not Doc.has_extension("conllu"):
        Doc.set_extension("conllu", getter=_conllu)
    if not Span.has_extension("tree"):
        Span.set_extension("tree", getter=_tree, setter=_set_tree)
