import pytest
import spacy

from spacy_classic import ClassicError
from spacy_classic.alignment.view import get_target
from spacy_classic.formats.parallel_corpus import ParallelCorpus


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.tsv", "ja , gut\tyes , good\n"),
        ("a.csv", "ja , gut ||| yes , good\n"),
        ("a.tsv", "Source\tTarget\nja , gut\tyes , good\n"),
        ("a.csv", 'My pairs\r\n\r\nid,Summary,Text\r\n1,"yes , good","ja ,\r\ngut"\r\n,,\r\n'),
        ("a.csv", "text;title\nja , gut;yes , good\n"),
        ("a.jsonl", '{"target": "yes , good", "source": "ja , gut"}\n'),
    ],
)
def test_pairs_as_people_save_them(name, text, tmp_path):
    (tmp_path / name).write_bytes(text.encode())
    (example,) = ParallelCorpus(tmp_path / name)(spacy.blank("de"))
    assert [token.text for token in example.reference] == ["ja", ",", "gut"]
    assert get_target(example.reference) == ["yes", ",", "good"]


def test_a_table_with_other_columns_is_named(tmp_path):
    (tmp_path / "a.csv").write_text("de,en\nja,yes\n")
    with pytest.raises(ClassicError, match=r"no column 'source'.*'de', 'en'"):
        list(ParallelCorpus(tmp_path / "a.csv")(spacy.blank("de")))
