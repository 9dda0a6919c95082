"""Usage: install_weights.py TRAINED FOLDER

Bundle in FOLDER the word knowledge in TRAINED, and the weights of the pipelines there.
"""

import sys
from pathlib import Path

import numpy as np
from spacy.util import load_config

from spacy_classic.coref.network import mention_ranker
from spacy_classic.io import storage
from spacy_classic.io.files import replacing
from spacy_classic.layers.embed import share_knowledge
from spacy_classic.lexical import BUNDLED


def main(trained: Path, folder: Path) -> None:
    patterns = (f"{place}/{storage.MODEL_FILE}" for place in ("word_knowledge", "*/model-best/*"))
    with replacing(folder / "classic_tokenizer" / storage.MODEL_FILE) as file:
        file.write((trained / "pipeline" / "model-best" / "tokenizer").read_bytes())
    # In order, so that the senter that was trained alone replaces the pipeline's.
    for source in (path for pattern in patterns for path in sorted(trained.glob(pattern))):
        kind, config = source.parent.name, source.parents[1] / "config.cfg"
        if config.exists() and kind in load_config(config)["training"]["frozen_components"]:
            continue
        state = storage.loads(kind, source.read_bytes())
        # A bundled model refers to the bundled tagger and knowledge, and keeps no copy of its own.
        if "tagger" in state and state["tag_scheme"]:
            state["tagger"] = BUNDLED
        if state.get("knowledge"):
            state["knowledge"] = state["settings"]["knowledge"] = BUNDLED
        if "lesk" in state:
            state["lesk"]["knowledge"] = state["settings"]["knowledge"] = BUNDLED
            state["lesk"] = BUNDLED if "classifiers" in state else state["lesk"]
        if "network" in state:
            state["network"] = compact(state["network"])
        with replacing(folder / kind / storage.MODEL_FILE) as file:
            file.write(storage.dumps(kind, state))


def compact(data: bytes) -> bytes:
    """The default coreference network, with its weights rounded so that they compress."""
    network = mention_ranker().from_bytes(data)
    share_knowledge(network, True)
    for layer in network.walk():
        for name in filter(layer.has_param, set(layer.param_names) & set("EPWU")):
            weights = layer.get_param(name)
            step = 2 ** np.floor(np.log2(weights.std() / (2 if name == "E" else 16)))
            layer.set_param(name, (np.rint(weights / step) * step + 0).astype(np.float32))
    return network.to_bytes()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
