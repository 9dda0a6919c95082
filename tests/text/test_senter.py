import textwrap

import pytest
from spacy.tokens import Doc
from spacy.training import Example

from helpers import STORY, blank
from spacy_classic import ClassicError


def sentences(nlp, text):
    return [" ".join(sent.text.split()) for sent in nlp(text).sents]


@pytest.mark.parametrize(
    "expected",
    [
        ["We met Dr. Okafor at 5 p.m. on Friday.", "She was late."],
        ["“Is it far?” she asked.", "Nobody knew.", "“Then we walk,” he said."],
        ["It cost $3.50 (too much!) at the time.", "We paid."],
    ],
)
def test_english(expected):
    assert sentences(blank("classic_senter"), " ".join(expected)) == expected


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", " \n \t\n  ", "\n\n\n\n"])
def test_a_blank_line_always_ends_a_sentence(gap):
    assert sentences(blank("classic_senter"), f"We saw the{gap}boat") == ["We saw the", "boat"]


@pytest.mark.parametrize("width", [1, 25, 60])
def test_wrapping_changes_nothing(width):
    nlp, text = blank("classic_senter"), " ".join(STORY.split())
    wrapped = textwrap.fill(text, width, break_long_words=False, break_on_hyphens=False)
    assert sentences(nlp, wrapped) == sentences(nlp, text)


def paragraph(nlp, *texts):
    docs = [nlp.make_doc(text) for text in texts]
    for doc in docs:
        for token in doc:
            token.is_sent_start = token.i == 0
    gold = Doc.from_docs(docs)
    return Example(nlp.make_doc(gold.text), gold)


def test_it_learns_abbreviations():
    nlp, names = blank("classic_senter", lang="xx"), ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]
    data = [
        paragraph(nlp, f"See kpt. {a} ok.", "See the map.", f"{b} ran.")
        for a in names
        for b in names
    ]
    nlp.initialize(lambda: data)
    expected = ["See the kpt. Gus ok.", "See map.", "Gus ran."]
    assert sentences(nlp, " ".join(expected)) == expected


def test_lone_sentences_cannot_teach_it():
    nlp = blank("classic_senter")
    with pytest.raises(ClassicError, match="Put several in each Doc"):
        nlp.initialize(lambda: [paragraph(nlp, "One alone."), paragraph(nlp, "Another one.")])
