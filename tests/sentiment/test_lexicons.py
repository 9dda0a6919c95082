"""Users' lexicons, and the ways to make one."""

import numpy as np
import pytest
import spacy
from spacy.tokens import Doc
from spacy.training import Example

from helpers import DEMO, asset, blank, invoke, train
from spacy_classic import ClassicError
from spacy_classic import sentiment as s
from spacy_classic.sentiment import read_lexicon

NAME = "classic_sentiment"
EXPECTED = {"gut": 2.0, "zu teuer": -2.0}
FILES = {
    "vader.txt": "gut\t2\t0.5\t[1, 2]\r\nzu teuer\t-2\t0.5\t[1, 2]",
    "afinn.txt": "gut\t2\nzu teuer\t-2\n",
    "plain.csv": 'Gut,2\n"zu  teuer",-2\n',
    "excel.csv": "\ufeffMy words;\n;\nWord;Score\nGUT;2,0\n;\nzu teuer;-2,0\n",
    "labels.csv": "word,sentiment\ngut,Positive\nzu teuer,negative\n",
    "wide.csv": "English Word,anger,negative,positive\ngut,0,0,1\nzu teuer,1,1,0\n",
    "counts.csv": "Words, 2024\nword,count,score\ngut,9,2\nzu teuer,80,-2\n",
    "nrc.txt": "gut\tpositive\t1\ngut\tnegative\t0\nzu teuer\tnegative\t1\nbox\tjoy\t0\n",
}


@pytest.mark.parametrize("name", FILES)
def test_layouts(name, tmp_path):
    (tmp_path / name).write_text(FILES[name], "utf-8")
    assert read_lexicon(tmp_path / name).values == EXPECTED


def test_mpqa_and_word_lists(tmp_path):
    row = "type={}subj len=1 word1={} pos1=adj stemmed1=n priorpolarity={}\n"
    (tmp_path / "clues.tff").write_text(
        row.format("strong", "a", "negative") + row.format("weak", "b", "positive")
    )
    assert read_lexicon(tmp_path / "clues.tff").values == {"a": -2, "b": 1}
    (tmp_path / "positive-words.txt").write_text("; a comment, 2004\n;\n\ngut\n")
    (tmp_path / "neg.txt").write_text("zu teuer\n")
    assert read_lexicon(tmp_path).values == EXPECTED


def test_the_real_files():
    assert len(read_lexicon(asset("afinn/AFINN-en-165.txt")).values) == 3382
    assert read_lexicon(asset("afinn/AFINN-emoticon-8.txt")).values[":)"] == 2
    assert len(read_lexicon(asset("hu-liu-opinion-lexicon"), encoding="latin-1").values) == 6786


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a,1\nb,high\n", "line 2: 'b,high' is not a term"),
        ("a,nan\nb,1\n", "line 1"),
        ("good\nnice\n", '"positive" or "negative" in the name'),
        ("\n", "no lexicon entries"),
    ],
)
def test_bad_files(text, message, tmp_path):
    (tmp_path / "words.csv").write_text(text)
    with pytest.raises(ClassicError, match=message):
        blank(NAME, lexicon=str(tmp_path / "words.csv"))("Hi")


def test_a_lexicon_replaces_or_extends_and_is_saved_whole(tmp_path):
    (path := tmp_path / "mine.csv").write_text("sick,3\nwork,1\n")
    for lexicon, values in ((str(path), [3, 1]), (["bundled", str(path)], [3, 1, 1.9])):
        blank(NAME, lexicon=lexicon).to_disk(tmp_path / "nlp")
        path.rename(tmp_path / "gone")
        doc = spacy.load(tmp_path / "nlp")("sick work, good")
        assert [e.value for e in doc._.sentiment.evidence] == values
        (tmp_path / "gone").rename(path)


def test_emotions(tmp_path):
    rows = "gift\tjoy\t1\ngift\tpositive\t1\nstorm\tfear\t1\nstorm\tjoy\t0\n"
    (tmp_path / "nrc.txt").write_text(f"NRC lexicon\n....\n\n{rows}")
    doc = blank(NAME, lexicon=str(tmp_path / "nrc.txt"))("A storm, a gift, no gift, a storm.")
    assert doc._.sentiment.emotions == {"fear": 2, "joy": 1}
    assert doc[2:5]._.sentiment.emotions == {"joy": 1}


def test_another_language():
    with pytest.raises(ClassicError, match="none is bundled for the language 'de'"):
        blank(NAME, lang="de")("Gut")
    words = {"negators": ["nicht"], "intensifiers": {"sehr": 1.5}, "contrasts": ["aber"]}
    nlp = blank(NAME, lang="de", lexicon=["bundled", {"gut": 2}], lemmas=True, **words)
    tokens = ["nicht", "gut", "aber", "sehr", "gute", "not", "gut", "sad", ":)"]
    doc = nlp(Doc(nlp.vocab, tokens, lemmas=[word.rstrip("e") for word in tokens]))
    rules = [("negation", "contrast"), ("intensifier",), (), ()]
    assert [evidence.rules for evidence in doc._.sentiment.evidence] == rules


def test_elided_negators_and_words_without_spaces():
    french = blank(NAME, lang="fr", lexicon={"aime": 2}, negators=["n'"])
    assert french("Je n'aime pas")._.sentiment.label == "negative"
    assert blank(NAME, lang="zh", lexicon={"喜欢": 2})("我喜欢它")._.sentiment.label == "positive"


@pytest.mark.parametrize("labels", [("positive", "negative"), ("5", "1"), ("1", "0"), ("1", "-1")])
def test_fitting_to_a_domain(labels):
    nlp = blank(NAME)
    texts = ["it is sick", "so zorgy", "never blarg"], ["it is not sick", "it is blarg", "so blarg"]
    data = [
        Example.from_dict(nlp.make_doc(text), {"cats": {label: 1}})
        for label, group in zip(labels, texts, strict=True)
        for text in group * 10
    ]
    old = nlp.get_pipe(NAME).lexicon
    new = train(nlp, data).get_pipe(NAME).lexicon
    assert old["sick"] < 0 < min(new["sick"], new["zorgy"])
    assert new["blarg"] < 0
    assert new["good"] == old["good"]
    assert nlp.evaluate(data)["sentiment_acc"] == 1


def test_topics_are_no_sentiment():
    nlp = blank(NAME)
    with pytest.raises(ClassicError, match="'sport' is no sentiment"):
        train(nlp, [Example.from_dict(nlp.make_doc("Goal"), {"cats": {"sport": 1}})])


def test_each_induction_gets_the_signs_of_a_clear_case():
    seeds, words = {"good": 1, "bad": -1}, ["good", "bad", "up", "down"]
    vectors = np.array([[1, 0], [0, 1], [0.9, 0.2], [0.1, 2]])
    for scores in (
        s.from_vectors(words, vectors, seeds),
        s.from_conjunctions([("good", "up", 1), ("up", "down", -1), ("bad", "x", 1)], seeds),
        s.from_cooccurrence([["good", "up"], ["down", "bad"]] * 3, seeds),
    ):
        values = s.strongest(scores, 10)
        assert values["up"] > 0 > values["down"]
    with pytest.raises(ClassicError, match="None of the negative seeds"):
        s.from_cooccurrence([["good"]], seeds)


@pytest.mark.parametrize("method", ["wordnet", "vectors", "conjunctions", "pmi", "labels"])
def test_the_command(method, tmp_path):
    (tmp_path / "t.txt").write_text("It was good and superb.\n\nIt was bad and dirty.\n")
    arguments = {"vectors": [], "labels": [DEMO / "reviews.csv"]}.get(method, [tmp_path / "t.txt"])
    arguments = ["--wordnet", asset("wordnet-3.0")] if method == "wordnet" else arguments
    invoke(
        "lexicon",
        "induce",
        "--method",
        method,
        "-o",
        tmp_path / "l.csv",
        *arguments,
    )
    values = read_lexicon(tmp_path / "l.csv").values
    good, bad = {"vectors": ("finest", "harassment"), "labels": ("great", "awful")}.get(
        method, ("superb", "dirty")
    )
    assert values[good] > 0 > values[bad]
