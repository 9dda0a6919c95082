import pytest
import spacy
from spacy.tokens import Span
from spacy.training import Example

from helpers import DEMO, aspects, blank, examples, read_docs, train, trained
from spacy_classic import ClassicError

NAME = "classic_aspects"
BEFORE = ["classic_crf_tagger", "classic_sentiment"]
CASES = {
    "The food was great but the service was awful": "food+ service-",
    "Great pizza and wine, rude staff.": "pizza+ wine+ staff-",
    "I love the screen but hate the battery life.": "screen+ battery_life-",
    "The food and the service were excellent.": "food+ service+",
    "The pizza at this place is not good.": "pizza-",
    "The battery is terrible and the screen\nis beautiful.": "battery- screen+",
    "Food: great\nService: awful": "Food+ Service-",
    "My wife loves it. The box is on the table.": "",
}


def expected(text):
    labels = {"+": "positive", "-": "negative", "0": "neutral"}
    return [(word[:-1].replace("_", " "), labels[word[-1]]) for word in text.split()]


@pytest.mark.parametrize("text", CASES)
def test_without_training_with_a_parse_or_none(text, english):
    assert aspects(english(text)) == aspects(blank(*BEFORE, NAME)(text)) == expected(CASES[text])


def test_a_parse_finds_the_subject(english):
    doc = english("The waiter who brought our drinks was rude.")
    assert aspects(doc) == expected("waiter-")
    assert [e.span.text for e in english.get_pipe(NAME).opinions(doc.spans["aspects"][0])] == [
        "rude"
    ]


@pytest.mark.parametrize(
    ("text", "found"),
    {
        "I love the alarm and the weather.": "alarm+ weather+",
        "Great for music, news, timers, etc.": "music+",
        "It is small enough for a pocket, and I love it.": "",
        "It was a great choice for Christmas, and Amazon is wonderful.": "",
        "The price is low, but the portions are small.": "price+ portions-",
        "The wait was long and the battery life is long.": "wait- battery_life+",
        "The price is not high.": "price+",
        "The waiter never came.": "waiter-",
        "I am happy with the lens.": "lens+",
        "I had problems with the charger.": "charger-",
        "It sounds great.": "sounds+",
        "It is easy to install.": "install+",
    }.items(),
)
def test_opinions_follow_the_parse(english, text, found):
    doc = english(text)
    assert aspects(doc)[: len(found.split()) or None] == expected(found)
    assert all(map(english.get_pipe(NAME).opinions, doc.spans["aspects"]))
    assert not any(span.text.startswith("etc") for span in doc.spans["aspects"])


@pytest.mark.parametrize("missing", BEFORE)
def test_it_names_the_missing_pipe(missing):
    with pytest.raises(ClassicError, match=f"add_pipe..{missing}"):
        blank(*BEFORE, NAME)("Nice cabin", disable=[missing])


def test_frequencies_are_counted_only_in_initialize(tmp_path):
    nlp, text = blank(*BEFORE, NAME), "We saw the new ferry cabin and a nice gull."
    data = [
        Example(doc, doc) for doc in (nlp.make_doc(d.text) for d in read_docs(DEMO / "aspects.xml"))
    ]
    list(nlp.pipe(example.text for example in data))
    assert "gull" in dict(aspects(nlp(text)))
    with nlp.select_pipes(enable=NAME):
        nlp.initialize(lambda: data)
    nlp.to_disk(tmp_path)
    assert nlp.get_pipe(NAME).frequent[:2] == ["cabin", "crew"]
    assert [term for term, _ in aspects(spacy.load(tmp_path)(text))] == ["cabin"]
    assert aspects(nlp("A nice gull.")) == expected("gull+")


@pytest.mark.parametrize("make", [lambda: blank(*BEFORE, NAME), lambda: trained(NAME, lang="en")])
def test_given_terms_get_their_polarity_and_labelled_ones_stay(make):
    nlp = make()
    doc = nlp.make_doc("The cabin was great but the crew was rude. The deck was dirty.")
    doc.spans["aspects"] = [doc[1:2], doc[6:7], Span(doc, 11, 12, "mine")]
    assert aspects(nlp(doc)) == [*expected("cabin+ crew-"), ("deck", "mine")]


def test_a_trained_one_explains_itself():
    nlp = trained(NAME, lang="en")
    doc = nlp("The crew was terrible.")
    verdict = nlp.get_pipe(NAME).explain(doc.spans["aspects"][0])
    assert (verdict.label, aspects(doc)) == ("negative", expected("crew-"))
    assert "negative terms" in verdict.reasons[0][0]


def test_categories():
    nlp = blank(*BEFORE, NAME, categories={"Food": ["soup", "bread"], "Staff": ["waiter"]})
    doc = nlp("Great fish soup. Rude waiters. Nice cheese. Awful engine. Good food.")
    assert [span.kb_id_ for span in doc.spans["aspects"]] == ["Food", "Staff", "Food", "", "Food"]


def test_offsets_in_jsonl_and_xml(tmp_path):
    (tmp_path / "t.jsonl").write_text('{"text": "a good pie", "spans": [[7, 10, "positive"]]}')
    nlp = blank(NAME)
    assert aspects(train(nlp, examples(nlp, tmp_path / "t.jsonl", spans="aspects"))("a good pie"))
    xml = "<r><sentence><text>a pie</text>"
    xml += '<Opinion target="pie" polarity="positive" from="{}" to="5"/>'
    (tmp_path / "t.xml").write_text(xml.format(2) + "</sentence></r>")
    assert aspects(read_docs(tmp_path / "t.xml")[0]) == expected("pie+")
    for text, message in ((xml.format(0) + "</sentence></r>", "'a pie'"), (xml, "line 1")):
        (tmp_path / "t.xml").write_text(text)
        with pytest.raises(ClassicError, match=message):
            read_docs(tmp_path / "t.xml")
