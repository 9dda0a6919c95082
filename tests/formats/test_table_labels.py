"""The labels of a training table."""

import pytest
import spacy

from spacy_classic import ClassicError
from spacy_classic.formats.table_corpus import TableCorpus
from spacy_classic.sentiment import rating


def docs(tmp_path, name, text, **settings):
    (tmp_path / name).write_text(text, "utf-8")
    return list(TableCorpus(None, **settings).docs(tmp_path / name, spacy.blank("en")))


def chosen(doc):
    return [label for label, p in doc.cats.items() if p]


def test_labels_stay_as_they_are_written(tmp_path):
    labels = ["250.0", "250.00", "250", "1,000", "1", "01", "-0.0", "0", "maße", "masse"]
    text = "text,label\n" + "".join(f'a,"{label}"\n' for label in labels)
    assert list(map(chosen, docs(tmp_path, "t.csv", text))) == [[label] for label in labels]


def test_an_accent_is_the_same_however_it_is_encoded(tmp_path):
    found = docs(tmp_path, "t.csv", "text,label\na,caf\u00e9\nb,cafe\u0301\n")
    assert [doc.cats for doc in found] == [{"caf\u00e9": 1}] * 2


def test_json_has_numbers_and_missing_values(tmp_path):
    cells = ["1", "1.0", "1.00", "NaN", '["x", null]']
    text = "".join(f'{{"text": "a", "label": {cell}}}\n' for cell in cells)
    labels = list(map(chosen, docs(tmp_path, "t.jsonl", text)))
    assert labels == [["1"], ["1.0"], ["1.00"], [], ["x"]]
    with pytest.raises(ClassicError, match="line 1: two of its labels differ only in letter case"):
        docs(tmp_path, "t.jsonl", '{"text": "a", "label": {"US": 1, "us": 0}}')


def test_a_repeated_header_is_no_example(tmp_path):
    found = docs(tmp_path, "t.csv", "text,label\na,x\ntext,label\nb,y\n")
    assert [doc.cats for doc in found] == [{"x": 1, "y": 0}, {"x": 0, "y": 1}]


def test_a_text_that_is_neither_or_both_is_neutral(tmp_path):
    text = "text;pos;neg\na;1,0;0\nb;0;1.00\nc;0;0\nd;1;1\ne;0.4;0.1\n"
    found = docs(tmp_path, "t.csv", text, label_column=["pos", "neg"])
    assert list(map(rating, found)) == [1, -1, 0, 0, 1]
