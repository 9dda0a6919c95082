"""The architectures of the neural tagger and entity recogniser.

Each is a chain of layers from words to a score for each label, and then a CRF's transitions.
"""

from collections.abc import Sequence

from thinc.api import Dropout, Model

from ..lexical import BUNDLED
from .crf import CRFTransitions
from .dense import Dense, Window
from .embed import ATTRIBUTES
from .encoders import bilstms, check_sizes, embedding, named_chain
from .from_docs import FromDocs


def window_classifier(
    width: int = 96,
    hidden: int = 256,
    reach: int = 2,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """Return a labeller with one hidden layer over the words up to `reach` away.

    It follows Collobert et al. (2011).
    """
    check_sizes(width=width, hidden=hidden, reach=reach)
    embed = embedding(width, attributes, knowledge, static_vectors)
    encode = [Window(reach), Dense(hidden, relu=True), Dropout()]
    return named_chain(
        "labeller", embed, Dropout(), *encode, Dense(), crf=CRFTransitions(learned=False)
    )


def bilstm_crf(
    width: int = 96,
    hidden: int = 128,
    depth: int = 1,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """Return a CRF over `depth` BiLSTMs of `hidden` units each way (Huang, Xu and Yu 2015)."""
    check_sizes(width=width, hidden=hidden, depth=depth)
    embed = embedding(width, attributes, knowledge, static_vectors)
    return named_chain(
        "labeller", embed, *bilstms(hidden, depth), Dropout(), Dense(), crf=CRFTransitions()
    )


def tok2vec_crf(tok2vec: Model) -> Model:
    """Return a CRF over any of spaCy's tok2vec layers, or a listener to one."""
    return named_chain("labeller", FromDocs(tok2vec), Dense(), crf=CRFTransitions())
