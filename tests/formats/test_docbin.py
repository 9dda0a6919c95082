import pytest
import spacy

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


def test_too_much_for_one_file_is_refused(english, monkeypatch):
    monkeypatch.setattr(docbin, "MAX_FIELD_BYTES", 1000)
    with pytest.raises(ClassicError, match="Split the"):
        list(docbin.join_docbins([docbin.docbin_part([english(STORY)])]))


def test_a_damaged_file_is_named(english, tmp_path):
    (tmp_path / "bad.spacy").write_text("not this")
    with pytest.raises(ClassicError, match=r"bad\.spacy is damaged"):
        list(docbin.read_docbin(tmp_path / "bad.spacy", english.vocab))
