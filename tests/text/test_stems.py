import pytest
from spacy.tokens import DocBin

from helpers import blank
from spacy_classic import ClassicError, register_extensions
from spacy_classic.text import stem


@pytest.fixture(autouse=True)
def _extensions():
    register_extensions()


@pytest.mark.parametrize(
    ("lang", "text", "stems"),
    [
        ("en", "Generously RUNNING ponies .", "generous run poni ."),
        ("de", "Häuser", "haus"),
        ("tr", "KİTAPLAR", "kitap"),
        ("nb", "bilene", "bil"),
    ],
)
def test_the_language_chooses_the_stemmer(lang, text, stems):
    assert [token._.stem for token in blank(lang=lang)(text)] == stems.split()


def test_porter_is_chosen_on_the_doc_and_travels():
    nlp = blank()
    doc = nlp("generously")
    doc._.stemmer = "porter"
    (copy,) = DocBin().from_bytes(DocBin(docs=[doc]).to_bytes()).get_docs(nlp.vocab)
    assert copy[0]._.stem == stem("generously", "porter") == "gener"


def test_a_language_without_a_stemmer_lists_those_there_are():
    with pytest.raises(ClassicError, match=r"no stemmer for 'xx'.*porter"):
        _ = blank(lang="xx")("word")[0]._.stem
