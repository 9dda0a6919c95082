"""The `._` attributes. Each is a getter over what the Doc stores, and so travels with it."""

from functools import partial
from importlib import import_module
from typing import Any

# For each: its class and name, its module, and there its getter, any setter, and their keywords.
_ATTRIBUTES: list[tuple[str, str, str, str, str | None, dict[str, str]]] = [
    ("Doc", "conllu", "formats.conllu_writer", "to_conllu", None, {}),
    ("Token", "stem", "text.stems", "get_stem", None, {}),
    ("Doc", "stemmer", "text.stems", "get_stemmer", "set_stemmer", {}),
    ("Span", "tree", "constituency", "get_tree", "set_tree", {}),
    ("Doc", "sentiment", "sentiment", "get_sentiment", None, {}),
    ("Span", "sentiment", "sentiment", "get_sentiment", None, {}),
    ("Token", "sense", "wsd", "get_sense", None, {}),
    ("Doc", "coref", "coref", "get_coref", None, {}),
    ("Doc", "columns", "classification", "get_columns", "set_columns", {}),
    ("Doc", "target", "alignment.view", "get_target", "set_target", {}),
    ("Doc", "links", "alignment.view", "get_links", "set_links", {}),
    ("Doc", "possible_links", "alignment.view", "get_links", "set_links", {"key": "possible"}),
    ("Doc", "alignment", "alignment.view", "get_alignment", None, {}),
    ("Doc", "perplexity", "lm.view", "get_perplexity", None, {}),
    ("Token", "surprisal", "lm.view", "get_surprisal", None, {}),
    ("Doc", "translation", "translation", "get_translation", None, {}),
]


def _call(module: str, function: str, *args: Any, **kwargs: Any) -> Any:
    """A module is imported only when its attribute is used."""
    return getattr(import_module(f"{__package__}.{module}"), function)(*args, **kwargs)


def register_extensions() -> None:
    """Add our attributes, except where another package has taken the name.

    Making any component does this. Call it yourself to read saved Docs without a pipeline.
    """
    from spacy import tokens

    for owner, name, module, getter, setter, keywords in _ATTRIBUTES:
        if not (cls := getattr(tokens, owner)).has_extension(name):
            get, set = (f and partial(_call, module, f, **keywords) for f in (getter, setter))
            cls.set_extension(name, getter=get, setter=set)
