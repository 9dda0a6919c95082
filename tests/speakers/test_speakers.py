"""Quotations in any style of marks, and who speaks them."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import DocBin

import spacy_classic
from helpers import assert_apart, blank
from spacy_classic.core.quotations import get_quoted


@pytest.fixture(scope="module", params=["alone", "in the pipeline"])
def nlp(request):
    if request.param == "alone":
        return blank("classic_speakers")
    pipes = ["classic_crf_tagger", "classic_dep_parser", "classic_ner", "classic_speakers"]
    return spacy_classic.load(enable=pipes, exclude="vectors")


def quotations(nlp, text):
    doc = nlp(text)
    return [(span.text, span.label_) for span in doc.spans["speakers"]]


def speakers(nlp, *paragraphs):
    return [label for _, label in quotations(nlp, "\n\n".join(paragraphs))]


@pytest.mark.parametrize("marks", ["“ ”", '" "', "‘ ’", "' '", "« »", "» «", "„ “", "` '", "`` ''"])
def test_any_style_of_marks(nlp, marks):
    first, second = (speech.join(marks.split()) for speech in ("I can't stay,", "It is late."))
    assert quotations(nlp, f"{first} said Anna. {second}") == [(first, "Anna"), (second, "Anna")]


def test_speech_after_a_dash(nlp):
    text = "— Come in, said Tom. It is cold.\n\n— Thank you, Anna replied."
    assert quotations(nlp, text) == [
        ("— Come in,", "Tom"),
        ("It is cold.", "Tom"),
        ("— Thank you,", "Anna"),
    ]


@pytest.mark.parametrize(
    "text",
    [
        "The boys' ball isn't Tom's.",
        "Get 'em in the '90s, rock 'n' roll.",
        "It is 5' 10\" tall.",
        "",
    ],
)
def test_apostrophes_and_inches_are_no_quotations(nlp, text):
    assert quotations(nlp, text) == []


def test_apostrophes_and_other_marks_inside_a_quotation(nlp):
    for speech in ["‘The boys’ ball is lost,’", "“He said ‘no’ to me,”"]:
        assert quotations(nlp, f"{speech} said Tom.") == [(speech, "Tom")]


@pytest.mark.parametrize(
    "speech", ["“One.\n\n“Two.\n\n“Three.”", "«One.\n\nTwo.»", '"One.\n\n"Two."']
)
def test_a_quotation_across_paragraphs(nlp, speech):
    assert quotations(nlp, f"Tom said: {speech}\n\nHe left.") == [(speech, "Tom")]


@pytest.mark.parametrize("broken", ['"It has no end.', 'It has no start."', "“It has no end."])
def test_a_lost_mark_spoils_one_paragraph(nlp, broken):
    text = f'{broken}\n\nThe rain fell.\n\n"Go," said Tom.\n\n"No," said Anna.'
    found = quotations(nlp, text)
    assert found[-2:] == [('"Go,"', "Tom"), ('"No,"', "Anna")]
    assert not any("rain" in speech for speech, _ in found)


@pytest.mark.parametrize(
    ("text", "speaker"),
    [
        ("“Go,” Mrs. Hale said to Tom.", "Mrs. Hale"),
        ("“Go!” cried the doctor.", "the doctor"),
        ("“Go,” said the dragon.", "the dragon"),
        ("“Go,” I said.", "I"),
        ("Anna looked at Tom and said, “Go.”", "Anna"),
        ("Anna looked at Tom and said:\n\n“Go.”", "Anna"),
        ("Anna put down her cup. “I must go.”", "Anna"),
        ("Anna waved to Tom. “Go,” he said.", "Tom"),
        ("Anna waved to Tom. “Go,” she said.", "Anna"),
        ('"It is over," Deputy Minister Ivan Petrov told reporters.', "Ivan Petrov"),
        ('"It is over," according to Jane Smith.', "Jane Smith"),
        ('Jane Smith said that the plan was "a mistake" from the start.', "Jane Smith"),
        ('Tom read "Moby Dick" twice.', ""),
        ("“Who is there?”", ""),
    ],
)
def test_the_speaker_of_one_quotation(nlp, text, speaker):
    assert speakers(nlp, text) == [speaker]


def test_turns(nlp):
    talk = ["“Tea?” asked Anna.", "“Yes,” said Tom.", "“Milk?”", "“No.”", "“Sugar?”"]
    assert speakers(nlp, *talk) == ["Anna", "Tom", "Anna", "Tom", "Anna"]
    assert [label for _, label in quotations(nlp, "\r\n".join(talk))] == speakers(nlp, *talk)


def test_whoever_is_called_answers(nlp):
    talk = ["“Hi,” said Tom.", "“Hello,” said Jack.", "“Tea, Tom?” asked Anna.", "“Yes.”"]
    assert speakers(nlp, *talk)[-1] == "Tom"


def test_the_parties_travel_and_follow_merged_tokens(nlp):
    doc = nlp("“Tea?” asked Anna Lee.\n\n“Yes,” said Tom.")
    (doc,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc.char_span(13, 21))
    found = [tuple(span.text for span in row) for row in get_quoted(doc)]
    assert found == [("“Tea?”", "Anna Lee", "Tom"), ("“Yes,”", "Tom", "Anna Lee")]


PARTS = [
    *"“”\"'‘’«»„`—.,:?\n",
    "\n\n",
    " ",
    " ",
    "Tom",
    "Mr.",
    "he",
    "she",
    "said",
    "the",
    "man",
    "I",
]


@given(st.lists(st.sampled_from(PARTS), max_size=25), st.sampled_from(["", " "]))
def test_any_text_gives_quotations_that_lie_apart(nlp, parts, space):
    doc = nlp(space.join(parts))
    assert_apart(list(doc.spans["speakers"]))
    assert all(len(span) for span in doc.spans["speakers"])
