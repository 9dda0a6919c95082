"""The architectures of the neural tagger and entity recogniser.

Each is a stack of layers from words to a score for each label, and a CRF that gives the loss.
"""

from collections.abc import Sequence

from thinc.api import Model

from ..lexical import BUNDLED
from .crf import CRF
from .dense import Dense, Dropout, Window
from .embed import ATTRIBUTES
from .from_docs import FromDocs
from .stack import Stack, bilstms, check_sizes, embedding


def window_classifier(
    width: int = 96,
    hidden: int = 256,
    reach: int = 2,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """One hidden layer over the words up to `reach` away (Collobert et al. 2011)."""
    check_sizes(width=width, hidden=hidden, reach=reach)
    embed = embedding(width, attributes, knowledge, static_vectors)
    encode = [Window(reach), Dense((2 * reach + 1) * width, hidden, relu=True), Dropout()]
    return Stack("labeller", [embed, Dropout(), *encode, Dense(hidden)], crf=CRF(learned=False))


def bilstm_crf(
    width: int = 96,
    hidden: int = 128,
    depth: int = 1,
    attributes: Sequence[str] = ATTRIBUTES,
    knowledge: str | None = BUNDLED,
    static_vectors: bool = True,
) -> Model:
    """`depth` BiLSTMs with `hidden` units in each direction (Huang, Xu and Yu 2015)."""
    check_sizes(width=width, hidden=hidden, depth=depth)
    embed = embedding(width, attributes, knowledge, static_vectors)
    return Stack("labeller", [embed, *bilstms(width, hidden, depth), Dense(2 * hidden)], crf=CRF())


def tok2vec_crf(tok2vec: Model) -> Model:
    """A CRF over any of spaCy's tok2vec layers, or a listener to one."""
    return Stack("labeller", [FromDocs(tok2vec), Dense(None)], crf=CRF())
