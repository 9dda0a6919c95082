"""Whole kinds of sentence, under each tokenizer."""

from itertools import product

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc, DocBin

from helpers import blank
from spacy_classic import ClassicError

GOOD, BAD = ["good", "wonderful", "happy", "useful"], ["bad", "terrible", "sad", "ugly"]
SIGNS = dict.fromkeys(GOOD, 1) | dict.fromkeys(BAD, -1)
FACES = {":)": 1, ":-D": 1, "<3": 1, "😍": 1, "👍🏽": 1, "❤️": 1, ":(": -1, ">:[": -1, "😡": -1}
TOKENIZERS = [
    "spacy.Tokenizer.v1",
    "spacy_classic.SocialTokenizer.v1",
    "spacy_classic.Pretokenized.v1",
]


@pytest.fixture(scope="module", params=TOKENIZERS)
def nlp(request):
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": request.param}}})
    nlp.add_pipe("classic_sentiment")
    return nlp


@pytest.fixture(scope="module")
def plain():
    return blank("classic_sentiment")


@pytest.fixture
def weight(nlp):
    return lambda text: sum(evidence.weight for evidence in nlp(text)._.sentiment.evidence)


def test_negators_flip_and_apostrophes_do_not_matter(nlp):
    frames = ["It is not {}", "It isn't {}", "It isnt very {}", "Nothing was {}", "It was never {}"]
    frames += ["It is barely {}", "It is hardly a {} one", "It can't be {}", "It is far from {}"]
    for frame, word in product(frames, SIGNS):
        straight, curly = (nlp(frame.replace("'", mark).format(word))._.sentiment for mark in "'’")
        assert straight.score == curly.score
        assert straight.label == ("negative" if SIGNS[word] > 0 else "positive"), (frame, word)
        assert straight.evidence[-1].rules == ("negation",)


@pytest.mark.parametrize(
    ("label", "texts"),
    {
        "negative": ["I don’t like it", "Nobody likes it", "It doesn't work", "It is too sweet"],
        "positive": ["not bad", "It never fails", "It never fails to impress", "not without charm"],
        "neutral": [
            "",
            "It is like a box",
            "I work here",
            "See (table 8): x",
            "@happy http://a.com/love",
        ],
    }.items(),
)
def test_labels(nlp, label, texts):
    assert [nlp(text)._.sentiment.label for text in texts] == [label] * len(texts)


def test_how_far_a_negator_reaches(weight):
    frames = ["I don't think the food was {}", "Nothing on the menu was {}", "No one was very {}"]
    frames += ["Not one of the staff was {}", "Nobody in my whole family is {}", "don´t be {}"]
    for frame, word in product(frames, SIGNS):
        assert weight(frame.format(word)) * SIGNS[word] < 0, frame
    assert weight("None of my friends liked it") < 0 < weight("Nothing wrong with this great phone")
    assert weight("not good, useful, happy or fun") == pytest.approx(
        sum(weight(f"not {word}") for word in ("good", "useful", "happy", "fun"))
    )
    assert weight("I've never had a worse meal") < 0 < weight("You won't find a better hotel")
    assert weight("1/10") < weight("10 minutes") == 0 < weight("10/10")


def test_what_cannot_be_praised_enough_is_praised(weight):
    things = ["it", "their programs", "Anna and her team", "this place highly"]
    for modal, verb, thing in product(
        ["can't", "cannot", "cant", "could not"], ["recommend", "praise", "thank"], things
    ):
        assert weight(f"I {modal} {verb} {thing} enough") > 0 > weight(f"I {modal} {verb} {thing}")
    for text in (
        "They do not praise us enough",
        "I can't recommend it because it is not long enough",
        "I can't recommend it, long enough as it is",
        "I can't get it clean enough",
    ):
        assert weight(text) < 0, text


def test_where_a_negator_does_not_reach(weight):
    frames = ["It did not. It is {}", "No\n\nIt is {}", "It is not here, it is {}", "not only {}"]
    frames += [
        "It is not here but it is {}",
        "not just {}",
        "not a day or a night is {}",
        "Would not return\nIt is {}",
    ]
    frames += ["Isn't this {}", "Not surprisingly it was {}"]
    for frame, word in product(frames, SIGNS):
        lone = weight("No") * frame.startswith("No\n")
        assert weight(frame.format(word)) == pytest.approx(weight(word) + lone), frame
    assert weight("not good or useful") == pytest.approx(weight("not good") + weight("not useful"))
    assert weight("I don't love this ugly box") < weight("ugly")


def test_no_rule_of_words_touches_an_emoticon(weight):
    for frame, face in product(["not {}", "I never {}", "very {}", "{} but so"], FACES):
        assert weight(frame.format(face)) == weight(face)
        assert weight(face) * FACES[face] > 0


def test_attached_punctuation_changes_nothing(nlp):
    for frame, word in product(
        ["{}.", "{},", "({})", '"{}"', "*{}*", "{}...", "#{}", "“{}”"], SIGNS
    ):
        assert nlp(frame.format(word))._.sentiment.score == nlp(word)._.sentiment.score


@pytest.mark.parametrize("word", SIGNS)
def test_emphasis_and_damping(weight, word):
    size = abs(weight(f"it is {word}"))
    long = word[:-1] + word[-1] * 4
    for text in (f"very {word}", f"pretty {word}", word.upper(), long, f"{word}!"):
        assert weight(f"it is {text}") * SIGNS[word] > size, text
    for text in (f"slightly {word}", f"kind of {word}", f"{word} but so", f"if it is {word}"):
        assert 0 < weight(text) * SIGNS[word] < size, text
    assert weight(f"IT IS {word.upper()}") == weight(word)


def test_the_clause_after_a_contrast_wins(weight):
    assert weight("good but bad") < 0 < weight("bad but good")
    assert weight("although it is bad, it is good") > 0


def test_the_longest_term_counts(nlp):
    for term in ("waste of time", "can't wait", "top-notch", "lol"):
        assert [e.span.text for e in nlp(f"so, {term}")._.sentiment.evidence] == [term]


PIECES = [*SIGNS, *FACES, "not", "but", "very", "too", "without", "or", ".", "!", "\n", "n't", "x"]


@given(st.lists(st.sampled_from(PIECES), max_size=30))
def test_the_contributions_are_the_score(plain, pieces):
    doc = plain(" ".join(pieces))
    for part in (doc, doc[:3], doc[3:]):
        sentiment = part._.sentiment
        assert -1 < sentiment.score < 1
        assert sum(e.contribution for e in sentiment.evidence) == pytest.approx(sentiment.score)
    assert [e.span.text for e in doc._.sentiment.evidence] == [
        s.text for s in doc.spans["sentiment"]
    ]
    assert [e.span for part in (doc[:3], doc[3:]) for e in part._.sentiment.evidence] == [
        e.span for e in doc._.sentiment.evidence
    ]


def test_spans_keep_their_context_and_follow_merges(plain):
    doc = plain("New York is not good. The food is great.")
    assert (doc[4:5]._.sentiment.label, doc[6:]._.sentiment.label) == ("negative", "positive")
    before = str(doc._.sentiment)
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[:2])
    (saved,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(plain.vocab)
    assert str(doc._.sentiment) == str(saved._.sentiment) == before


def test_a_joined_doc_says_what_it_has_lost(plain):
    doc = Doc.from_docs([plain("Good."), plain("Nice.")])
    with pytest.raises(ClassicError, match="Run the pipe classic_sentiment"):
        _ = doc._.sentiment
    assert len(plain(doc)._.sentiment.evidence) == 2


def test_html_keeps_text_as_text(plain):
    doc = plain("Hi. <script>x</script> not good <3")
    html = doc[2:]._.sentiment._repr_html_()
    assert "<script>" not in html
    assert "Hi" not in html
    assert 'negation)">good</mark>' in html
    assert ">&lt;3</mark>" in html


@pytest.mark.parametrize(
    ("label", "frames", "words"),
    [
        (
            "negative",
            ["Stop {} me.", "Please stop {} us.", "Quit {} them"],
            ["annoying", "insulting"],
        ),
        ("neutral", ["{} send the invoice.", "{} open a window."], ["Please", "Kindly"]),
        ("positive", ["We had no problems or {}.", "No worries or {}."], ["damage", "stress"]),
        ("neutral", ["We {} the water.", "They {} it with salt."], ["treat", "blast"]),
        ("positive", ["It was a {}.", "What a {}!", "A real {}."], ["treat", "blast"]),
        ("neutral", ["I bought a {} TV.", "{} Street is closed today."], ["Fire", "Liberty"]),
        ("negative", ["It keeps {}.", "It is constantly {}."], ["disconnecting", "sticking"]),
        ("neutral", ["It is {} now."], ["disconnecting", "sticking"]),
        ("negative", ["I wish it were {}.", "It should have been {}."], ["better", "easier"]),
        ("neutral", ["Is it {}?", "If it is {}, tell me."], ["good", "useful"]),
        ("positive", ["I can not get over how {} it is.", "I can't believe how {} it is."], GOOD),
        ("neutral", ["My neighbour is {}."], ["black", "gay", "deaf", "an immigrant", "Muslim"]),
    ],
)
def test_a_value_depends_on_its_use(plain, label, frames, words):
    texts = [frame.format(word) for frame, word in product(frames, words)]
    assert {text: plain(text)._.sentiment.label for text in texts} == dict.fromkeys(texts, label)


def test_adapting_moves_opinions_and_not_things():
    nlp = blank("classic_crf_tagger", "classic_sentiment")
    texts = ["The kettle is zingy."] * 30 + ["The toaster is frumpish."] * 30
    scorer = nlp.get_pipe("classic_sentiment")
    scorer.adapt(nlp.pipe(texts), [5] * 30 + [1] * 30)
    assert scorer.lexicon["zingy"] > 1 > -1 > scorer.lexicon["frumpish"]
    assert not scorer.lexicon.keys() & {"kettle", "toaster", "the", "is"}
