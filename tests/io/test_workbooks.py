"""Excel workbooks, wherever a table or a word list is read, and other binary files."""

import zipfile
from datetime import datetime, time

import pytest
import spacy
from openpyxl import Workbook

from helpers import invoke
from spacy_classic import ClassicError
from spacy_classic.formats.table_corpus import TableCorpus
from spacy_classic.io import workbooks
from spacy_classic.io.cell_formats import shown
from spacy_classic.io.tables import read_table
from spacy_classic.sentiment import read_lexicon
from spacy_classic.spans.gazetteer_file import read_gazetteer
from spacy_classic.tagging.dictionary import read_dictionary
from spacy_classic.tagging.tagset import Tag
from spacy_classic.translation.glossary import read_glossary


def workbook(*sheets):
    """A cell may be a pair of a value and its number format."""
    book = Workbook()
    for rows in sheets:
        sheet = book.create_sheet()
        for line, row in enumerate(rows, 1):
            for column, cell in enumerate(row, 1):
                value, code = cell if isinstance(cell, tuple) else (cell, "General")
                sheet.cell(line, column, value).number_format = code
    return book


@pytest.fixture
def save(tmp_path):
    def saved(book, name="t.xlsx"):
        (book if isinstance(book, Workbook) else workbook(book)).save(tmp_path / name)
        return tmp_path / name

    return saved


def rewrite(path, old, new):
    with zipfile.ZipFile(path) as archive:
        parts = {name: archive.read(name) for name in archive.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(path, "w") as archive:
        for name, part in parts.items():
            archive.writestr(name, part.replace(old, new))


def texts(path, *columns):
    return [tuple(map(row.text, columns)) for row in read_table(path, columns)]


@pytest.mark.parametrize(
    ("value", "code", "text"),
    [
        (250.0, "General", "250"),
        (0.1 + 0.2, "General", "0.3"),
        (True, "General", "TRUE"),
        (250, "0.00", "250.00"),
        (2.5, "0", "3"),
        (0.5, "#.0#", ".5"),
        (7, "000", "007"),
        (-1234567.891, "#,##0.00", "-1,234,567.89"),
        (12, "#,##0", "12"),
        (1500, '0.0,"k"', "1.5k"),
        (-5, '"$"#,##0_);[Red]\\("$"#,##0\\)', "($5)"),
        (3, "#,##0.00\\ [$€-407]", "3.00 €"),
        (0.256, "0.0%", "25.6%"),
        (12345, "0.00E+00", "1.23E+04"),
        (5551234, "000\\-0000", "555-1234"),
        (0, '0;-0;"none"', "none"),
        (4, 'General" stars"', "4 stars"),
        (4, "@", "4"),
        (datetime(2024, 3, 1), "mm-dd-yy", "2024-03-01"),
        (datetime(2024, 3, 1), "d-mmm-yy", "1-Mar-24"),
        (datetime(2024, 3, 1, 9, 5), "dd/mm/yyyy\\ hh:mm", "01/03/2024 09:05"),
        (time(13, 5), "h:mm AM/PM", "1:05 PM"),
    ],
)
def test_a_cell_is_as_the_sheet_shows_it(value, code, text):
    assert shown(value, code) == text


def test_labels_and_text_under_a_title_on_a_later_sheet(save):
    labels = [(250, "0.0"), (250, "0.00"), 250, (1000, "#,##0"), "007"]
    rows = [["Codes", 2024], [], [None, "Text", "Label"]]
    rows += [[None, 'a, "b"_x000D_\nc', label] for label in labels]
    path = save(workbook([["Notes"]], rows))
    docs = [example.reference for example in TableCorpus(path)(spacy.blank("en"))]
    expected = ["250.0", "250.00", "250", "1,000", "007"]
    assert [max(doc.cats, key=doc.cats.get) for doc in docs] == expected
    assert docs[0].text == 'a, "b"\nc'


def test_other_columns_lose_no_digits(save):
    path = save([["id", "text", "price"], [], [(7, "000"), "a", (1234.567, "#,##0.0")]])
    assert list(read_table(path, ["text"])) == [
        (3, {"id": "007", "text": "a", "price": "1234.567"})
    ]


def test_a_merged_cell_is_in_each_of_its_rows(save):
    book = workbook([["text", "label"], ["a", "x"], ["b"], ["c"]])
    book.worksheets[1].merge_cells("B2:B3")
    assert texts(save(book), "text", "label") == [("a", "x"), ("b", "x"), ("c", "")]


def test_a_formula_gives_its_stored_result(save):
    path = save([["text", "label"], ["a", 1], ["b", "=1+1"]])
    with pytest.raises(ClassicError, match="line 3: B3 is a formula without a stored result"):
        texts(path, "label")
    rewrite(path, b"</f>", b"</f><v>2</v>")
    assert texts(path, "text", "label") == [("a", "1"), ("b", "2")]


def test_a_wrong_stored_size_loses_no_rows(save):
    rewrite(path := save([["text"], ["a"], ["b"]]), b'ref="A1:A3"', b'ref="A1:A1"')
    assert texts(path, "text") == [("a",), ("b",)]


def test_two_sheets_are_ambiguous_unless_one_is_hidden(save):
    book = workbook([["text", "value"], ["a", 1]], [["text", "value"], ["b", 1]])
    for read in (lambda path: texts(path, "text"), read_lexicon):
        with pytest.raises(ClassicError, match=r"more than one sheet .* 'Sheet1', 'Sheet2'"):
            read(save(book))
    book["Sheet1"].sheet_state = "hidden"
    assert texts(save(book), "text") == [("b",)]


def test_word_lists(save):
    path = save([["My words"], [], ["Word", "Score"], ["no, thanks", (-1.25, "0")], [True, 2]])
    assert read_lexicon(path).values == {"no, thanks": -1.25, "true": 2}
    assert read_lexicon(save([["awful"]], "negative.xlsx")).values == {"awful": -2}
    path = save([["Name"], ["New\nRoss"], [], ["Cork, Ireland"]])
    assert read_gazetteer(path, "utf-8", "en") == ["cork , ireland", "new ross"]
    tags = read_dictionary(save([["can", "MD", "NN"], ['"', "''"], [",", ","]]), "utf-8")
    assert tags == {
        "can": [Tag("MD", ""), Tag("NN", "")],
        '"': [Tag("''", "")],
        ",": [Tag(",", "")],
    }
    assert read_glossary(save([["Source", "Target"], ["a", "b"]]), "utf-8") == {"a": "b"}


def test_a_command_reads_it(save, tmp_path):
    path = save(
        [["text", "label"], *[["a zorgy day", "positive"], ["a blarg day", "negative"]] * 9]
    )
    invoke("lexicon", "induce", "--method", "labels", path, "-o", tmp_path / "out.csv")
    values = read_lexicon(tmp_path / "out.csv").values
    assert values["zorgy"] > 0 > values["blarg"]


def test_a_workbook_that_unpacks_to_too_much(save, monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_BYTES", 1000)
    with pytest.raises(ClassicError, match="unpacks to over 1,000 bytes"):
        texts(save([["text"]]), "text")


@pytest.mark.parametrize(
    ("name", "start", "message"),
    [
        ("t.xls", b"\xd0\xcf\x11\xe0\xa1", "Office file of the old kind"),
        ("t.xlsx", b"\xd0\xcf\x11\xe0\xa1", "with a password"),
        ("t.xlsx", b"PK\x03\x04\0", "is damaged"),
        ("t.xlsx", b"text\na\n", "is no Excel workbook"),
        ("t.ods", b"PK\x03\x04\0", "OpenDocument spreadsheet"),
        ("t.csv", b"PK\x03\x04\0", "a zip file"),
        ("t.csv", b"\x1f\x8b\x08\0", "packed with gzip"),
        ("t.parquet", b"PAR1\x15\0", "Parquet"),
    ],
)
def test_other_binary_files_are_named(name, start, message, tmp_path):
    (tmp_path / name).write_bytes(start)
    for read in (lambda path: texts(path, "text"), read_lexicon):
        with pytest.raises(ClassicError, match=message):
            read(tmp_path / name)
