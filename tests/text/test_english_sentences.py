"""What the English pipeline once got wrong. A slash marks a boundary."""

import textwrap

import pytest
import spacy

import spacy_classic
from helpers import STORY, blank, entities, invoke
from spacy_classic.core.batch import Batch
from spacy_classic.core.words import is_word

STOPS = [
    "Sgt. Miller led the patrol.",
    "The ferry was commanded by Capt. Ibarra.",
    "Our guest is Fr. Dolan from the parish.",
    "We spoke to Det. Insp. Morse and Cllr. Green about it.",
    "Silva et al. use a larger sample.",
    "The parcel weighs approx. three kilos.",
    "Add one tsp. of salt and stir.",
    "See Appendix B. /The data are there.",
    "Solve for x. /Then check the result.",
    "He has hepatitis B. /Doctors are worried.",
    "It was written by Edgar F. Stone in Rome.",
    "It was written by J. K. Rowling and T. Baker.",
    "Bake for 20 min. or until brown.",
    "Brown v. Board of Education was decided.",
    "So did I. /Mary did not.",
    "Are you serious?! /I can't believe it.",
    "You did what!? /That is mad.",
    "«Where is he?» /Nobody knew.",
    '"Is it late?" /He nodded.',
    '"Is it late?" she asked.',
    "«I agree.» /Then he left.",
    "«That is all.» /Silence followed.",
    "»We must go.« /Paul took his coat.",
]
LAYOUTS = [
    "• We fixed the login page\n/• We added dark mode\n/• We removed the old menu",
    "Bring these:\n/- A warm coat\n/- Two pairs of boots\n/- A map of the area",
    "1. Open the lid\n/2. Pour in the water\n/3. Press the red button",
    "a) Wash it\r\n/b) Dry it",
    "Attendees:\n/Mary Smith\n/John Brown\n/Alice Jones",
    "Acme Ltd\n/12 High Street\n/London SW1A 1AA",
    "Anna Berg\n/Acme Corp.\n/12 Main St.\n/Boston, MA 02110\n/anna@acme.com",
    "Guests:\n/Mary Smith, Boston\n/John Brown, Leeds\n/van Dyke, Paris",
    "> I will come. /We can talk\n> about it then.\n/> Call me.\n/Fine, I will.",
    "The plan will fail before the spring, said Mr.\nJ. Smith of the board.",
    "Shopping:\n/milk\n/eggs\n/brown bread",
    "Dear Sam,\n/Thanks for the note. /I will call.\n/Best,\n/Anna",
    "Results\n/The committee met on Monday and heard from\n"
    "Mary Smith, who chairs the board, and from\nothers.",
    "- The first item runs on for so long that it\n  wraps around\n/- The second does not",
    "We were told to write to the\nPresident.",
    "The report was sent last week to the chair and\nMary Smith, who put it on the web at\n"
    "https://example.org/a/very/long/address/that/does/not/fit/on/any/line/at/all\n"
    "for all to read.",
]


def boundaries(doc):
    return "/".join(sent.text_with_ws for sent in doc.sents)


def unmarked(text):
    return text.replace(" /", " ").replace("\n/", "\n")


@pytest.mark.parametrize("expected", STOPS + LAYOUTS)
def test_sentences(english, expected):
    assert boundaries(english(unmarked(expected))) == expected
    assert boundaries(blank("classic_senter")(unmarked(expected))) == expected


@pytest.mark.parametrize("expected", [text for text in LAYOUTS if "Mr." not in text])
def test_the_rule_based_splitter_follows_the_layout_too(expected):
    doc = spacy.blank("en")(unmarked(expected))
    batch = Batch([doc])
    assert batch.starts.sum() == expected.count(" /") + expected.count("\n/") + 1


@pytest.mark.parametrize("width", range(20, 100, 7))
def test_no_line_of_wrapped_prose_is_taken_for_an_item(width):
    wrapped = textwrap.fill(" ".join(STORY.split()), width, break_on_hyphens=False)
    assert (Batch([spacy.blank("en")(wrapped)]).layout != 0).sum() == 1


def test_names_on_consecutive_lines_are_apart():
    text = "Attendees:\nMary Smith\nJohn Brown\nAlice Jones"
    expected = [(name, "PERSON") for name in text.split("\n")[1:]]
    assert entities(blank("classic_ner")(text)) == expected


@pytest.mark.parametrize(
    "text",
    [
        "The shop closed.\u200b We went home.",
        "She\u200b bought\u200b \u200b three\u200b ap\u00adples.",
        "They weren'\u034ft very\ufe0f good.",
        "\ufeffShe sold the boats to Mary\u200e Smith. They were awful.\u2060",
    ],
)
def test_invisible_characters_change_nothing(text):
    def visible(string):
        return " ".join(string.encode("ascii", "ignore").decode().split())

    def analysis(doc):
        words = [(t.tag_, t.lemma_, t.dep_, t.ent_type_) for t in doc if is_word(t)]
        trees = [visible(str(sent._.tree)) for sent in doc.sents]
        return words, trees, doc._.sentiment.score, len(doc.spans["coref"])

    nlp = spacy_classic.load()
    assert analysis(nlp(text)) == analysis(nlp(visible(text)))


@pytest.mark.parametrize("merger", ["merge_entities", "merge_noun_chunks"])
def test_multiword_tokens_follow_a_merge(merger):
    nlp = spacy_classic.load()
    nlp.add_pipe(merger)
    doc = nlp("I met Mary Ann Smith of the Bank of New York, but she didn't.")
    assert [span.text for span in doc.spans["multiword_tokens"]] == ["didn't"]


def test_annotate_takes_each_line_as_a_text(tmp_path):
    (path := tmp_path / "lines.txt").write_text("we went to the\r\n\r\nshop today\nit was shut\n")
    output = invoke("annotate", path, "--lines", "-f", "conllu")
    texts = [line[9:] for line in output.splitlines() if line.startswith("# text")]
    assert texts == ["we went to the", "shop today", "it was shut"]
