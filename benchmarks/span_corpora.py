"""The corpora of entities and chunks, as one Doc for each sentence."""

import random
from pathlib import Path

from spacy.language import Language
from spacy.tokens import Doc

from measure import ROOT
from spacy_classic.formats.corpus import Corpus

FILES = {
    "uner": {"train": "uner-english-ewt/prerelease-2022-12-02/*-train.iob2"}
    | {split: f"uner-english-ewt/*-{split}.iob2" for split in ("dev", "test")},
    "wnut": {split: f"wnut-17/*{split}*" for split in ("train", "dev", "test")},
    "gum": {split: f"../training/entities/gum-{split}.iob2" for split in ("dev", "test")},
    "conll": {split: f"conll-2000/{split}.txt" for split in ("train", "test")},
}
# How many of UNER's sentences the learning curve trains on, and spaCy's steps on them.
CURVE = {100: 1000, 300: 1400, 1000: 2400, None: 5000}


def read(nlp: Language, corpus: str, split: str, size: int | None = None) -> list[Doc]:
    """With a size, that many sentences drawn at random. A smaller draw is part of a larger one."""
    file = path(corpus, split)
    docs = list(Corpus(file, ignore=["OTH"]).docs(file, nlp))
    if size:
        random.Random(0).shuffle(docs)
    return docs[:size]


def path(corpus: str, split: str) -> Path:
    for found in (ROOT / "assets").glob(FILES[corpus][split]):
        return found
    raise FileNotFoundError(f"There is no assets/{FILES[corpus][split]}. See docs/benchmarks.md.")
