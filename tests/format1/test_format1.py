"""What the first release saved opens whole, and gives what it gave then. See make.py."""

import json
from importlib.metadata import distribution
from pathlib import Path
from zipfile import ZipFile

import pytest
import spacy
from spacy.tokens import DocBin

import answers
import spacy_classic
from spacy_classic.lexical import load_knowledge

# spaCy warns of a pipeline that a later release of it saved.
pytestmark = pytest.mark.filterwarnings(r"ignore:\[W095\]")

HERE = Path(__file__).parent
PIPELINES = sorted(path.stem for path in HERE.glob("*.zip") if "." not in path.stem)


def unpacked(name, folder):
    """The saved file or folder, and what it gave."""
    with ZipFile(HERE / f"{name}.zip") as archive:
        archive.extractall(folder)
    return folder / name, json.loads((folder / "answers.json").read_bytes())


@pytest.mark.parametrize("name", PIPELINES)
def test_a_pipeline_gives_the_same_also_when_saved_again(name, tmp_path, monkeypatch):
    monkeypatch.setattr("spacy_classic.io.storage.LARGE", 64)  # so that its arrays are mapped
    # These small networks link "the food" to "she", which the rules of agreement now forbid.
    monkeypatch.setattr("spacy_classic.coref.clusters.Entity.agrees", lambda *_: True)
    path, expected = unpacked(name, tmp_path)
    nlp = spacy.load(path)
    answers.assert_same(answers.pipeline_answers(nlp), expected)
    nlp.to_disk(tmp_path / "again")
    answers.assert_same(answers.pipeline_answers(spacy.load(tmp_path / "again")), expected)


def test_a_pipeline_opens_from_bytes(tmp_path):
    _, expected = unpacked("ngram_lm", tmp_path)
    nlp = spacy.blank("xx")
    nlp.add_pipe("classic_ngram_lm")
    nlp.from_bytes((tmp_path / "pipeline.bytes").read_bytes())
    answers.assert_same(answers.pipeline_answers(nlp), expected)


def test_a_binary_language_model(tmp_path):
    path, expected = unpacked("language.model", tmp_path)
    answers.assert_same(answers.language_model_answers(spacy.blank("xx"), path), expected)


def test_an_aligner_from_the_command(tmp_path):
    path, expected = unpacked("aligner.model", tmp_path)
    nlp = spacy.blank("xx")
    nlp.add_pipe("classic_aligner").load(path)
    answers.assert_same(answers.pipeline_answers(nlp), expected)


def test_word_knowledge(tmp_path):
    path, expected = unpacked("words.model", tmp_path)
    answers.assert_same(answers.knowledge_answers(load_knowledge(path)), expected)


def test_docs(tmp_path):
    path, expected = unpacked("docs.spacy", tmp_path)
    spacy_classic.register_extensions()
    docs = DocBin().from_disk(path).get_docs(spacy.blank("en").vocab)
    answers.assert_same(list(map(answers.doc_answers, docs)), expected)
    assert {name for doc in expected for name in doc["spans"]} >= set(answers.VIEWS)


def test_the_fixtures_cover_the_releases_22_factories_and_29_architectures():
    configs = "".join(
        ZipFile(HERE / f"{name}.zip").read(f"{name}/config.cfg").decode() for name in PIPELINES
    )
    entry_points = distribution("spacy-classic").entry_points
    for group, number in [("spacy_factories", 22), ("spacy_architectures", 29)]:
        assert (
            sum(f'"{name}"' in configs for name in entry_points.select(group=group).names) == number
        )


def test_a_damaged_binary_language_model(tmp_path):
    path, _ = unpacked("language.model", tmp_path)
    good = path.read_bytes()
    for data, cause in [(good[:20], "cut short"), (good[:-1] + b"?", "checksum")]:
        path.write_bytes(data)
        with pytest.raises(spacy_classic.ClassicError, match=cause):
            answers.language_model_answers(spacy.blank("xx"), path)
