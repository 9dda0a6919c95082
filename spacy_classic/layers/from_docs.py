"""Between our layers, which read the words of sentences, and spaCy's, which read Docs."""

from collections.abc import Sequence

import numpy as np
from spacy.attrs import NORM
from spacy.ml.staticvectors import StaticVectors
from spacy.pipeline.tok2vec import Tok2VecListener
from spacy.tokens import Doc, Span
from thinc.api import Model, chain, ragged2list
from thinc.types import ArrayXd, Ragged

from ..errors import ClassicError
from .arrays import Backprop
from .lookup import take_rows
from .ragged import make_ragged
from .words import Input, Words, as_words


def FromDocs(tok2vec: Model) -> Model[Input, Ragged]:
    """Return a layer that takes the words' vectors from any tok2vec layer, a listener too."""
    dims = {"nO": tok2vec.maybe_get_dim("nO")}
    return Model("from_docs", _from_docs, init=_init_from_docs, layers=[tok2vec], dims=dims)


def require_tensors(network: Model, docs: Sequence[Doc | Span], name: str) -> None:
    """Refuse Docs for which a network's listener has nothing. spaCy would give it zeros."""
    listens = any(isinstance(node, Tok2VecListener) for node in network.walk())
    if listens and any(len(part) and not part.doc.tensor.size for part in docs):
        raise ClassicError(
            f"{name} listens to a tok2vec pipe, which must run before it. If it is among the "
            "annotating_components, that pipe must be too."
        )


def _init_from_docs(model: Model, X: Input | None = None, Y: object = None) -> None:
    model.layers[0].initialize(X=X and [part.doc for part in as_words(X).parts])


def _from_docs(model: Model, X: Input, is_train: bool) -> tuple[Ragged, Backprop]:
    ops, words = model.ops, as_words(X)
    docs = [part.doc for part in words.parts]
    arrays, backprop_arrays = model.layers[0](docs, is_train)
    starts = np.cumsum([0, *map(len, docs)])
    tokens = [
        np.arange(len(part)) + start + (part.start if isinstance(part, Span) else 0)
        for part, start in zip(words.parts, starts, strict=False)
    ]
    places = ops.asarray(np.concatenate(tokens)[words.places])
    table = ops.xp.vstack([ops.asarray(array) for array in arrays if len(array)] or arrays)

    rows, backprop_rows = take_rows(ops, table, places)

    def backprop(dY: Ragged) -> list:
        backprop_arrays(ops.xp.split(backprop_rows(dY.dataXd), starts[1:-1].tolist()))
        return []

    return make_ragged(ops, rows, words.sentences.offsets), backprop


def AsTok2Vec(encoder: Model) -> Model[list[Doc], list[ArrayXd]]:
    """Return a tok2vec layer for spaCy's components, from a layer that gives the words' vectors.

    Whitespace tokens get zeros.
    """
    dims = {"nO": encoder.maybe_get_dim("nO")}
    return Model("as_tok2vec", _to_docs, init=_init_to_docs, layers=[encoder], dims=dims)


def _init_to_docs(model: Model, X: list[Doc] | None = None, Y: object = None) -> None:
    """spaCy shows a tok2vec only a few Docs, which are no vocabulary."""
    encoder = model.layers[0].initialize(X=X and as_words(X)._replace(is_partial=True))
    model.set_dim("nO", encoder.get_dim("nO"))


def _to_docs(model: Model, docs: list[Doc], is_train: bool) -> tuple[list[ArrayXd], Backprop]:
    ops, words, starts = model.ops, as_words(docs), np.cumsum([0, *map(len, docs)])
    vectors, backprop_words = model.layers[0](words, is_train)
    table, places = ops.alloc((starts[-1], model.get_dim("nO"))), ops.asarray(words.places)
    table[places] = vectors.dataXd

    def backprop(d_arrays: list[ArrayXd]) -> list:
        d_table = ops.xp.vstack([array for array in d_arrays if len(array)] or [table])
        return backprop_words(Ragged(d_table[places], vectors.lengths))

    return ops.xp.split(table, starts[1:-1].tolist()), backprop


def WithStaticVectors(embed: Model) -> Model[Input, Ragged]:
    """Return a layer that adds to an Embed a projection of the pipeline's pretrained vectors.

    It does so only if the pipeline has any when the layer is initialized.
    """
    dims = {"nO": embed.get_dim("nO")}
    layers = [embed, FromDocs(chain(StaticVectors(dims["nO"]), ragged2list()))]
    return Model("static", _add, init=_init_both, layers=layers, dims=dims, attrs={"used": False})


def uses_static_vectors(network: Model) -> bool:
    """Say whether a network reads the pipeline's pretrained vectors through WithStaticVectors."""
    return any(node.name == "static" and node.attrs["used"] for node in network.walk())


def _init_both(model: Model, X: Input | None = None, Y: object = None) -> None:
    embed, static = model.layers
    embed.initialize(X=X)
    model.attrs["used"] = bool(X and as_words(X).parts[0].vocab.vectors_length)
    if model.attrs["used"]:
        static.initialize(X=X)


def _add(model: Model, X: Input, is_train: bool) -> tuple[Ragged, Backprop]:
    words = as_words(X)
    embedded, backprop_embed = model.layers[0](words, is_train)
    if not (model.attrs["used"] and len(words.sentences.words)):
        return embedded, backprop_embed
    static, backprop_static = _by_type(model.layers[1], words, is_train)

    def backprop(dY: Ragged) -> list:
        # spaCy gives a word without a vector zeros, but the gradient of the table's last row.
        backprop_static(dY.data * (static != 0).any(axis=1, keepdims=True))
        return backprop_embed(dY)

    return Ragged(embedded.data + static, embedded.lengths), backprop


def _by_type(static: Model, words: Words, is_train: bool) -> tuple[ArrayXd, Backprop]:
    """Look each different word up once. spaCy would loop over every token of the whole Docs."""
    ops, vocab, sentences = static.ops, words.parts[0].vocab, words.sentences
    if getattr(vocab.vectors, "attr", None) == NORM:  # which a token may have of its own
        vectors, backprop = static(words, is_train)
        return vectors.data, lambda dY: backprop(Ragged(dY, vectors.lengths))
    types, inverse = np.unique(sentences.words, return_inverse=True)
    (table,), backprop = static.layers[0]([Doc(vocab, sentences.spell(types))], is_train)
    rows, backprop_rows = take_rows(ops, table, ops.asarray(inverse, dtype="int32"))
    return rows, lambda dY: backprop([backprop_rows(dY)])
