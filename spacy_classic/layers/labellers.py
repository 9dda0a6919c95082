"""The architectures of the neural tagger and entity recogniser.

Each is a stack of layers from words to a score for each label, and a CRF that gives the loss.
"""

from collections.abc import Sequence

from numpy import ndarray
from thinc.api import Model

from ..errors import ClassicError, plain_in_spacy_command
from ..lexical import BUNDLED
from .crf import CRF
from .dense import Dense, Dropout, Window
from .embed import ATTRIBUTES, Embed
from .from_docs import FromDocs, WithStaticVectors
from .lstm import BiLSTM
from .rows import Array, Backprop, Rows, Words


def window_classifier(
    width: int = 96,
    hidden: int = 256,
    reach: int = 2,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """One hidden layer over the words up to `reach` away (Collobert et al. 2011)."""
    embed = _embed(width, attributes, knowledge, static_vectors, hidden=hidden, reach=reach)
    encode = [Window(reach), Dense((2 * reach + 1) * width, hidden, relu=True), Dropout()]
    return _labeller([embed, Dropout(), *encode, Dense(hidden)], CRF(learned=False))


def bilstm_crf(
    width: int = 96,
    hidden: int = 128,
    depth: int = 1,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """`depth` BiLSTMs with `hidden` units in each direction (Huang, Xu and Yu 2015)."""
    layers = [_embed(width, attributes, knowledge, static_vectors, hidden=hidden, depth=depth)]
    for n_in in [width, *[2 * hidden] * (depth - 1)]:
        layers += [Dropout(), BiLSTM(n_in, hidden)]
    return _labeller([*layers, Dropout(), Dense(2 * hidden)], CRF())


def tok2vec_crf(tok2vec: Model) -> Model:
    """A CRF over any of spaCy's tok2vec layers, or a listener to one."""
    model = _labeller([FromDocs(tok2vec), Dense(None)], CRF())
    model.set_ref("tok2vec", tok2vec)
    return model


def _embed(
    width: int, attributes: Sequence[str], knowledge: str | None, static_vectors: bool, **sizes: int
) -> Model:
    with plain_in_spacy_command():
        for name, size in {"width": width, **sizes}.items():
            if size < 1:
                raise ClassicError(f"{name} is {size}, but must be at least 1.")
        embed = Embed(width, attributes, knowledge)
    return WithStaticVectors(embed) if static_vectors else embed


def _labeller(layers: list[Model], crf: Model) -> Model:
    """The CRF is among the layers so that it is saved and updated, but only training runs it."""
    return Model("labeller", _forward, init=_init, layers=[*layers, crf], refs={"crf": crf})


def _init(model: Model, X: Words | None = None, Y: ndarray | None = None) -> None:
    first, *rest = model.layers
    first.initialize(X=X)
    if model.has_ref("tok2vec"):  # some know their width only now
        rest[0].set_dim("nI", model.get_ref("tok2vec").get_dim("nO"))
    for layer in rest:
        layer.initialize(Y=Y)


def _forward(model: Model, words: Words, is_train: bool) -> tuple[Rows, Backprop]:
    value, backprops = words, []
    for layer in model.layers[:-1]:
        value, backprop = layer(value, is_train)
        backprops.append(backprop)

    def backprop_all(gradient: Array) -> None:
        for backprop in reversed(backprops):
            gradient = backprop(gradient)

    return value, backprop_all  # type: ignore[return-value]
