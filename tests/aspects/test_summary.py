import csv
import io

import pytest

from helpers import invoke
from spacy_classic import ClassicError
from spacy_classic.io.periods import Period, periods

REVIEWS = """Text,Product,Date,Stars
The photos are great.,B10,31/1/2024,5
I love the pictures.,B9,1/2/2024,5
The picture is wonderful.,B9,2/2/2024,
The battery is awful.,<b>,3/2/2024,1
A terrible battery.,B9,4/2/2024,1
"""


def summary(folder, *options):
    (folder / "in.csv").write_text(REVIEWS)
    return invoke("summarize", folder / "in.csv", "--examples", 0, *options)


def table(folder, *options):
    return list(csv.reader(io.StringIO(summary(folder, "-f", "csv", *options).lstrip("\ufeff"))))[
        1:
    ]


def test_synonyms_are_merged_and_complaints_can_come_first(tmp_path):
    assert [row[:2] for row in table(tmp_path)] == [["picture", "3"], ["battery", "2"]]
    found = table(tmp_path, "--sort", "complaints", "--no-merge", "--rating-column", "stars")
    assert [row[0] for row in found] == ["battery", "picture", "photo"]


def test_groups(tmp_path):
    found = table(tmp_path, "--by", "product", "--top", 1)
    assert [row[1:3] for row in found] == [["(all)", "3"], ["B9", "2"], ["B10", "1"]]
    found = table(tmp_path, "--by", "date", "--period", "month", "--top", 1)
    assert [row[1:3] for row in found[1:]] == [["2024-01", "1"], ["2024-02", "2"]]
    assert ">&lt;b&gt;<" in summary(tmp_path, "--by", "product", "-f", "html")


@pytest.mark.parametrize(
    "cell",
    [
        "2024-07-31",
        "2024-07-31T10:00:00Z",
        "31-Jul-24",
        "July 31st, 2024",
        "7/31/2024 9:05",
        "2024/07",
    ],
)
def test_dates_as_people_write_them(cell):
    assert periods([cell, ""], Period.month) == {cell: "2024-07", "": ""}


@pytest.mark.parametrize(
    ("cells", "cause"),
    [
        (["1/2/2024"], "comes first"),
        (["1/2/2024", "31/1/2024", "1/31/2024"], "comes first"),
        (["soon"], "is no date"),
    ],
)
def test_doubtful_dates_are_refused(cells, cause):
    with pytest.raises(ClassicError, match=cause):
        periods(cells, Period.month)
