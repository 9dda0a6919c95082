"""Architectures for spaCy's own `textcat` and `textcat_multilabel`.

Each gives every word a vector in its sentence, takes the largest value of each coordinate over the
Doc, and classifies that. spaCy shows a model only ten Docs at first, so the embeddings are hashed.
"""

from collections.abc import Sequence

from spacy.tokens import Doc
from thinc.api import Dropout, Model, chain
from thinc.types import ArrayXd, Ragged

from ..core.batch import Batch
from ..layers.arrays import Backprop, unset_dim
from ..layers.dense import Dense, Window
from ..layers.encoders import bilstms, check_sizes, embedding
from ..layers.pooling import max_pool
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
) -> Model[list[Doc], ArrayXd]:
    """Return a text classifier with `hidden` filters on words up to `reach` away (Kim 2014)."""
    check_sizes(width=width, hidden=hidden, reach=reach, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=rows)
    encoder = chain(embed, Dropout(), Window(reach), Dense(hidden, relu=True))
    return _classifier(encoder, hidden, exclusive_classes)


def text_bilstm(
    exclusive_classes: bool = True,
    width: int = 64,
    hidden: int = 64,
    depth: int = 1,
    rows: int = 50_000,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model[list[Doc], ArrayXd]:
    """Return a text classifier with `depth` BiLSTMs of `hidden` units (Conneau et al. 2017)."""
    check_sizes(width=width, hidden=hidden, depth=depth, rows=rows)
    embed = embedding(width, attributes, knowledge, static_vectors, rows=rows)
    return _classifier(chain(embed, *bilstms(hidden, depth)), 2 * hidden, exclusive_classes)


def _classifier(encoder: Model, width: int, exclusive: bool) -> Model:
    return Model(
        "text_classifier",
        _forward,
        init=_init,
        layers=[encoder, Dropout(), Dense(nI=width)],
        dims={"nO": None},
        attrs={"multi_label": not exclusive},
    )


def _init(model: Model, X: list[Doc], Y: ArrayXd) -> None:
    encoder, _, output = model.layers
    encoder.initialize(X=X)
    unset_dim(output, "nO")  # it may have had other labels
    output.initialize(Y=Y)
    model.set_dim("nO", Y.shape[1], force=True)


def _forward(model: Model, docs: list[Doc], is_train: bool) -> tuple[ArrayXd, Backprop]:
    ops, xp, (encoder, dropout, output) = model.ops, model.ops.xp, model.layers
    batch = Batch(docs)
    texts = batch.texts()
    words, backprop_words = encoder(Words(docs, batch.words, texts.sentences), is_train)
    pooled, backprop_pooling = max_pool(ops, make_ragged(ops, words.dataXd, texts.offsets))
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
