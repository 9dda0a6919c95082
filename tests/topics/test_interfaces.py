import csv
import json
from html.parser import HTMLParser

import numpy as np
import pytest
import spacy

from helpers import DEMO, blank, invoke
from spacy_classic import ClassicError
from spacy_classic.formats.documents import read_documents
from spacy_classic.topics.groups import group

GUESTS = DEMO / "guests.csv"
with GUESTS.open(encoding="utf-8") as file:
    ROWS = list(csv.DictReader(file))
TEXTS = [row["text"] for row in ROWS]


def read_csv(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


@pytest.fixture(scope="module")
def nlp():
    nlp = blank("classic_topics", model={"n_topics": 4})
    nlp.get_pipe("classic_topics").learn(TEXTS, nlp)
    return nlp


def test_the_pipe(nlp):
    pipe, docs = nlp.get_pipe("classic_topics"), list(nlp.pipe(["Eggs.", "", *TEXTS]))
    topic = nlp("Cold eggs and stale bread.")._.topics.argmax()
    assert pipe.top_words(topic)[0][0] == "breakfast"
    assert sum(p for _, p in pipe.top_words(topic, 1000, relevance=1)) == pytest.approx(1)
    assert {doc.text for doc in pipe.typical(topic, docs)} <= set(TEXTS[:10])
    assert docs[1]._.topics == pytest.approx(pipe.sizes)
    assert pipe.coherence() == pytest.approx(pipe.coherence(docs[2:]), abs=1e-6)
    assert pipe.perplexity(docs) < pipe.perplexity([nlp("eggs traffic refund beach")])
    with pytest.raises(ClassicError, match="no topic 4, only 0 to 3"):
        pipe.top_words(4)
    with pytest.raises(ClassicError, match="list of texts"):
        pipe.shares(TEXTS[0])


def test_the_command_adds_the_pipes_shares_to_the_table(nlp, tmp_path):
    messy = tmp_path / "in.csv"
    lines = ["Guests;;", "Stars;Year;TEXT", *(";".join(row.values()) for row in ROWS), "=1;;the"]
    messy.write_text("\r\n".join(lines), "utf-8-sig")
    invoke("topics", messy, "-k", 4, "-o", tmp_path / "out.csv", "--save", tmp_path / "model")
    header, *rows, last = read_csv(tmp_path / "out.csv")
    assert [name[:7] for name in header] == [
        "Stars",
        "Year",
        "TEXT",
        *(f"topic_{k}" for k in range(4)),
    ]
    assert last == ["'=1", "", "the", "", "", "", ""]
    for pipeline in (nlp, spacy.load(tmp_path / "model")):
        expected = np.array([doc._.topics for doc in pipeline.pipe(TEXTS)])
        assert np.array([row[3:] for row in rows], float) == pytest.approx(expected, abs=1e-4)


def test_annotate_gives_new_texts_their_shares_and_keywords(tmp_path):
    invoke("topics", GUESTS, "-k", 4, "-o", tmp_path / "a.jsonl", "--save", tmp_path / "model")
    nlp = spacy.load(tmp_path / "model")
    nlp.add_pipe("classic_doc_vectors").learn(TEXTS, nlp)
    nlp.to_disk(tmp_path / "both")
    invoke("annotate", GUESTS, "-m", tmp_path / "both", "-o", tmp_path / "b.csv")
    header, row, *_ = read_csv(tmp_path / "b.csv")
    expected = json.loads((tmp_path / "a.jsonl").read_text().splitlines()[0])
    found = dict(zip(header, row, strict=True))
    assert "coffee" in found.pop("keywords").split("; ")
    assert found == {name: str(cell) for name, cell in expected.items()}
    (text := tmp_path / "text.txt").write_text(TEXTS[0])
    record = json.loads(invoke("annotate", text, "-m", tmp_path / "both", "-f", "jsonl"))
    assert record["_"]["topics"] == list(expected.values())[3:]


def test_empty_topics_are_not_shown():
    assert 4 <= len(invoke("topics", GUESTS).splitlines()) < 10


def test_shares_by_a_column():
    lines = invoke("topics", GUESTS, "-k", 4, "--by", "STARS").splitlines()
    (place,) = [i for i, line in enumerate(lines) if "noise" in line]
    assert lines[place + 1].split() == [
        "STARS:",
        "1",
        "50%,",
        "2",
        "50%,",
        "3",
        "20%,",
        "4",
        "0%,",
        "5",
        "0%",
    ]
    with pytest.raises(ClassicError, match=r"no column 'rating'.*'stars', 'year'"):
        invoke("topics", GUESTS, "--by", "rating")


def test_users_text_stays_text_in_the_page(tmp_path):
    evil, tags, texts = '"><script>alert(1)</script>', set(), []
    with (path := tmp_path / "<i>.csv").open("w", newline="") as file:
        csv.writer(file).writerows([["text", "<u>"], *([f"{evil} {t}", evil] for t in TEXTS)])
    invoke("topics", path, "-k", 4, "--by", "<u>", "-o", tmp_path / "page.html")
    parser = HTMLParser()
    parser.handle_starttag, parser.handle_data = lambda tag, _: tags.add(tag), texts.append
    parser.feed((tmp_path / "page.html").read_text("utf-8"))
    assert not tags & {"script", "i", "u", "link", "img"}
    assert {evil, "<u>", "Topics of <i>.csv", "sea view"} <= set(texts)
    assert sum(text.startswith(f"{evil} ") for text in texts) == 4 * 3


@pytest.mark.parametrize(
    ("files", "unit", "expected"),
    [
        (["a b\r\nc\r\n"], None, ["a b", "c"]),
        (["a\nb\n \n\nc"], None, ["a\nb", "c"]),
        (["Title\n\n" + "a\n" * 50], None, ["Title", *"a" * 50]),
        (["a\nb\n\nc"] * 10, None, ["a\nb\n\nc"] * 10),
        (["a\nb\n\nc"], "line", ["a", "b", "c"]),
        (["a\nb\n\nc"], "file", ["a\nb\n\nc"]),
    ],
)
def test_what_a_document_is(files, unit, expected, tmp_path):
    for i, text in enumerate(files):
        (tmp_path / f"{i}.txt").write_bytes(text.encode())
    documents = list(read_documents([tmp_path], None, unit, "utf-8"))
    assert [document.text for document in documents] == expected
    assert documents[0].row.get("folder") == tmp_path.name


@pytest.mark.parametrize(
    ("cells", "names", "groups"),
    [
        (["10", "9", "", "9.0"], ["9", "10", "(empty)"], [1, 0, 2, 0]),
        (["n/a", *"54321"], [*"12345", "n/a"], None),
        (["10/1/24", "2/1/24", "12/1/23"], ["12/1/23", "2/1/24", "10/1/24"], None),
        (["Feb 2024", "April 2024", "Jan 2024"], ["Jan 2024", "Feb 2024", "April 2024"], None),
        ([f"{d}/{m}/2024" for d in range(1, 13) for m in (1, 2, 3)], ["2024"], None),
        (["b", "A ", "a", "a"], ["a", "b"], [1, 0, 0, 0]),
        (["2025-01-02T10:00", "2024-03-01"], ["2024-03-01", "2025-01-02"], [1, 0]),
        (
            [f"{y}-05-{d}" for y in (2024, 2025) for d in range(10, 30)],
            ["2024-05", "2025-05"],
            None,
        ),
        ([f"{d}/5/{y}" for y in (2025, 2024) for d in range(1, 30)], ["2024-05", "2025-05"], None),
        (list(map(str, range(100))), [f"{n} to {n + 9}" for n in range(0, 100, 10)], None),
        ([f"p{n:02}" for n in range(50)], [*(f"p{n:02}" for n in range(29)), "(others)"], None),
    ],
)
def test_groups(cells, names, groups):
    assert group(cells)[0] == names
    assert groups in (None, group(cells)[1].tolist())


def test_the_command_refuses(tmp_path):
    (empty := tmp_path / "empty.txt").touch()
    for arguments, message in [
        ([empty], "no text"),
        ([GUESTS, "-o", GUESTS], "also an input"),
        ([GUESTS, "-k", 0], "n_topics is 0"),
        ([GUESTS, "--min-documents", 30], "lower min_documents"),
        ([GUESTS, "--save", tmp_path], "something else"),
    ]:
        with pytest.raises(ClassicError, match=message):
            invoke("topics", *arguments)
