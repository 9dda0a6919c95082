"""Usage: install_weights.py FOLDER PIPELINE...   Bundle trained pipelines' weights in FOLDER."""

import sys
from pathlib import Path

from spacy_classic.core import storage
from spacy_classic.core.files import replacing


def main(folder: Path, *pipelines: Path) -> None:
    for pipeline in pipelines:
        for source in pipeline.glob(f"*/{storage.MODEL_FILE}"):
            factory = source.parent.name
            state = storage.loads(factory, source.read_bytes())
            if "tagger" in state:  # on Docs without tags, it is to run the bundled tagger
                state["tagger"] = "bundled"
            with replacing(folder / factory / storage.MODEL_FILE) as file:
                file.write(storage.dumps(factory, state))


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
