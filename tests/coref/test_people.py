"""What a reader would accept: agreement, names, characters and triples, as bundled."""

import csv
import io
import re

import pytest

import spacy_classic
from helpers import DEMO, STORY, blank, invoke
from spacy_classic import ClassicError
from spacy_classic.coref.characters import find_characters

UNNEEDED = [
    "classic_chunker",
    "classic_pcfg_parser",
    "classic_sentiment",
    "classic_aspects",
    "classic_wsd",
]
TALK = "Mrs. Hale met Tom Reed. She smiled.\n\n“I like you,” said Mrs. Hale.\n\n"
TALK += "“I know,” said Tom. He left."


@pytest.fixture(scope="module")
def nlp():
    return spacy_classic.load(exclude=[*UNNEEDED, "vectors"])


@pytest.fixture(scope="module", params=["en", "en_web"])
def parser(request, nlp):
    return nlp if request.param == "en" else spacy_classic.load("en_web", exclude="vectors")


def clusters(nlp, text):
    return [[span.text for span in cluster] for cluster in nlp(text)._.coref.clusters]


@pytest.mark.parametrize(
    ("text", "first", "second"),
    [
        ("Leila saw the doctor. She asked him for advice.", "She", "him"),
        ("Tom was tired. Anna helped, and he thanked her.", "he", "her"),
        ("The law requires drivers to renew their licences.", "The law", "their"),
        ("The firm has hired Dana Frost to join its audit team.", "Dana Frost", "its"),
        ("Anna made tea. She sat down. Clara opened the window.", "Anna", "Clara"),
        ("Mrs. Hale's hat was red. Miss Hale's hat was blue.", "Mrs. Hale's", "Miss Hale's"),
        ("John Hale came in. Peter Hale sat down.", "John Hale", "Peter Hale"),
        ("Tom was angry. Tom hit him.", "Tom", "him"),
        ("I told you that I would help you.", "I", "you"),
    ],
)
def test_these_are_never_one(nlp, text, first, second):
    assert not any(first in cluster and second in cluster for cluster in clusters(nlp, text))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Somebody left their umbrella.", [["Somebody", "their"]]),
        (
            "The company raised its prices, and they lost customers.",
            [["The company", "its", "they"]],
        ),
        ("Tom hurt himself.", [["Tom", "himself"]]),
        ("Parents should read to their children.", [["Parents", "their"]]),
        (
            "Anna made tea. She sat down. Clara opened the window. She looked outside.",
            [["Anna", "She"], ["Clara", "She"]],
        ),
        (
            "The farmer fed the pigs. He went home. The baker lit the oven. He made bread.",
            [["The farmer", "He"], ["The baker", "He"]],
        ),
        ("“I told you that I would help you,” said Anna.", [["I", "I", "Anna"], ["you", "you"]]),
    ],
)
def test_these_are(nlp, text, expected):
    assert clusters(nlp, text) == expected


def test_you_is_whoever_is_spoken_to(nlp):
    assert clusters(nlp, TALK) == [
        ["Mrs. Hale", "She", "I", "Mrs. Hale"],
        ["Tom Reed", "you", "I", "Tom", "He"],
    ]


@pytest.mark.parametrize(
    ("text", "ending"),
    [
        ("At half-past six Anna was called to dinner. Anna sat down. She ate.", ". Anna ate."),
        ("Poor Anna was tired. Anna sat down. She ate.", ". Anna ate."),
        ("General Motors said that it would close.", "that General Motors would close."),
        ("Anna Lee came. Anna sat. Anna read. She ate.", ". Anna ate."),
    ],
)
def test_a_pronoun_becomes_the_commonest_plain_name(nlp, text, ending):
    assert nlp(text)._.coref.resolved_text().endswith(ending)


def test_a_doubtful_pronoun_stays(nlp):
    doc = nlp("Anna met Clara. She smiled.")
    p = doc._.coref.antecedents(doc[4])[0].probability
    assert doc._.coref.resolved_text(p + 0.001) == doc.text
    assert "She" not in doc._.coref.resolved_text(p)


@pytest.mark.parametrize("thing", ["ferry", "train", "parcel"])
def test_a_thing_is_no_new_subject_for_she(nlp, thing):
    doc = nlp(f"Nora Vance reached the harbour. The {thing} had not arrived. She sat down.")
    name, probability = doc._.coref.antecedents(doc[-4])[0]
    assert name.text == "Nora Vance"
    assert probability > 0.9


def test_characters(nlp):
    tom, hale, sue = nlp(f"{TALK} Susan Park stayed in Paris.")._.coref.characters
    assert hale.row() == {
        **{"name": "Mrs. Hale", "names": "Mrs. Hale", "titles": "Mrs.", "pronoun": "she"},
        **{"mentions": 4, "quotations": 1},
    }
    assert (tom.names, [span.text for span in tom.quotations]) == (
        ["Tom Reed", "Tom"],
        ["“I know,”"],
    )
    assert (sue.name, len(sue.mentions)) == ("Susan Park", 1)


@pytest.mark.parametrize(
    ("names", "n_people"),
    [
        (["Mary", "Lady Mary Reed"], 1),
        (["Mary Reed", "Mary"], 1),
        (["Mary", "Mary Reed", "Mary Hale"], 3),
        (["Anna", "Mary Reed"], 2),
    ],
)
def test_a_given_name_is_its_only_bearer(nlp, names, n_people):
    doc = nlp(" ".join(f"{name} said that she was tired." for name in names))
    clusters = [[own[:-6], own[-4:-3]] for own in doc.sents]
    assert len(find_characters(doc, clusters)) == n_people


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Anna bought a red car.", ["Anna|buy|a red car"]),
        ("Anna did not buy the car.", ["not Anna|buy|the car"]),
        ("Anna bought no cars.", ["not Anna|buy|cars"]),
        ("The car was bought by Anna Lee.", ["Anna Lee|buy|The car"]),
        ("The car was sold.", []),
        ("The car was found by chance.", []),
        ("Anna bought nothing.", ["not Anna|buy|anything"]),
        ("Anna and Tom ate fish.", ["Anna|eat|fish", "Tom|eat|fish"]),
        ("Anna ate fish and rice.", ["Anna|eat|fish", "Anna|eat|rice"]),
        ("Anna washed the car and sold the boat.", ["Anna|wash|the car", "Anna|sell|the boat"]),
        (
            "Anna did not wash the car or sell the boat.",
            ["not Anna|wash|the car", "not Anna|sell|the boat"],
        ),
        ("Anna wants to buy a boat.", ["Anna|want to buy|a boat"]),
        ("Anna picked up a box of pens.", ["Anna|pick up|a box of pens"]),
        ("The man who sold the boat left.", ["The man|sell|the boat"]),
        ("The book that Anna wrote is long.", ["Anna|write|The book"]),
    ],
)
def test_triples(parser, text, expected):
    assert ["not " * t.negated + "|".join(t[:3]) for t in parser(text)._.triples] == expected


def test_triples_have_names_for_pronouns(nlp):
    assert [t[:3] for t in nlp("Anna came home. She fed her cat.")._.triples] == [
        ("Anna", "feed", "Anna's cat")
    ]
    assert nlp(TALK)._.triples[1][:3] == ("Mrs. Hale", "like", "Tom Reed")
    with pytest.raises(ClassicError, match="no parse"):
        blank("classic_speakers")("Anna ate.")._.triples  # noqa: B018


@pytest.mark.parametrize(("format", "column"), [("characters", "name"), ("triples", "subject")])
def test_annotate_writes_them_as_tables(nlp, format, column):
    rows = list(csv.DictReader(io.StringIO(invoke("annotate", DEMO / "story.txt", "-f", format))))
    doc = nlp(STORY)
    expected = doc._.coref.characters if format == "characters" else doc._.triples
    assert [row[column] for row in rows] == [item[0] for item in expected] != []


def test_the_page_opens_with_the_cast_and_its_links_lead_to_sentences():
    page = invoke("annotate", DEMO / "story.txt", DEMO / "story.txt", "-f", "html")
    targets, ids = (re.findall(pattern, page) for pattern in (r'href="#(.*?)"', r' id="(t.*?)"'))
    assert page.index("<nav>") < page.index('class="cast"') < page.index("<details")
    assert len(targets) > 20
    assert set(targets) <= set(ids)
    assert len(set(ids)) == len(ids)
