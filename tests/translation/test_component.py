from zipfile import ZipFile

import pytest
import spacy

from helpers import ROOT, blank, examples, run, trained
from spacy_classic import ClassicError
from spacy_classic.io import storage
from spacy_classic.translation.phrases import WEIGHTS

NAME = "classic_translator"


@pytest.fixture
def nlp():
    return trained(NAME)


def phrases(doc):
    return [(span.text, span.label_) for span in doc.spans["translation"]]


def test_the_phrases_make_the_translation(nlp):
    doc = nlp("The  Zorblax is red")
    assert doc._.translation.endswith(" Zorblax est rouge")
    assert ("Zorblax", "Zorblax") in phrases(doc)
    assert " ".join(target for _, target in phrases(doc)) == doc._.translation
    assert nlp("")._.translation == ""


def test_nbest(nlp):
    doc = nlp("the old boat is red")
    ranked = nlp.get_pipe(NAME).nbest(doc, 5)
    assert " ".join(ranked[0][0].words) == doc._.translation
    assert len({tuple(found.words) for found, _ in ranked}) == 5
    assert [score for _, score in ranked] == sorted((score for _, score in ranked), reverse=True)


def test_a_glossary_forces_its_longest_term_and_is_saved(nlp, tmp_path):
    (tmp_path / "terms.csv").write_text("Terms\n\nSource;Target\nboat;navire\nRed Boat;Le Rouge\n")
    nlp.get_pipe(NAME).add_glossary(tmp_path / "terms.csv")
    nlp.to_disk(tmp_path)
    (tmp_path / "terms.csv").unlink()
    nlp = spacy.load(tmp_path)
    assert ("boat", "navire") in phrases(nlp("the boat is red"))
    nlp.get_pipe(NAME).add_glossary({"notable": "insigne", "e-mail": "courriel"})
    assert "insigne" not in nlp("not able")._.translation
    assert nlp("E - Mail")._.translation == nlp("e-mail")._.translation == "courriel"
    doc = nlp("old " * 63 + "red boat is old")
    assert ("red boat", "Le Rouge") in phrases(doc)
    assert doc.spans["translation"].attrs["in_pieces"]
    with pytest.raises(ClassicError, match="two translations"):
        nlp.get_pipe(NAME).add_glossary({"a": "un", "A": "une"})


def test_tuning_mends_a_bad_weight(monkeypatch):
    monkeypatch.setitem(WEIGHTS, "distortion", 3.0)
    nlp, scores = blank(NAME), []
    data = examples(nlp)
    for dev in (None, lambda _: data):
        nlp.get_pipe(NAME).initialize(lambda: data, nlp=nlp, dev=dev)
        scores.append(nlp.evaluate(data)["bleu"])
    assert scores[1] > scores[0] + 0.05


def test_the_command(nlp, tmp_path):
    def translate(*options):
        text = b"the boat is old\r\n\r\nthe house is red"
        return run("spacy_classic", "translate", tmp_path, *options, input=text).stdout.decode()

    nlp.to_disk(tmp_path)
    assert translate() == "le bateau est vieux\n\nla maison est rouge\n"
    assert [line[0] for line in translate("--nbest", 2).splitlines()] == list("00122")
    assert translate("--word-by-word").split()[1:3] == ["bateau", "est"]


def test_a_translator_of_the_first_release_keeps_its_features(tmp_path):
    with ZipFile(ROOT / "tests/format1/translator.zip") as archive:
        data = archive.read(f"translator/{NAME}/weights.model")
    translator = blank(NAME).get_pipe(NAME).from_bytes(data)
    assert list(translator.weights) == list(WEIGHTS)
    assert not translator.rescorers
    translator.from_bytes(storage.dumps(NAME, {"glossary": [["boat", "navire"]]}))
    assert translator.find_model() is None


def test_reordering_by_distance_alone():
    nlp = blank(NAME, model={"lexicalized_reordering": False})
    nlp.initialize(lambda: examples(nlp))
    assert list(nlp.get_pipe(NAME).weights) == list(WEIGHTS)
    assert nlp("the boat is red")._.translation == "le bateau est rouge"
