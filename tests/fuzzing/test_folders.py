"""A search index or a published encoder with one wrong value is refused, or does no harm."""

import json
import shutil
import warnings
from contextlib import suppress

import pytest
import spacy
from safetensors.numpy import load_file, save_file

from fuzzing.damage import damages, some
from helpers import STORY
from spacy_classic import ClassicError
from spacy_classic.io import storage
from spacy_classic.search import Index, folder, segments
from tiny_models import write_model


def use_index(path):
    index = Index.load(path)
    for options in ({}, {"feedback": False}, {"relevant": index.ids[:1]}):
        [hit.row() for hit in index.search("the boat in the harbour", **options)]
    [index[id] for id in index.ids]
    index.add(["A new boat."])
    index.compact()


def use_encoder(path):
    nlp = spacy.blank("en")
    nlp.add_pipe("classic_transformer", config={"model": {"name": str(path)}})
    return nlp("the boat is old").vector, nlp("the boat " * 100).ents


@pytest.mark.parametrize(("kind", "name"), [(folder.KIND, folder.LIST), (segments.KIND, "1-*")])
def test_a_damaged_index(kind, name, tmp_path):
    index = Index.build([STORY, "A boat.", "The harbour.", "A cat."], [0, 1, "a", "b"])
    index.remove("b")
    index.save(tmp_path)
    (file,) = tmp_path.glob(name)
    use_index(tmp_path)
    for damage, make in some(damages(storage.loads(kind, file.read_bytes()))):
        print(damage)  # the last is the one that failed
        file.write_bytes(storage.dumps(kind, make()))
        with suppress(ClassicError), warnings.catch_warnings(action="ignore"):
            use_index(tmp_path)


@pytest.mark.parametrize("name", ["config.json", "tokenizer.json", "model.safetensors"])
@pytest.mark.parametrize("family", ["bert", "distilbert", "roberta"])
def test_a_damaged_encoder(family, name, tmp_path):
    whole = write_model(tmp_path / "whole", family, "tokens")
    is_json = name.endswith(".json")
    state = json.loads((whole / name).read_bytes()) if is_json else load_file(whole / name)
    use_encoder(whole)
    for number, (damage, make) in enumerate(some(damages(state))):
        print(damage)
        path, other = shutil.copytree(whole, tmp_path / str(number)), make()
        if is_json:
            (path / name).write_text(json.dumps(other))
        else:
            save_file({k: v.copy() for k, v in other.items() if hasattr(v, "shape")}, path / name)
        with suppress(ClassicError), warnings.catch_warnings(action="ignore"):
            use_encoder(path)
        shutil.rmtree(path)
