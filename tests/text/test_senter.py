import textwrap
from random import Random

import pytest
from spacy.tokens import Doc
from spacy.training import Example

from helpers import STORY, blank, examples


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


def test_it_learns_from_docs_of_one_sentence():
    nlp = blank("classic_senter", lang="xx")
    texts = [f"{name} {verb}." for name in ("Ann", "Bo", "Cy") for verb in ("ran", "sat", "ate")]
    nlp.initialize(lambda: [paragraph(nlp, text) for text in texts * 3])
    assert sentences(nlp, "Bo ate. Di ran.") == ["Bo ate.", "Di ran."]


def test_it_learns_from_long_paragraphs_without_punctuation():
    nlp, random = blank("classic_senter", lang="xx"), Random(0)
    texts = [" ".join([*random.choices("abcdefg", k=20), "end"]) for _ in range(300)]
    nlp.initialize(lambda: [paragraph(nlp, *texts[i::4]) for i in range(4)])
    assert sentences(nlp, " ".join(texts[:9])) == texts[:9]


def test_moving_a_boundary_unsets_the_arcs_across_it():
    nlp = blank("classic_senter", overwrite=True)
    words = ["We", "sat", ".", "We", "ate", ".", "We", "left", "."]
    deps = ["nsubj", "ROOT", "punct", "nsubj", "conj", "punct", "nsubj", "ROOT", "punct"]
    doc = nlp(Doc(nlp.vocab, words, heads=[1, 1, 1, 4, 1, 1, 7, 7, 7], deps=deps))
    assert [sent.start for sent in doc.sents] == [0, 3, 6]
    assert [token.dep_ for token in doc] == [""] * 6 + deps[6:]


def test_templates_can_read_an_earlier_pipes_tags():
    nlp = blank("classic_hmm_tagger", "classic_senter", model={"templates": ["TAG[-1]"]})
    nlp.initialize(lambda: examples(nlp))
    assert sentences(nlp, "We walked. He smiled.") == ["We walked.", "He smiled."]
