"""Usage: install_weights.py TRAINED FOLDER

Bundle in FOLDER the word knowledge in TRAINED, and the weights of the pipelines there.
"""

import sys
from pathlib import Path

from spacy.util import load_config

from spacy_classic.core import storage
from spacy_classic.core.files import replacing
from spacy_classic.lexical import BUNDLED


def main(trained: Path, folder: Path) -> None:
    patterns = (f"{place}/{storage.MODEL_FILE}" for place in ("word_knowledge", "*/model-best/*"))
    for source in (path for pattern in patterns for path in trained.glob(pattern)):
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
        with replacing(folder / kind / storage.MODEL_FILE) as file:
            file.write(storage.dumps(kind, state))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
