import pytest
from spacy.util import ignore_error

import spacy_classic
from helpers import blank
from spacy_classic import ClassicError

TEXTS = ["One.", "Two.", "Three."]


def failing(monkeypatch, is_faulty):
    nlp = blank("classic_senter")
    pipe = nlp.get_pipe("classic_senter")
    annotate = pipe.annotate

    def annotate_or_fail(docs, model):
        if is_faulty(docs):
            raise RuntimeError(f"failed on {len(docs)}")
        annotate(docs, model)

    monkeypatch.setattr(pipe, "annotate", annotate_or_fail)
    return nlp


def test_a_fault_in_batching_is_raised(monkeypatch):
    nlp = failing(monkeypatch, lambda docs: len(docs) > 1)
    with pytest.raises(RuntimeError, match="failed on 3"):
        list(nlp.pipe(TEXTS))
    nlp.set_error_handler(ignore_error)
    assert [doc.text for doc in nlp.pipe(TEXTS)] == TEXTS


def test_an_error_handler_loses_only_the_doc_at_fault(monkeypatch):
    nlp, lost = failing(monkeypatch, lambda docs: "Two." in map(str, docs)), []
    with pytest.raises(RuntimeError, match="failed on 1"):
        list(nlp.pipe(TEXTS))
    nlp.set_error_handler(lambda name, pipe, docs, error: lost.extend(map(str, docs)))
    assert ([doc.text for doc in nlp.pipe(TEXTS)], lost) == (["One.", "Three."], ["Two."])


@pytest.mark.parametrize("option", ["exclude", "disable", "enable"])
def test_load_refuses_a_pipe_that_it_lacks(option):
    with pytest.raises(ClassicError, match=f"`{option}` names 'parser'.*'classic_dep_parser'"):
        spacy_classic.load(**{option: ["parser"]})
    with pytest.raises(ClassicError, match=r"'tok2vec'.*It has classic_senter, "):
        spacy_classic.load(**{option: "tok2vec"})


def test_load_refuses_settings_for_a_pipe_that_it_lacks():
    with pytest.raises(ClassicError, match="`config` names 'parser'"):
        spacy_classic.load(config={"components": {"parser": {"beam": 1}}})


def test_spacy_sees_what_the_pipes_need():
    assert not any(spacy_classic.load().analyze_pipes()["problems"].values())
    problems = blank("classic_coref", "classic_aspects").analyze_pipes()["problems"]
    assert "token.dep" in problems["classic_coref"]
    assert "doc._.sentiment" in problems["classic_aspects"]
