from hypothesis import given
from hypothesis import strategies as st
from spacy.vocab import Vocab

from spacy_classic.text import Pretokenized


@given(st.text("ab.ก \n\t\u00a0"))
def test_it_splits_at_whitespace_and_keeps_the_text(text):
    doc = Pretokenized(Vocab())(text)
    assert doc.text == text
    assert [token.text for token in doc if not token.text.isspace()] == text.split()
