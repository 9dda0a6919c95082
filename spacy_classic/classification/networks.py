"""Architectures for spaCy's own `textcat` and `textcat_multilabel`.

Each gives every word a vector in its sentence, pools those over the Doc, and classifies the
result. spaCy shows a model only ten Docs at first, so the embeddings are hashed.
"""

from collections.abc import Sequence

from spacy.tokens import Doc
from thinc.api import Dropout, Model, chain
from thinc.types import ArrayXd, Ragged

from ..core.batch import Batch
from ..errors import ClassicError, plain_in_spacy_command
from ..layers.arrays import Backprop, unset_dim
from ..layers.dense import Dense, Window
from ..layers.devices import Placement
from ..layers.encoders import bilstms, check_sizes, embedding
from ..layers.from_docs import FromDocs, require_tensors
from ..layers.packed import set_precision
from ..layers.pooling import max_pool, mean_pool
from ..layers.ragged import make_ragged
from ..layers.words import Words
from ..lexical import BUNDLED

ATTRIBUTES = ("lower", "prefix4", "suffix3", "usual_cluster4", "vector")


def text_cnn(
    exclusive_classes: bool = True,
    width: int = 64,
    hidden: int = 192,
    reach: int = 1,
    rows: int = 50_000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
    quantize: bool = False,
    device: str = "auto",
) -> Model[list[Doc], ArrayXd]:
    """Return a text classifier with `hidden` filters on words up to `reach` away (Kim 2014)."""
    check_sizes(width=width, hidden=hidden, reach=reach, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=rows)
    encoder = chain(embed, Dropout(), Window(reach), Dense(hidden, relu=True))
    return _classifier(encoder, hidden, exclusive_classes, quantize, device)


def text_bilstm(
    exclusive_classes: bool = True,
    width: int = 64,
    hidden: int = 64,
    depth: int = 1,
    rows: int = 50_000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
    quantize: bool = False,
    device: str = "auto",
) -> Model[list[Doc], ArrayXd]:
    """Return a text classifier with `depth` BiLSTMs of `hidden` units (Conneau et al. 2017)."""
    check_sizes(width=width, hidden=hidden, depth=depth, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=rows)
    return _classifier(
        chain(embed, *bilstms(hidden, depth)), 2 * hidden, exclusive_classes, quantize, device
    )


def tok2vec_classifier(tok2vec: Model, exclusive_classes: bool = True) -> Model[list[Doc], ArrayXd]:
    """Return a text classifier on the mean of the words' vectors from any tok2vec or listener."""
    network = _classifier(FromDocs(tok2vec), None, exclusive_classes, False, "gpu")
    network.set_ref("tok2vec", tok2vec)
    return network


def _classifier(
    encoder: Model, width: int | None, exclusive: bool, quantize: bool, device: str
) -> Model:
    network = Model(
        "text_classifier",
        _forward,
        init=_init,
        layers=[encoder, Dropout(), Dense(nI=width)],
        dims={"nO": None},
        attrs={"multi_label": not exclusive, "placement": Placement(device)},
    )
    set_precision(network, quantize=quantize)
    return network


def _init(model: Model, X: list[Doc], Y: ArrayXd) -> None:
    encoder, _, output = model.layers
    if not model.attrs["multi_label"] and bool((Y.sum(axis=1) > 1.5).any()):
        with plain_in_spacy_command():
            raise ClassicError(
                "A text has several labels. Set the model's exclusive_classes to false."
            )
    model.attrs["placement"].place(model, learns=True)
    encoder.initialize(X=X)
    unset_dim(output, "nO")  # it may have had other labels
    if not output.has_dim("nI"):
        output.set_dim("nI", encoder.layers[0].get_dim("nO"))
    output.initialize(Y=Y)
    model.set_dim("nO", Y.shape[1], force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[ArrayXd, Backprop]:
    model.attrs["placement"].place(model, learns=is_train)
    ops, xp, (encoder, dropout, output) = model.ops, model.ops.xp, model.layers
    batch, pool = Batch(docs), mean_pool if encoder.name == "from_docs" else max_pool
    if pool is mean_pool and not is_train:
        require_tensors(model, docs, "The text classifier")
    texts = batch.texts()
    words, backprop_words = encoder(Words(docs, batch.words, texts.sentences), is_train)
    pooled, backprop_pooling = pool(ops, make_ragged(ops, words.dataXd, texts.offsets))
    kept, backprop_dropout = dropout(pooled, is_train)
    scores, backprop_output = output(kept, is_train)
    if model.attrs["multi_label"]:
        p = (1 + xp.tanh(scores / 2)) / 2
    else:
        p = xp.exp(scores - scores.max(axis=1, keepdims=True))
        p /= p.sum(axis=1, keepdims=True)

    def backprop(d_p: ArrayXd) -> list:
        """spaCy passes p less the truth, which is the log loss's gradient by the scores."""
        d_texts = backprop_pooling(backprop_dropout(backprop_output(d_p)))
        return backprop_words(Ragged(d_texts.dataXd, words.lengths))

    return p, backprop
