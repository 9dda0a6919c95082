import json
import random

import pytest

from helpers import DEMO, invoke, trained
from spacy_classic import ClassicError
from spacy_classic.cli.search import read_queries
from spacy_classic.search import Index, evaluate_run, read_judgements, read_run, run_lines


def test_index_search_and_update(tmp_path):
    notes, index = tmp_path / "notes.txt", tmp_path / "index"
    notes.write_text("The ferry left Cork.\n\nA cat \x1b[2J slept.\n")
    (table := tmp_path / "t.csv").write_text("Text;ID\r\n=A ferry ticket;x 1\r\n;\r\n")
    invoke("index", notes, "-o", index)
    invoke("index", table, "-o", index, "--id-column", "id")
    assert Index.load(index).ids == ["notes.txt, line 1", "notes.txt, line 3", "x 1"]
    assert "\x1b" not in invoke("search", index, "cats")
    assert json.loads(invoke("search", index, "Cork", "-f", "jsonl"))["words"] == ["cork"]
    assert "'=A ferry" in invoke("search", index, "ticket", "-f", "csv")
    assert invoke("search", index, "ticket", "-f", "trec").startswith("1 Q0 x%201 1 ")
    notes.write_text("\nA dog.\n")
    invoke("index", notes, "-o", index, "--remove", "x 1", "--compact")
    assert Index.load(index).ids == ["notes.txt, line 2"]
    with pytest.raises(ClassicError, match="for a new index"):
        invoke("index", notes, "-o", index, "--lang", "de")


def test_jobs_change_nothing(tmp_path, monkeypatch):
    def segment(name, *options):
        texts, model = DEMO / "guests.csv", tmp_path / "vectors"
        invoke("index", texts, "-o", tmp_path / name, "--vectors", model, *options)
        (found,) = Index.load(tmp_path / name)._segments
        return {key: x.tolist() for key, x in found.state.items() if key != "name"}

    trained("classic_doc_vectors").to_disk(tmp_path / "vectors")
    whole = segment("whole")
    monkeypatch.setattr("spacy_classic.search.segments.RUN", 7)
    monkeypatch.setattr("spacy_classic.search.index.VECTOR_RUN", 5)
    assert segment("spread", "--jobs", 2) == whole


def test_an_update_follows_the_files(tmp_path):
    notes, index = tmp_path / "notes", tmp_path / "index"
    for name in ("notes/a.txt", "notes/b.txt", "notes/c.pdf", "notes/.git/HEAD", "old/a.txt"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text("A boat.")
    invoke("index", notes, "-o", index)
    invoke("index", notes / "a.txt", "-o", index)
    assert Index.load(index).ids == ["notes/b.txt, line 1", "a.txt, line 1"]
    with pytest.raises(ClassicError, match=r"another file by the name 'a\.txt'"):
        invoke("index", tmp_path / "old/a.txt", "-o", index)
    with pytest.raises(ClassicError, match=r"c\.pdf is not plain text"):
        invoke("index", notes / "c.pdf", "-o", index)
    (notes / "b.txt").unlink()
    invoke("index", notes, "-o", index)
    assert Index.load(index).ids == ["notes/a.txt, line 1"]


@pytest.mark.parametrize("unit", ["file", "paragraph"])
def test_a_hit_in_a_long_document_has_its_line(tmp_path, unit):
    (book := tmp_path / "book.txt").write_text(
        "\n\n"
        + "It rained all day on the hills and in the little old town.\n" * 9
        + "A ferry came."
    )
    invoke("index", book, "-o", tmp_path / "index", "--unit", unit, "--passage-words", "10")
    (tmp_path / "q.csv").write_text("ID,Question\nq1,ferry\n")
    shown = invoke("search", tmp_path / "index", "--queries", tmp_path / "q.csv")
    assert shown.startswith("q1: ferry\n 1. book.txt, line 11 ")


def test_a_run_is_scored(tmp_path):
    Index.build(["a cat", "a dog", "a cat and a dog"]).save(tmp_path / "index")
    (tmp_path / "q.tsv").write_text("id\ttext\nq1\tcat\n\nq2\tthe\n")
    (tmp_path / "qrels").write_text("query-id\tcorpus-id\tscore\nq1\t2\t1\nq2\t1\t1\n")
    options = "--queries", tmp_path / "q.tsv", "--judgements", tmp_path / "qrels"
    invoke("search", tmp_path / "index", *options, "-o", tmp_path / "run.trec")
    scores = evaluate_run(read_run(tmp_path / "run.trec"), read_judgements(tmp_path / "qrels"))
    assert scores == pytest.approx({"nDCG@10": 0.31546, "MAP": 0.25, "MRR": 0.25}, abs=1e-5)
    (tmp_path / "qrels").write_text("q1 0 2 1\nq1 0 2 high\n")
    with pytest.raises(ClassicError, match="qrels, line 2"):
        read_judgements(tmp_path / "qrels")


def test_queries_and_judgements_as_a_spreadsheet_saves_them(tmp_path):
    (path := tmp_path / "a.tsv").write_text('My queries\n\nText\tID\tNote\n"a cat"\tq1\tx\n')
    assert read_queries(path, "utf-8") == {"q1": "a cat"}
    path.write_text('q1\t"a cat" again\n')
    assert read_queries(path, "utf-8") == {"q1": '"a cat" again'}
    for line in ("q1 \ta cat, 2", "q1;a cat, 2", 'q1,"a cat, 2"', '"q1"\t"a cat, 2"'):
        path.write_text(line)
        assert read_queries(path, "utf-8") == {"q1": "a cat, 2"}
    path.write_text("1,000 cats\n1984, the novel\n")
    assert read_queries(path, "utf-8") == {"1": "1,000 cats", "2": "1984, the novel"}
    path.write_text("Score\tQuery-ID\tCorpus-ID\n2\tq1\ta.txt, line 3\n")
    assert read_judgements(path) == {"q1": {"a.txt, line 3": 2}}


def test_the_measures_are_those_of_ir_measures(tmp_path):
    peer, draw = pytest.importorskip("ir_measures"), random.Random(0)
    run, judged = (
        {f"q{q}": {f"d{draw.randrange(30)}": draw.randrange(3) for _ in range(n)} for q in queries}
        for n, queries in [(20, range(2, 30)), (4, range(25))]
    )
    (tmp_path / "run").write_text("".join(run_lines(run)))
    measures = [peer.nDCG @ 10, peer.AP, peer.RR]
    theirs = peer.calc_aggregate(measures, judged, peer.read_trec_run(str(tmp_path / "run")))
    assert list(evaluate_run(run, judged).values()) == pytest.approx([theirs[m] for m in measures])
