"""The fields of a record or a row come through, and an empty input gives a whole output."""

import json
from pathlib import Path

import pytest
import spacy
from spacy.tokens import Doc, DocBin

from helpers import assert_valid_conllu, blank, entities, invoke, read_docs, run, trained
from spacy_classic.classification import get_columns
from spacy_classic.formats.catalogue import WRITERS

TEXT = "Anna left Paris."
FIELDS = {
    "id": 2**70,
    "meta": {"score": 0.1 + 0.2, "url": "a/b", "ids": [2**70, None]},
    "source": "a newspaper",
    "note": "cafe\u0301\nand more",
}
SCORES = "sentiment_score,sentiment_label,sentiment_evidence"


@pytest.fixture(autouse=True)
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    nlp = blank("sentencizer", "classic_sentiment")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "LOC", "pattern": "Paris"}])
    nlp.tokenizer.rules = {}  # they take half of the time to load it
    nlp.to_disk("model")


def annotate(*arguments):
    return invoke("annotate", "-m", "model", *arguments)


def write(*records):
    Path("in.jsonl").write_text("".join(f"{json.dumps(record)}\n" for record in records))


def parsed(text):
    return [json.loads(line) for line in text.splitlines()]


ROUTES = [["--text-column", "text"], ["--keep"], ["--input-format", "jsonl"]]


@pytest.mark.parametrize("route", ROUTES, ids=str)
@pytest.mark.parametrize("format", ["jsonl", "offsets", "records"])
def test_json_has_every_field(format, route):
    write({"text": TEXT} | FIELDS, {"text": "", "id": 2})
    first, second = parsed(annotate("in.jsonl", "-f", format, *route))
    assert {name: first[name] for name in FIELDS} == FIELDS
    assert (first["text"], second["text"], second["id"]) == (TEXT, "", 2)


@pytest.mark.parametrize("route", ROUTES, ids=str)
def test_conllu_and_docbin_have_every_field(route):
    write({"text": TEXT} | FIELDS)
    invoke("annotate", "in.jsonl", "-o", "out.conllu", *route)
    assert_valid_conllu("out.conllu")
    lines = Path("out.conllu").read_text("utf-8").splitlines()
    assert [line for line in lines if line.startswith("# meta::")] == [
        f"# meta::id = {2**70}",
        f"# meta::meta = {json.dumps(FIELDS['meta'])}",
        "# meta::source = a newspaper",
        r'# meta::note = "cafe\u0301\nand more"',
    ]
    annotate("in.jsonl", "-o", "out.spacy", *route)
    (doc,) = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert get_columns(doc)["meta"] == FIELDS["meta"] | {"ids": [str(2**70), None]}
    assert parsed(invoke("convert", "out.spacy", "-f", "jsonl"))[0]["note"] == FIELDS["note"]


@pytest.mark.parametrize("format", ["jsonl", "offsets"])
@pytest.mark.parametrize(
    "earlier",
    [
        {"spans": [{"start": 0, "end": 4, "label": "PER"}]},
        {"label": [[0, 4, "PER"]]},
        {"ents": "none yet", "unknown": [[0, 4]], "replaced": True},
        {"annotations": [{"result": [{"value": {"start": 0, "end": 4, "labels": ["PER"]}}]}]},
        {"annotations": [], "data": {"page": 1}},
        {"annotation_id": 1, "annotator": 1},
    ],
    ids=["Prodigy", "doccano", "namesakes", "Label Studio", "not annotated", "JSON-MIN"],
)
def test_earlier_annotation_is_kept_but_not_taken_for_ours(earlier, format):
    write({"text": TEXT} | earlier)
    annotate("in.jsonl", "-f", format, "-o", "out.jsonl", *ROUTES[-1])
    (record,) = parsed(Path("out.jsonl").read_text())
    places = [record, *record.get("replaced", [])]
    assert all(any(place.get(name) == earlier[name] for place in places) for name in earlier)
    assert [entities(doc) for doc in read_docs(Path("out.jsonl"), "en")] == [[("Paris", "LOC")]]
    if format == "jsonl":
        assert entities(Doc(spacy.blank("en").vocab).from_json(record)) == [("Paris", "LOC")]
    assert parsed(annotate("out.jsonl", "-f", format, *ROUTES[-1])) == [record]


def test_a_row_keeps_its_cells_in_json():
    Path("in.csv").write_text(f"id,review,text\n007,{TEXT},short\n")
    (record,) = parsed(annotate("in.csv", "--text-column", "review", "-f", "offsets"))
    assert (record["id"], record["review"], record["text"]) == ("007", TEXT, TEXT)
    assert record["replaced"] == [{"text": "short"}]


@pytest.mark.parametrize("suffix", ["txt", "conllu", "ptb", "iob2", "jsonl"])
def test_an_empty_input_in_every_format(suffix):
    Path(name := f"in.{suffix}").touch()
    outputs = {}
    for format in WRITERS:
        annotate(name, "-f", format, "-o", "out")
        outputs[format] = Path("out").read_bytes()
    assert outputs.pop("csv").decode() == f"text,{SCORES}\n"
    assert outputs.pop("tsv").decode().split() == ["text", *SCORES.split(",")]
    assert all(outputs.pop(name).count(b"\n") == 1 for name in ("characters", "triples"))
    assert outputs.pop("html").rstrip().endswith(b"</html>")
    assert len(DocBin().from_bytes(outputs.pop("docbin"))) == 0
    assert set(outputs.values()) == {b""}


def test_the_header_is_the_same_with_rows_and_without():
    nlp = trained("classic_textcat", lang="en")
    for name in (
        "classic_crf_tagger",
        "classic_dep_parser",
        "classic_sentiment",
        "classic_aspects",
    ):
        nlp.add_pipe(name)
    nlp.to_disk("model")
    Path("full.csv").write_text("text\nFine.\n")
    Path("empty.csv").write_text("text\n")
    full = annotate("full.csv")
    assert annotate("empty.csv") == annotate("empty.csv", "empty.csv") == full.splitlines(True)[0]
    assert annotate("empty.csv", "full.csv", "empty.csv") == full


def test_convert_keeps_the_fields_of_the_records_that_it_keeps():
    spans = {"entities": [[0, 4, "PER"]]}
    write({"text": "No.", "id": 1, "answer": "reject"}, [TEXT, spans | FIELDS])
    for format in ("jsonl", "offsets"):
        (record,) = parsed(invoke("convert", "in.jsonl", "-f", format))
        assert {name: record[name] for name in FIELDS} == FIELDS


def test_convert_keeps_every_column_but_hides_the_labels_from_features():
    Path("in.csv").write_text("id,text,label\n007,Fine.,Good\n")
    assert invoke("convert", "in.csv", "-f", "csv").splitlines()[1].startswith("007,Fine.,Good,")
    Path("in.csv").write_text("text,label\nFine.,Good\n")
    invoke("convert", "in.csv", "-o", "out.spacy")
    (doc,) = DocBin().from_disk("out.spacy").get_docs(spacy.blank("en").vocab)
    assert get_columns(doc) == {}


def test_a_table_without_rows_gives_its_header():
    Path("in.csv").write_text("id;Text;label\n")
    assert annotate("in.csv") == f"id,Text,label,{SCORES}\n"
    assert annotate("in.csv", "-f", "records") == ""
    assert invoke("convert", "in.csv", "-f", "csv") == "id,Text,label\n"
    arguments = "convert", "-", "--text-column", "text", "-f", "tsv"
    assert run("spacy_classic", *arguments, input=b"text,label\n").stdout == b"text\tlabel\n"
