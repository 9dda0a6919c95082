import pickle

import spacy
from hypothesis import example, given
from hypothesis import strategies as st
from spacy.attrs import LIKE_NUM

STOCK, QUICK = spacy.blank("en"), spacy.blank("en")
QUICK.add_pipe("classic_senter")


@given(st.text(min_size=1) | st.text("aAbBeno", min_size=1, max_size=120))
@example("Seventh")
@example("ten")
@example("www.example.com")
@example("x" * 100)
def test_a_new_word_has_the_attributes_that_spacy_gives_it(word):
    stock, quick = (nlp.vocab.lex_attr_getters for nlp in (STOCK, QUICK))
    assert stock[LIKE_NUM] is not quick[LIKE_NUM]
    assert {k: f(word) for k, f in quick.items()} == {k: f(word) for k, f in stock.items()}


def test_a_function_of_the_users_stays():
    nlp = spacy.blank("en")
    nlp.vocab.lex_attr_getters[LIKE_NUM] = "umpteen".__eq__
    nlp.add_pipe("classic_senter")
    assert nlp("umpteen")[0].like_num


def test_the_vocabulary_can_be_pickled():
    word = pickle.loads(pickle.dumps(QUICK.vocab))["Twelve"]
    assert (word.like_num, word.shape_, word.suffix_) == (True, "Xxxxx", "lve")
