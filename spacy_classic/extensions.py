"""What we add to spaCy's Doc, Span and Token.

Each `._` attribute is a getter over what the Doc stores, and so travels with it. A few of spaCy's
own attributes are also overridden, where it has no hook and would give wrong results for our Docs.
"""

import gc
from collections.abc import Callable
from functools import cache, partial, wraps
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
    ("Doc", "triples", "coref", "get_triples", None, {}),
    ("Doc", "columns", "classification", "get_columns", "set_columns", {}),
    ("Doc", "target", "alignment.view", "get_target", "set_target", {}),
    ("Doc", "links", "alignment.view", "get_links", "set_links", {}),
    ("Doc", "possible_links", "alignment.view", "get_links", "set_links", {"key": "possible"}),
    ("Doc", "alignment", "alignment.view", "get_alignment", None, {}),
    ("Doc", "perplexity", "lm.view", "get_perplexity", None, {}),
    ("Token", "surprisal", "lm.view", "get_surprisal", None, {}),
    ("Doc", "keywords", "vectors.view", "get_keywords", None, {}),
    ("Doc", "topics", "topics.view", "get_topics", None, {}),
    ("Doc", "translation", "translation", "get_translation", None, {}),
    ("Doc", "question", "qa.view", "get_question", "set_question", {}),
    ("Span", "probability", "qa.view", "get_probability", None, {}),
    ("Doc", "answers", "kb.view", "get_answers", "set_answers", {}),
    ("Doc", "logical_form", "kb.view", "get_form", "set_form", {}),
]
# Some of our span groups, each with a key of its attrs
_SIGNS = {"constituents": "trees", "coref": "antecedents", "senses": "rows", "sentiment": "room"}
DOC_VECTOR = "doc_vector"  # the span group that keeps it
_registered = False


def _call(module: str, function: str, *args: Any, **kwargs: Any) -> Any:
    """A module is imported only when its attribute is used."""
    return getattr(import_module(f"{__package__}.{module}"), function)(*args, **kwargs)


def get_attribute(owner: Any, name: str) -> Any:
    """Return our `._` attribute of a Doc, a Span or a Token, even if it is not registered."""
    _, _, module, getter, _, keywords = _row(owner, name)
    return _call(module, getter, owner, **keywords)


def set_attribute(owner: Any, name: str, value: Any) -> None:
    """Set one in the same way."""
    _, _, module, _, setter, keywords = _row(owner, name)
    _call(module, setter, owner, value, **keywords)


def _row(owner: Any, name: str) -> tuple:
    return next(row for row in _ATTRIBUTES if row[:2] == (type(owner).__name__, name))


def register_extensions() -> None:
    """Add our attributes, except where another package has taken the name, and explain our labels.

    Making any component does this. Call it yourself to read saved Docs without a pipeline.
    """
    from spacy import tokens

    from .glossary import extend_glossary

    global _registered
    _registered = True
    override_spacy()
    extend_glossary()
    for owner, name, module, getter, setter, keywords in _ATTRIBUTES:
        if not (cls := getattr(tokens, owner)).has_extension(name):
            get, set = (f and partial(_call, module, f, **keywords) for f in (getter, setter))
            cls.set_extension(name, getter=get, setter=set)


@cache
def override_spacy() -> None:
    """Make our span groups follow retokenizing, noun chunks work on UD, and vectors travel.

    A Doc that has none of those gets what spaCy gives. This runs when spaCy imports our factories,
    since a saved Doc may be read with any vocabulary.
    """
    from spacy.tokens import Doc, Span

    retokenize, of_doc, of_span = Doc.retokenize, Doc.noun_chunks, Span.noun_chunks

    @wraps(retokenize)
    def following(doc: Doc) -> Any:
        if doc.spans and _is_ours(doc):
            return _call("retokenizing", "FollowingRetokenizer", doc)
        return retokenize(doc)

    def noun_chunks(stock: Any) -> property:
        def get(part: Doc | Span) -> Any:
            if _call("core.relations", "needs_ud_rules", part.doc):
                return _call("dependency.noun_chunks", "noun_chunks", part)
            return stock.__get__(part)

        return property(get, doc=stock.__doc__)

    _override(Doc, "retokenize", following)
    _override(Doc, "noun_chunks", noun_chunks(of_doc))
    _override(Span, "noun_chunks", noun_chunks(of_span))
    _override_vectors()


def _override_vectors() -> None:
    """spaCy's hooks for a Doc's vector are lost when it is saved, or sent to another process."""
    from spacy.lexeme import Lexeme
    from spacy.tokens import Doc, Span, Token

    def is_stored(part: Any) -> bool:
        has_group = isinstance(part, Doc) and DOC_VECTOR in part.spans
        return has_group and not {"vector", "similarity"} & part.user_hooks.keys()

    def stored_or(stock: Any) -> property:
        def get(doc: Doc) -> Any:
            if is_stored(doc) and (stored := _call("core.doc_vectors", "stored", doc)):
                return getattr(stored, stock.__name__)
            return stock.__get__(doc)

        def set(doc: Doc, value: Any) -> None:
            stock.__set__(doc, value)
            if stock.__name__ == "vector":
                doc.spans.pop(DOC_VECTOR, None)

        return property(get, set, doc=stock.__doc__)

    def similarity(stock: Any) -> Callable:
        @wraps(stock)
        def compare(self: Any, other: Any) -> float:
            is_ours = is_stored(self) or is_stored(other)
            cosine = _call("core.doc_vectors", "similarity", self, other) if is_ours else None
            return stock(self, other) if cosine is None else cosine

        return compare

    for name in ("vector", "vector_norm", "has_vector"):
        _override(Doc, name, stored_or(getattr(Doc, name)))
    for cls in (Doc, Span, Token, Lexeme):
        _override(cls, "similarity", similarity(cls.similarity))


def _is_ours(doc: Any) -> bool:
    """Another program may have groups with our names. It neither calls us nor has our attrs."""
    if _registered or "multiword_tokens" in doc.spans:
        return True
    return any(name in doc.spans and key in doc.spans[name].attrs for name, key in _SIGNS.items())


def _override(cls: type, name: str, value: Callable | property) -> None:
    """Python refuses `setattr` on a compiled class, so this does what the C API describes."""
    import ctypes

    (attributes,) = gc.get_referents(vars(cls))
    attributes[name] = value
    ctypes.pythonapi.PyType_Modified(ctypes.py_object(cls))
