"""The parts that the architectures share."""

from collections.abc import Sequence

from thinc.api import Dropout, Model, chain
from thinc.types import Ragged

from ..errors import ClassicError, plain_in_spacy_command
from .embed import Embed
from .from_docs import WithStaticVectors
from .lstm import BiLSTM
from .words import Input


def named_chain(name: str, *layers: Model, **refs: Model) -> Model:
    """Return thinc's `chain` of the layers and then of the refs, by the name that is given."""
    network = chain(*layers, *refs.values())
    network.name = name
    if layers[0].name == "from_docs":  # where spaCy looks for a listener
        refs["tok2vec"] = layers[0].layers[0]
    for ref, layer in refs.items():
        network.set_ref(ref, layer)
    return network


def embedding(
    width: int,
    attributes: Sequence[str],
    knowledge: str | None,
    static_vectors: bool,
    *,
    columns: bool = False,
    rows: int = 0,
) -> Model[Input, Ragged]:
    """Return an Embed for a config's settings, perhaps with the pipeline's pretrained vectors."""
    with plain_in_spacy_command():
        embed = Embed(width, attributes, knowledge, columns=columns, rows=rows)
    return WithStaticVectors(embed) if static_vectors else embed


def bilstms(hidden: int, depth: int) -> list[Model]:
    """Return `depth` BiLSTMs with `hidden` units in each direction, each with dropout before it."""
    return [layer for _ in range(depth) for layer in (Dropout(), BiLSTM(2 * hidden))]


def check_sizes(**sizes: int) -> None:
    """Refuse a setting that is less than 1, by its name."""
    with plain_in_spacy_command():
        for name, size in sizes.items():
            if size < 1:
                raise ClassicError(f"{name} is {size}, but must be at least 1.")
