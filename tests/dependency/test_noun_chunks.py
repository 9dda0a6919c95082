import subprocess
import sys

import pytest
import spacy
from spacy.lang.en.syntax_iterators import noun_chunks as stock_rules
from spacy.tokens import Doc, DocBin

from helpers import STORY, blank, sentence
from spacy_classic.dependency import noun_chunks as module

TEXTS = [STORY, "Only John came.", '"The dog" barked.', "A picture of the dog", "cats and dogs"]


def chunks(part):
    return [chunk.text for chunk in part.noun_chunks]


def test_saved_docs_have_the_same_chunks_with_a_blank_vocabulary(english):
    docs = list(english.pipe(TEXTS))
    saved = DocBin().from_bytes(DocBin(docs=docs).to_bytes()).get_docs(spacy.blank("en").vocab)
    assert list(map(chunks, saved)) == list(map(chunks, docs))


def test_a_program_needs_no_call_for_that(english, tmp_path):
    DocBin(docs=[doc := english(STORY)]).to_disk(tmp_path / "d.spacy")
    code = (
        "import spacy\n"
        "(doc,) = spacy.tokens.DocBin().from_disk('d.spacy').get_docs(spacy.blank('xx').vocab)\n"
        "print(len(list(doc.noun_chunks)))"
    )
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path)
    assert int(printed) == len(chunks(doc))


def test_other_docs_get_what_spacy_gives():
    annotation = {"pos": ["ADV", "PROPN", "VERB"], "heads": [1, 2, 2]}
    doc = sentence(blank(), "Only John came", deps=["advmod", "nsubj", "ROOT"], **annotation)
    assert chunks(doc) == chunks(doc[:2]) == [doc[a:b].text for a, b, _ in stock_rules(doc)]
    assert chunks(doc) == ["Only John"]
    doc[1].dep_, doc.noun_chunks_iterator = "obj", lambda doc: [(2, 3, 0)]
    assert chunks(doc) == ["came"]
    with pytest.raises(NotImplementedError):
        chunks(Doc(spacy.blank("xx").vocab, ["a"]))
    with pytest.raises(ValueError, match="E029"):
        chunks(blank("classic_dep_parser").make_doc("No parse."))


def test_the_chunks_of_all_sentences_look_at_each_token_once(english, monkeypatch):
    doc, looked, is_noun = english(STORY * 3), [], module._is_noun
    expected = chunks(doc)
    monkeypatch.setattr(module, "_is_noun", lambda token: looked.append(token) or is_noun(token))
    assert [chunk for sent in doc.sents for chunk in chunks(sent)] == expected
    assert len(looked) == len(doc)


def test_a_span_has_the_chunks_that_lie_wholly_in_it(english):
    doc = english("Mary's old dog chased the cat.")
    assert (chunks(doc[:2]), chunks(doc[3:7]), chunks(doc[2:2])) == ([], ["the cat"], [])
