import pytest
import spacy
from spacy.tokens import Doc, DocBin, Span

from helpers import STORY, annotations
from spacy_classic import ClassicError
from spacy_classic.formats import docbin


@pytest.mark.parametrize("sizes", [[], [1], [3, 0, 20]])
def test_joined_parts_are_one_docbin(english, sizes, tmp_path):
    groups = [[english(STORY[: 20 * i]) for i in range(size)] for size in sizes]
    (tmp_path / "out.spacy").write_bytes(
        b"".join(docbin.join_docbins(map(docbin.docbin_part, groups)))
    )
    docs = list(docbin.read_docbin(tmp_path / "out.spacy", spacy.blank("en").vocab))
    expected = [doc for group in groups for doc in group]
    assert [annotations(doc) for doc in docs] == [annotations(doc) for doc in expected]
    assert [doc._.conllu for doc in docs] == [doc._.conllu for doc in expected]


def test_a_part_holds_what_spacys_own_would(english):
    doc = Doc(english.vocab, ["a", "b"])
    doc.ents = [Span(doc, 0, 1, "A type", kb_id="A link", span_id="An id")]
    doc.spans["group"] = [Span(doc, 0, 2, "A label", kb_id="Another link", span_id=12345)]
    doc[1].norm_, doc.cats = "A norm", {"good": 1.0}
    docs = [english(STORY[:300]), doc, english("")]
    ours, theirs = map(docbin._fields, (docbin.docbin_part(docs), DocBin(docs=docs).to_bytes()))
    assert set(ours.pop("strings")) ^ set(theirs.pop("strings")) <= {"", "_"}
    assert ours == theirs


def test_too_much_for_one_file_is_refused(english, monkeypatch):
    monkeypatch.setattr(docbin, "MAX_FIELD_BYTES", 1000)
    with pytest.raises(ClassicError, match="Split the"):
        list(docbin.join_docbins([docbin.docbin_part([english(STORY)])]))


def test_a_damaged_file_is_named(english, tmp_path):
    (tmp_path / "bad.spacy").write_text("not this")
    with pytest.raises(ClassicError, match=r"bad\.spacy is damaged"):
        list(docbin.read_docbin(tmp_path / "bad.spacy", english.vocab))
