import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_classic.cli import plain_text
from spacy_classic.cli.pipelines import blank

PIECES = ["dont", "Mr", "etc", "Été", "ab", "US", "a", "дом", "im", "3", *".,;!?()\"'-: "]


@pytest.fixture(scope="module", params=["en", "de", "ru"])
def both(request):
    return plain_text.word_splitter(request.param), blank(request.param).tokenizer


@given(st.lists(st.sampled_from(PIECES), max_size=6).map("".join))
def test_the_words_are_the_tokenizers(both, text):
    split, tokenizer = both
    assert list(split(text)) == [token.text for part in text.split() for token in tokenizer(part)]


def test_a_long_line_is_cut_between_words(monkeypatch, tmp_path):
    monkeypatch.setattr(plain_text, "MAX_LINE", 10)
    (path := tmp_path / "text").write_text(text := "seven letters and more of them\nend of this")
    assert " ".join(plain_text.text_lines([path], "utf-8")).split() == text.split()
