"""The commands that read and write tables."""

import csv
import json
from io import StringIO

import pytest

from helpers import DEMO, blank, examples, invoke, run, trained
from spacy_classic import ClassicError

CLEAN = 'id,review,sentiment_score\n1,"Great soup,\nreally",x\n2,,-3\n3,=awful(),@a\n'
SAVED = "\ufeffExport;;\r\n\r\nid;review;sentiment_score\r\n"
SAVED += '1;"Great soup,\r\nreally";x\r\n;;\r\n2;;-3\r\n3;=awful();@a'


def rows(text):
    return list(csv.DictReader(StringIO(text)))


def test_annotate_adds_columns_to_a_table(tmp_path):
    outputs = []
    for text in (CLEAN, SAVED):
        (tmp_path / "t.csv").write_bytes(text.encode())
        outputs.append(invoke("annotate", tmp_path / "t.csv", "--text-column", "Review"))
    assert outputs[0] == outputs[1]
    first, empty, formula = rows(outputs[0])
    assert (first["review"], first["sentiment_score"]) == ("Great soup,\nreally", "x")
    assert float(first["sentiment_score_2"]) > 0
    assert (first["sentiment_label"], first["aspects"]) == ("positive", "soup: positive")
    assert list(empty.values()) == ["2", "", "-3", "", "", "", ""]
    assert (formula["review"], formula["sentiment_score"]) == ("'=awful()", "'@a")
    with pytest.raises(ClassicError, match=r"'text'\. It has: 'id', 'review', 'sentiment_score'"):
        invoke("annotate", tmp_path / "t.csv")


def test_a_classifier_and_a_lexicon_over_jsonl(tmp_path):
    nlp = trained("classic_textcat", lang="en")
    nlp.add_pipe("classic_sentiment")
    nlp.to_disk(tmp_path / "model")
    (tmp_path / "t.jsonl").write_text('{"body": "awful, zorgy", "meta": {"a": [1]}}\n')
    (tmp_path / "l.csv").write_text("zorgy,4\n")
    options = ["--model", tmp_path / "model", "--lexicon", tmp_path / "l.csv"]
    record = json.loads(invoke("annotate", tmp_path / "t.jsonl", "--text-column", "body", *options))
    assert (record["meta"], record["sentiment_label"]) == ({"a": [1]}, "positive")
    assert (record["category"], record["p_negative"] > 0.5) == ("negative", True)


def test_summarize(tmp_path):
    (tmp_path / "c.csv").write_text("term,category\ncabin,Boat\ndeck,Boat\n")
    options = ["-f", "csv", "--categories", tmp_path / "c.csv"]
    table = {
        row["aspect"]: row for row in rows(invoke("summarize", DEMO / "reviews.csv", *options))
    }
    assert [table["cabin"][k] for k in ("category", "mentions", "positive", "negative")] == [
        "Boat",
        *"523",
    ]
    assert "cabin" in table["cabin"]["negative_example_1"]
    text = b"The <b>cabin</b> was <script>x</script> fine. The cabin was awful.\n"
    html = run("spacy_classic", "summarize", "-", "-f", "html", input=text).stdout.decode()
    assert "<script>" not in html
    assert "The <b>cabin</b> was awful." in html
    (tmp_path / "t.txt").write_bytes(text)
    assert invoke("summarize", tmp_path / "t.txt").startswith("aspect")


@pytest.mark.parametrize(
    ("text", "settings"),
    [
        ("text,label\nx,A\ny,\nz,b\nw,a\n", {}),
        ("text,label\nx,a\nz, b|\nw,a|a\n", {"separator": "|"}),
        ("text,a,b\nx,1,0\nz,no,TRUE\nw,1,\n", {"label_column": ["a", "b"]}),
    ],
)
def test_the_ways_to_give_labels(text, settings, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    data = examples(blank("classic_textcat"), tmp_path / "t.csv", **settings)
    assert [eg.reference.cats for eg in data] == [{"a": p, "b": 1 - p} for p in (1, 0, 1)]
    with pytest.raises(ClassicError, match="no column 'stars'"):
        examples(blank("classic_textcat"), tmp_path / "t.csv", label_column="stars")
