import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from helpers import STORY

WHOLE = """@bob_1 #NLProc #día https://t.co/a_(b)?x=1&y=2 www.a-b.com/x ann.lee@mail.org :-))) ;P <3
</3 >:( xD ^_^ -_- 👩‍👩‍👧 👍🏽 🇫🇷 1️⃣ ❤️ 12/03/2024 2024-01-02 1.2.24 10:30 $AAPL &amp;""".split()  # noqa: SIM905


def make(lang="en", **settings):
    tokenizer = {"@tokenizers": "spacy_classic.SocialTokenizer.v1", **settings}
    return spacy.blank(lang, config={"nlp": {"tokenizer": tokenizer}})


@pytest.fixture(scope="module")
def nlp():
    return make()


@pytest.mark.parametrize("token", WHOLE)
def test_what_stays_whole(nlp, token):
    assert [t.text for t in nlp(f"so {token}, yes {token}")] == ["so", token, ",", "yes", token]


def test_what_is_cut_apart(nlp):
    expected = ["great", ":)", "#a1", "#fun", "😍", "😍", "do", "n't", "note", ":", "see"]
    assert [token.text for token in nlp("great:) #a1#fun😍😍 don't note:see")] == expected


def test_plain_text_is_cut_as_the_language_cuts_it(nlp):
    ours, theirs = ([(t.text, t.norm_) for t in make(STORY)] for make in (nlp, spacy.blank("en")))
    assert ours == theirs


def test_norms(nlp):
    norms = ["so", "good", "cool", "oh my god", "laughing out loud", "haha", "iii", "with", "good"]
    assert [token.norm_ for token in nlp("Sooo goood cooool OMG lolll hahaha III w/ good")] == norms


@given(st.text() | st.lists(st.sampled_from([*WHOLE, " ", "  ", "\n", "a", "."])).map("".join))
def test_the_text_is_unchanged(nlp, text):
    assert nlp(text).text == text


def test_it_is_saved_with_the_users_acronyms(tmp_path):
    nlp = make("de", acronyms={"vllt": "vielleicht"})
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert [token.norm_ for token in copy("Vllt #Gut lol")] == ["vielleicht", "#gut", "lol"]


@pytest.mark.parametrize("mark", ["(", "!?", "'s", "_"])
def test_the_language_gets_a_long_run_of_marks_in_pieces(mark):
    tokenizer, text, lengths = make().tokenizer, f"a{mark * 1000} ok", []
    base = tokenizer.base

    def noting(piece):
        lengths.append(len(piece))
        return base(piece)

    noting.rules, tokenizer.base = base.rules, noting
    assert tokenizer(text).text == text
    assert max(lengths) < 110
