import csv
from io import StringIO

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_classic import ClassicError
from spacy_classic.io.tables import read_table, table_text

ROWS = [("1", 'a, "b"; c\nd'), ("2", ""), ("3", "e")]
FILES = {
    "clean.csv": 'id,text\n1,"a, ""b""; c\nd"\n2,\n3,e\n',
    "excel.csv": "\ufeffsep=;\r\nReviews, 2024;;\r\n;;\r\nID; Text ;\r\n"
    '1;"a, ""b""; c\r\nd";\r\n;;\r\n2\r\n3;e;',
    "titled.csv": 'Text,ID\n\nid,"a\nb",text\n1,,"a, ""b""; c\nd"\n2,,\n3,,e\n',
    "spaced.csv": '"id", "text"\n1, "a, ""b""; c\nd"\n2,\n3, e\n',
    "quoted.tsv": 'id\ttext\n1\t"a, ""b""; c\nd"\n\n2\t\n3\te\n',
    "lines.jsonl": '{"id": 1, "text": "a, \\"b\\"; c\\nd"}\n\n{"id": 2}\n{"id": 3, "text": "e"}',
}


def read(tmp_path, name, text, columns=("id", "text")):
    (tmp_path / name).write_bytes(text.encode())
    return [tuple(map(row.text, columns)) for row in read_table(tmp_path / name, columns)]


@pytest.mark.parametrize("name", FILES)
def test_the_ways_to_save_one_table(name, tmp_path):
    assert read(tmp_path, name, FILES[name]) == ROWS


def test_one_column(tmp_path):
    rows = read(tmp_path, "t.csv", 'text\na\n""\n\nLike | Text | Share\nb\n', ["text"])
    assert rows == [("a",), ("",), ("Like | Text | Share",), ("b",)]


def test_a_tsv_that_quotes_nothing(tmp_path):
    texts = ['"Hi" she said', '"never closed', "plain", 'six inches: 6"', '"last']
    rows = [(str(i), text) for i, text in enumerate(texts)]
    assert read(tmp_path, "t.tsv", "id\ttext\n" + "\n".join(map("\t".join, rows))) == rows


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("t.csv", "My title\nid;review\n1;x\n", "no column 'text'. It has: 'id', 'review'"),
        ("t.csv", "n,type,body\n1,id,text\n", "no column 'id'. It has: 'n', 'type'"),
        ("t.csv", "", "no column 'id'. It has: none"),
        ("t.jsonl", '{"id": 1, "body": "x"}', "no column 'text'. It has: 'id', 'body'"),
        ("t.csv", "id,text\n1,good, really\n", "line 2: this row has more cells"),
        ("t.csv", 'id,text\n1,a\n2,"b\n3,c\n', "line 3: a quote is never closed"),
        ("t.csv", "id,text,Text\n", "two columns named 'text'"),
        ("t.jsonl", '{"id": 1, "text": "x"}\n3', "line 2: a record must be"),
    ],
)
def test_faults(name, text, message, tmp_path):
    with pytest.raises(ClassicError, match=message):
        read(tmp_path, name, text)


@given(st.lists(st.text("=+-@ \t\r\n,;\"'1a"), min_size=2, max_size=4))
def test_no_cell_is_a_formula_and_none_is_lost(cells):
    (written,) = csv.reader(StringIO(table_text([cells]), newline=""))
    for cell, saved in zip(cells, written, strict=True):
        assert saved in (cell, f"'{cell}")
        if saved.lstrip().startswith(("=", "+", "-", "@")):
            assert float(saved.replace(",", ".")) is not None
