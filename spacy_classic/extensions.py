"""The `._` attributes. Each is a getter over what the Doc stores, and so travels with it."""

from spacy.tokens import Doc


def _conllu(doc: Doc) -> str:
    from .formats.conllu_writer import ConlluWriter

    return ConlluWriter().format([doc])


def register_extensions() -> None:
    """Add our attributes, except where another package has taken the name.

    Making any component does this. Call it yourself to read saved Docs without a pipeline.
    """
    if not Doc.has_extension("conllu"):
        Doc.set_extension("conllu", getter=_conllu)
