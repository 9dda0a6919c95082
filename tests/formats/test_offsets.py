import json

import pytest
import spacy

from helpers import aspects, entities, read_docs
from spacy_classic import ClassicError
from spacy_classic.formats.offsets import to_offsets

TEXT = "🎉 Ann Lee\nleft Rome."
TRAINED = "spacy_classic.Tokenizer.v1"
SPANS = [[2, 9, "PER"], [15, 19, "LOC"]]
DICTS = [{"start": start, "end": end, "label": label} for start, end, label in SPANS]
STUDIO = [
    {"start": start, "end": end, "text": TEXT[start:end], "labels": [y]} for start, end, y in SPANS
]
GUESSES = [{"start": 10, "end": 14, "label": "GUESS"}]


def annotation(*values, **fields):
    return {"result": [{"value": value} for value in values]} | fields


def task(*annotations, **data):
    return {"data": {"text": TEXT} | data, "annotations": list(annotations)}


TASK = task(annotation(*STUDIO))
GUESSED = annotation({"start": 10, "end": 14, "labels": ["GUESS"]})
MINIMAL = {"text": TEXT, "spans": GUESSES, "id": 1, "annotator": 1, "annotation_id": 7}


@pytest.fixture
def read(tmp_path):
    def read(*records, name="data.jsonl", **settings):
        lines = (r if isinstance(r, str) else json.dumps(r) for r in records)
        (tmp_path / name).write_text("\r\n".join(lines), encoding="utf-8")
        return read_docs(tmp_path / name, "en", **settings)

    return read


@pytest.mark.parametrize("name", ["data.jsonl", "export.txt"])
@pytest.mark.parametrize(
    "record",
    [
        {"text": TEXT, "spans": DICTS, "answer": "accept"},
        {"Text": TEXT, "ents": DICTS[::-1] + DICTS, "spans": {}},
        {"id": 1, "text": TEXT, "label": SPANS},
        {"data": TEXT, "labels": [[1, 10, "PER"], SPANS[1]]},
        {
            "text": TEXT,
            "entities": [{"start_offset": a, "end_offset": b, "label": y} for a, b, y in SPANS],
        },
        [TEXT, {"entities": SPANS}],
        {"text": TEXT, "my_labels": STUDIO},
        {"text": TEXT, "spans": {"sc": DICTS}},
        {"text": TEXT, "annotation": SPANS, "label": "travel"},
        {"text": TEXT, "label": {"entities": SPANS}},
        {"text": TEXT, "label": json.dumps(SPANS)},
        {"text": TEXT, "spans": [*SPANS, [10, 14, "O"]], "entities": []},
        {"text": TEXT, "spans": [[2.0, 9.0, "PER"], ["15", "19.0", "LOC"]]},
        {"text": TEXT, "spans": [STUDIO[0] | {"text": "ann lee"}, STUDIO[1]]},
        {"text": TEXT, "spans": DICTS, "entities": GUESSES, "answer": "Accept"},
        {"text": TEXT, "spans": [*DICTS, GUESSES[0] | {"answer": "reject"}], "answer": "accept"},
        {"id": 1, "text": TEXT, "entities": GUESSES, "label": SPANS, "Comments": []},
        task(annotation(*STUDIO), spans=GUESSES),
        task(annotation(*STUDIO), annotation(*STUDIO[::-1])),
        task(GUESSED, annotation(*STUDIO, ground_truth=True)),
        task(GUESSED | {"was_cancelled": True}, annotation(*STUDIO)),
        task(annotation(*STUDIO, {"start": 2, "end": 9, "choices": ["sure"]}, {"choices": ["a"]})),
        {"data": {"text": TEXT}, "completions": TASK["annotations"]},
        TASK | {"predictions": [GUESSED]},
        MINIMAL | {"label": STUDIO},
        TASK,
        [TASK],
        json.dumps([TASK], indent=2),
    ],
)
def test_what_tools_export(record, name, read):
    (doc,) = read("", record, "", name=name)
    assert (doc.text, entities(doc)) == (TEXT, [("Ann Lee", "PER"), ("Rome", "LOC")])


def test_a_span_inside_a_token_is_never_dropped(read, capsys):
    record = {"text": "Take 5mg of aspirins", "spans": [[12, 19, "DRUG"]]}
    fault = "line 2: the DRUG span 'aspirin' at 12-19 cuts through a token of 'aspirins'"
    with pytest.raises(ClassicError, match=fault):
        read("", record)
    for misaligned, expected in [("expand", "aspirins"), ("split", "aspirin")]:
        (doc,) = read("", record, misaligned=misaligned)
        assert (doc.text, entities(doc)) == (record["text"], [(expected, "DRUG")])
        assert fault in capsys.readouterr().err


def test_an_abbreviation_takes_its_full_stop_along(read, capsys):
    (doc,) = read({"text": "Ask Acme Ltd.", "spans": [[4, 12, "ORG"]]})
    assert entities(doc) == [("Acme Ltd.", "ORG")]
    assert "It was expanded" in capsys.readouterr().err


def test_the_tools_own_tokens_are_trusted(read):
    tokens = [{"start": 0, "end": 3}, {"start": 3, "end": 6}]
    (doc,) = read({"text": "foobar", "tokens": tokens, "spans": [[3, 6, "X"]]})
    assert entities(doc) == [("bar", "X")]


def test_rejected_texts_are_left_out_and_counted(read, capsys):
    docs = read({"text": "a", "answer": "reject"}, {"text": "b"}, TASK | {"annotations": []})
    assert [(doc.text, doc[0].ent_iob_) for doc in docs] == [("b", "O")]
    assert "left out 2 texts" in capsys.readouterr().err


@pytest.mark.parametrize(
    "record",
    [
        task(annotation(), spans=GUESSES),
        task({"result": None}, spans=GUESSES) | {"predictions": [GUESSED]},
        MINIMAL,
        {"text": TEXT, "entities": GUESSES, "spans": [], "answer": "accept"},
        {"text": TEXT, "entities": GUESSES, "_task_hash": 1, "answer": "accept"},
        {"id": 1, "text": TEXT, "entities": GUESSES, "label": [], "Comments": []},
        {"id": 1, "text": TEXT, "label": SPANS, "entities": [], "relations": [], "Comments": []},
    ],
)
def test_a_person_who_chose_no_span_overrules_the_imported_ones(record, read):
    (doc,) = read(record)
    assert {token.ent_iob_ for token in doc} == {"O"}


@pytest.mark.parametrize(
    "record",
    [
        task(spans=GUESSES),
        task(annotation(*STUDIO, was_cancelled=True), spans=GUESSES),
        {"data": {"text": TEXT}, "completions": [annotation(skipped=True)]},
        {"data": {"text": TEXT}, "predictions": [GUESSED]},
        MINIMAL | {"annotator": "", "annotation_id": None},
        {"text": TEXT, "spans": DICTS, "answer": "ignore"},
    ],
)
def test_a_text_that_nobody_annotated_is_left_out(record, read):
    assert read(record) == []


@pytest.mark.parametrize("line_break", ["\n", "\r\n"])
def test_a_span_across_a_line_break(line_break, read):
    text, quoted = f"Ann{line_break}Lee", "Ann" + r"\n" * len(line_break) + "Lee"
    region = {"start": 0, "end": len(text), "text": quoted, "labels": ["PER"]}
    (doc,) = read(task(annotation(region), text=text))
    assert entities(doc) == [(text, "PER")]


def test_a_yes_to_one_span_says_nothing_of_the_other_words(read):
    (doc,) = read({"text": TEXT, "spans": DICTS[:1], "answer": "accept", "_view_id": "ner"})
    assert [token.ent_iob_ for token in doc] == ["", "B", "I", "", "", "", ""]


def semeval(attributes):
    opinion = f'<Opinions><Opinion polarity="positive" {attributes}/></Opinions>'
    return f"<sentences><sentence><text>Fish Soup, yes!</text>{opinion}</sentence></sentences>"


@pytest.mark.parametrize(
    ("attributes", "expected"),
    [
        ('target="fish soup" from="0" to="9"', [("Fish Soup", "positive")]),
        ('target="Fish Soup" from="0.0" to="9.0"', [("Fish Soup", "positive")]),
        ('target="null" from="0" to="0"', []),
        ('category="FOOD"', []),
    ],
)
def test_semeval_targets(attributes, expected, read):
    (doc,) = read(semeval(attributes), name="a.xml")
    assert aspects(doc) == expected


@pytest.mark.parametrize(
    ("attributes", "message"),
    [
        ('target="Fish" from="5" to="9"', "point at 'Soup'"),
        ('target="Fish" from="0.5" to="4"', "no counts"),
        ('target="Fish"', "are missing"),
    ],
)
def test_a_bad_semeval_target(attributes, message, read):
    with pytest.raises(ClassicError, match=f"sentence 1: .*{message}"):
        read(semeval(attributes), name="a.xml")


def test_partial_labels_make_the_round_trip(read):
    record = {"text": TEXT, "spans": DICTS[:1], "unknown": [[10, 19]]}
    (doc,) = read(record)
    assert [token.ent_iob_ for token in doc] == ["O", "B", "I", "O", "", "", "O"]
    assert to_offsets(doc) == record


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ({"text": TEXT, "spans": [*SPANS, [6, 14, "X"]]}, "PER 'Ann Lee' at 2 and X .* overlap"),
        ({"text": TEXT, "spans": [[15, 99, "X"]]}, "outside the text's 20 characters"),
        ({"text": TEXT, "spans": [[9, 10, "X"]]}, "only whitespace"),
        ({"text": TEXT, "spans": [{"start": 2, "end": 5}]}, "not a span with"),
        ({"text": TEXT, "spans": [STUDIO[0] | {"start": 3, "end": 10}]}, "UTF-16"),
        ({"text": TEXT, "spans": "Ann"}, '"spans" must be a list'),
        (task(annotation(*STUDIO), GUESSED), "2 annotations that differ"),
        (task(annotation({"start": 2, "end": 9, "taxonomy": [["a"]]})), "not a span with"),
        ({"text": TEXT, "spans": [[2.5, 9, "X"]]}, "not a span with"),
        ({"text": TEXT, "spans": [[True, 9, "X"]]}, "not a span with"),
        ({"text": TEXT, "spans": [], "guesses": GUESSES}, '"spans" is empty, but "guesses"'),
        ({"text": TEXT, "spans": DICTS, "entities": SPANS[:1]}, "both .* hold spans"),
        ({"text": "a", "tokens": ["a"], "ner_tags": ["O"]}, "Save it as columns"),
        ({"spans": []}, 'no "text"'),
        ("7", "must be a JSON object"),
        ('{"text": "a", ', "not JSON"),
    ],
)
def test_a_bad_record(record, message, read):
    with pytest.raises(ClassicError, match=f"data.jsonl, line 2: .*{message}"):
        read({"text": "fine"}, record)


def test_a_docs_multiword_tokens_are_not_its_entities(read):
    nlp = spacy.blank("en", config={"nlp": {"tokenizer": {"@tokenizers": TRAINED}}})
    (doc,) = read(nlp("I don't know.").to_json())
    assert (doc.text, entities(doc)) == ("I don't know.", [])
