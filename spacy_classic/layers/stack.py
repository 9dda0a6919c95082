"""Networks as stacks of layers."""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc
from thinc.api import Model

from ..errors import ClassicError, plain_in_spacy_command
from .dense import Dropout
from .embed import Embed
from .from_docs import WithStaticVectors
from .lstm import BiLSTM
from .rows import Array, Backprop, Rows, Words


def Stack(name: str, layers: list[Model], **heads: Model) -> Model[Words, Rows]:
    """The heads are among its layers so that they are saved and updated, but it does not run them.

    A tok2vec that the first layer wraps becomes the reference "tok2vec".
    """
    refs = heads | ({"tok2vec": layers[0].layers[0]} if layers[0].name == "from_docs" else {})
    attrs = {"depth": len(layers)}
    return Model(
        name, _forward, init=_init, layers=[*layers, *heads.values()], refs=refs, attrs=attrs
    )


def embedding(
    width: int,
    attributes: Sequence[str],
    knowledge: str | None,
    static_vectors: bool,
    **options: Any,
) -> Model[Words, Rows]:
    with plain_in_spacy_command():
        embed = Embed(width, attributes, knowledge, **options)
    return WithStaticVectors(embed) if static_vectors else embed


def bilstms(width: int, hidden: int, depth: int) -> list[Model]:
    """Each with dropout before it, and the last with dropout after it too."""
    sizes = [width, *[2 * hidden] * (depth - 1)]
    return [*(layer for n_in in sizes for layer in (Dropout(), BiLSTM(n_in, hidden))), Dropout()]


def check_sizes(**sizes: int) -> None:
    with plain_in_spacy_command():
        for name, size in sizes.items():
            if size < 1:
                raise ClassicError(f"{name} is {size}, but must be at least 1.")


def _init(model: Model, X: Words | None = None, Y: object = None) -> None:
    first, *rest = model.layers
    first.initialize(X=X)
    if model.has_ref("tok2vec"):  # some know their width only now
        rest[0].set_dim("nI", model.get_ref("tok2vec").get_dim("nO"))
    for layer in rest:
        layer.initialize(Y=Y)


def _forward(model: Model, words: Words | list[Doc], is_train: bool) -> tuple[Rows, Backprop]:
    """Components give it Words. spaCy's tools give any component's network Docs."""
    value, backprops = Words.of(words) if isinstance(words, list) else words, []
    for layer in model.layers[: model.attrs["depth"]]:
        value, backprop = layer(value, is_train)
        backprops.append(backprop)

    def backprop_all(gradient: Array) -> Array:
        for backprop in reversed(backprops):
            gradient = backprop(gradient)
        return gradient

    return value, backprop_all  # type: ignore[return-value]
