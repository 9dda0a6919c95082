"""`annotate` runs every pipe, gives it the fields that it reads, and writes what it finds."""

import csv
import json
from io import StringIO

import pytest

import helpers
from contract import blank, chain
from helpers import DEMO, invoke
from spacy_classic import ClassicError

TEXT = "Tom Reed built the lighthouse in 1851."


def saved(nlp, tmp_path):
    """Without the pipes by which the contract's tests supply a question or a target."""
    for name in {"translation", "asking"} & {*nlp.pipe_names}:
        nlp.remove_pipe(name)
    nlp.to_disk(tmp_path / "model")
    return tmp_path / "model"


def annotated(model, table):
    (path := model.parent / "in.csv").write_text(table, "utf-8")
    return list(csv.DictReader(StringIO(invoke("annotate", path, "-m", model))))


def test_a_reader_answers_the_column_of_questions(tmp_path):
    model = saved(blank(*chain("classic_qa")), tmp_path)
    who, none, when = annotated(
        model, f"text,Question\n{TEXT},Who built it?\n{TEXT},\n{TEXT},When?"
    )
    assert (who["answer"], none["answer"], when["answer"]) == ("Tom Reed", "", "1851")
    assert 0.3 < float(who["answer_probability"]) <= 1
    with pytest.raises(ClassicError, match="needs the column 'question'"):
        annotated(model, f"text,query\n{TEXT},Who?")

    (path := tmp_path / "in.jsonl").write_text(json.dumps({"text": TEXT, "question": "When?"}))
    record = json.loads(invoke("annotate", path, "-m", model, "-f", "jsonl"))
    best = record["spans"]["answers"][0]
    assert TEXT[best["start"] : best["end"]] == "1851"


def test_pairs_are_scored_and_a_missing_target_is_not(tmp_path):
    nlp = blank("classic_pairs")
    expected = nlp.get_pipe("classic_pairs").marginals("A dog runs.", "It's not running.")
    table = "text,target\nA cat.,\nA dog runs.,It's not running."
    lone, pair = annotated(saved(nlp, tmp_path), table)
    assert lone["category"] == ""
    assert {name: float(pair[f"p_{name}"]) for name in expected} == pytest.approx(
        expected, abs=1e-4
    )


def test_links(tmp_path):
    nlp = blank("classic_aligner")
    (doc := nlp.make_doc("the boat is red"))._.target = "le bateau est rouge"
    links = nlp(doc)._.links
    (row,) = annotated(saved(nlp, tmp_path), "text,target\nthe boat is red,le bateau est rouge")
    assert links
    assert row["links"] == " ".join(f"{i}-{j}" for i, j in links)


def test_answers_from_facts(tmp_path):
    nlp = helpers.blank()
    nlp.add_pipe("classic_kb_qa", config={"facts": str(DEMO / "facts.tsv")})
    table = "text\nWho is Zorblax?\nIn what country was Emmy Noether born?"
    unknown, known = annotated(saved(nlp, tmp_path), table)
    assert (unknown["answers"], known["answers"]) == ("", "Germany")
    assert known["logical_form"] == 'country(birth-place("Emmy Noether"))'


@pytest.mark.parametrize(
    ("factory", "name"),
    [
        ("classic_ngram_lm", "perplexity"),
        ("classic_neural_lm", "perplexity"),
        ("classic_translator", "translation"),
        ("classic_seq2seq", "translation"),
    ],
)
def test_perplexity_and_translation(factory, name, tmp_path):
    nlp = blank(factory)
    expected, model = nlp("the boat is red")._.get(name), saved(nlp, tmp_path)
    empty, row = annotated(model, "id,text\n1,\n2,the boat is red")
    assert (empty[name], type(expected)(row[name])) == ("", pytest.approx(expected, abs=1e-3))
    (path := tmp_path / "in.txt").write_text("the boat is red")
    assert json.loads(invoke("annotate", path, "-m", model, "-f", "jsonl"))["_"][name] == expected
