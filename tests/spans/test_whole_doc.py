"""The mentions of a name in one Doc agree, and `recall` trades precision for recall."""

import pytest
from spacy.tokens import Span

from helpers import STORY, blank, entities
from spacy_classic import ClassicError


@pytest.fixture(scope="module")
def nlp():
    return blank("classic_ner")


@pytest.mark.parametrize(
    ("first", "second", "name", "label"),
    [
        ("The board hired Dana Frost.", "Frost covers the north.", "Frost", "PERSON"),
        (
            "Denzel Washington starred.",
            "Washington said that he was tired.",
            "Washington",
            "PERSON",
        ),
        ("Shares of Kestrel Holdings Inc. fell.", "Kestrel said no more.", "Kestrel", "ORG"),
        ("The mayor of Torvane, Ohio, resigned.", "Torvane was shocked.", "Torvane", "GPE"),
        ("He sued the Orkney Harbour Authority.", "Oha is not OHA.", "OHA", "ORG"),
    ],
)
def test_a_mention_follows_the_others(nlp, first, second, name, label):
    for text in (f"{first} {second}", f"{second} {first}"):
        assert (name, label) in entities(nlp(text))


def test_the_vote_can_be_turned_off_and_stays_within_a_doc(nlp):
    texts = ["Michael Jordan scored. It rained.", "They all talked about Jordan. It snowed."]
    assert entities(nlp(" ".join(texts)))[-1] == ("Jordan", "PERSON")
    assert entities(list(nlp.pipe(texts))[1]) == [("Jordan", "GPE")]
    alone = blank("classic_ner", whole_doc=False)
    assert entities(alone(" ".join(texts)))[-1] == ("Jordan", "GPE")


def test_a_sentence_that_is_sure_keeps_its_answer(nlp):
    doc = nlp("George Washington spoke. They later flew to Seattle, Washington, in May.")
    assert {("George Washington", "PERSON"), ("Washington", "GPE")} <= set(entities(doc))


@pytest.mark.parametrize(
    "text",
    [
        "Bank of America cut jobs. Bank holidays are rare.",
        "Target Corp. fell. Target prices were cut.",
        "Mark Twain spoke. Mark the date.",
    ],
)
def test_a_common_word_is_no_short_form(nlp, text):
    assert len(nlp(text).ents) == 1


def test_a_preset_entity_stays_and_votes(nlp):
    doc = nlp.make_doc("We saw Torvane. Torvane was shocked. Mr. Torvane left.")
    doc.set_ents([Span(doc, 2, 3, "ORG")], default="unmodified")
    assert entities(nlp(doc))[0] == ("Torvane", "ORG")


def test_recall_finds_more():
    def n_words(recall):
        return sum(map(len, blank("classic_ner", recall=recall)(STORY).ents))

    assert n_words(-8) < n_words(0) < n_words(8)
    with pytest.raises(ClassicError, match="recall is 100"):
        n_words(100)


def test_probabilities_and_reasons_count_recall(nlp):
    eager = blank("classic_ner", recall=2)
    doc = nlp("They met Harbour there.")
    plain, raised = (each.pipeline[0][1].marginals(doc)[2]["O"] for each in (nlp, eager))
    assert raised < plain
    assert "recall" in str(eager.pipeline[0][1].explain(eager("They met Anna.")[2], against="O"))
