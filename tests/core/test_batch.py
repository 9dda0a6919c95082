import pytest
import spacy

from spacy_classic.core.batch import Batch

nlp = spacy.blank("en")


def split(*docs):
    sentences = Batch(docs).sentences()
    return [" ".join(run.spell(run.words)) for run, _ in sentences.runs(1)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rains. We stay.", ["It rains .", "We stay ."]),
        ("all lower. still split?! yes", ["all lower .", "still split ? !", "yes"]),
        ("Dr. Lee paid 3.50 for it... or so", ["Dr. Lee paid 3.50 for it ... or so"]),
        ('"Why?" she asked. "Go." He went.', ['" Why ? " she asked .', '" Go . "', "He went ."]),
        ("(It is late.) Sleep.", ["( It is late . )", "Sleep ."]),
        ("A title\n \nwrapped\nprose", ["A title", "wrapped prose"]),
        ("A title\r\n\r\nwrapped\r\nprose", ["A title", "wrapped prose"]),
        ("\n\n  Late start", ["Late start"]),
    ],
)
def test_the_rule_based_splitter(text, expected):
    assert split(nlp(text)) == expected


def test_rules_decide_only_what_the_doc_leaves_open():
    doc = nlp("One. Two three. Four")
    doc[2].is_sent_start, doc[3].is_sent_start = False, True
    assert split(doc) == ["One . Two", "three .", "Four"]


def test_a_start_on_whitespace_passes_to_the_next_word():
    doc = nlp("One\ntwo")
    doc[1].is_sent_start = True
    assert split(doc) == ["One", "two"]


def test_sentences_never_cross_docs():
    assert split(nlp("one"), nlp(""), nlp(" "), nlp(") two")) == ["one", ") two"]
