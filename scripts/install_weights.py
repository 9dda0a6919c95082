"""Usage: install_weights.py english|senses|coref|qa

Copy what the steps of the workflow `bundle` have trained into the package's source.
"""

import sys
from pathlib import Path

import numpy as np

from spacy_classic.core import word_vectors
from spacy_classic.coref.network import mention_ranker
from spacy_classic.features.factorization import unit_rows
from spacy_classic.io import storage
from spacy_classic.io.files import replacing
from spacy_classic.layers.embed import share_knowledge
from spacy_classic.lexical import BUNDLED, load_knowledge
from spacy_classic.vectors import Vectors

ROOT = Path(__file__).parents[1]
TRAINING, MODELS = ROOT / "training", ROOT / "spacy_classic" / "models"
PIPES = {  # the trained pipelines, each with the pipes that are taken from it
    "english": {
        "en/pipeline": ("crf_tagger", "lemmatizer", "dep_parser"),
        **{f"en/{name}": (name,) for name in ("senter", "hmm_tagger", "memm_tagger")},
        **{f"en/{name}": (name,) for name in ("ner", "chunker")},
        **{f"en/{name}": (name,) for name in ("pcfg_parser", "history_parser")},
        "en_web/parser": ("crf_tagger", "dep_parser"),
        "en_web/lemmatizer": ("lemmatizer",),
    },
    "senses": {"senses/lesk": ("lesk",), "senses/wsd": ("wsd",)},
    "coref": {"english-coref/coref": ("coref",)},
    "qa": {"english-qa/qa": ("qa",)},
}
N_VECTORS, DIMENSIONS = 60_000, 96
WHITENING = 0.25  # each principal component is divided by this power of its variance
STEPS = 1.6  # a vector is stored in steps of its typical coordinate divided by this


def install(kind: str, state: storage.State, bundle: str = "en") -> None:
    storage.save(kind, state, MODELS / bundle / kind / storage.MODEL_FILE, level=storage.TIGHT)


def install_pipe(folder: Path, bundle: str) -> None:
    """A bundled model refers to the bundled tagger and knowledge, and keeps no copy of its own."""
    state = storage.load(folder.name, folder / storage.MODEL_FILE)
    if "tagger" in state and state["tag_scheme"]:
        state["tagger"] = BUNDLED if bundle == "en" else f"{BUNDLED} {bundle}"
    if state.get("knowledge"):
        state["knowledge"] = state["settings"]["knowledge"] = BUNDLED
    if state.get("boundaries"):
        state["boundaries"]["knowledge"] = BUNDLED
    if "lesk" in state:
        state["lesk"]["knowledge"] = state["settings"]["knowledge"] = BUNDLED
        state["lesk"] = BUNDLED if "classifiers" in state else state["lesk"]
    if "network" in state:
        state["network"] = compact(state["network"])
    install(folder.name, state, bundle)


def install_words() -> None:
    """The tokenizer, the word knowledge, and the main components of both kinds of vector."""
    with replacing(MODELS / "en" / "classic_tokenizer" / storage.MODEL_FILE) as file:
        file.write((TRAINING / "en" / "pipeline" / "model-best" / "tokenizer").read_bytes())
    knowledge = load_knowledge(TRAINING / "en" / "word_knowledge" / storage.MODEL_FILE)
    install("word_knowledge", {**knowledge.state, "compress": True})
    both = [Vectors.load(path, limit=N_VECTORS) for path in sorted(TRAINING.glob("en/vectors/*"))]
    units = [unit_rows(vectors.table) for vectors in both]
    joined = np.hstack([unit_rows(table - table.mean(axis=0)) for table in units])
    variances, axes = (array[..., -DIMENSIONS:] for array in np.linalg.eigh(joined.T @ joined))
    table = unit_rows(joined @ axes / variances**WHITENING)
    words = both[0].words
    usual = {change(word) for word in words for change in (str, str.upper, str.capitalize)}
    spellings = [w for w in knowledge.words if w not in usual and w.lower() in usual]
    levels = np.rint(table * np.sqrt(DIMENSIONS) * STEPS).astype(np.int8)
    state = {"words": words, "levels": levels, "spellings": spellings, "compress": True}
    install(word_vectors.KIND, state)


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


def main(part: str) -> None:
    if part == "english":
        install_words()
    for trained, pipes in PIPES[part].items():
        for pipe in pipes:
            bundle = "en_web" if trained.startswith("en_web") else "en"
            install_pipe(TRAINING / trained / "model-best" / f"classic_{pipe}", bundle)


if __name__ == "__main__":
    main(sys.argv[1])
