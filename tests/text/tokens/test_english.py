import pickle
import unicodedata

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st
from spacy.attrs import NORM, ORTH

from helpers import STORY
from spacy_classic import ClassicError
from spacy_classic.core.words import form, is_word
from spacy_classic.text.tokens import _units
from spacy_classic.text.tokens.whole import whole_spans

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy_classic.Tokenizer.v1"}}}
NLP, SPACYS = spacy.blank("en", config=CONFIG), spacy.blank("en")
AWKWARD = "aB1 \n\t.,'\"-@#/:中ไ\u0e49é\u0301\u1100\u1161\u0958\u200b\u200d\ufeff\u00ad\u00a0👍🏽"


def words(text, nlp=NLP):
    return [token.text for token in nlp(text)]


@pytest.mark.parametrize(
    "expected",
    [
        "Sgt. |Miller |added |approx. |1/2 |tsp. |of |salt|.",
        "I |do|n't |think |it|'s |Anna|’s|, |so |we |can|not |go|.",
        "Well|!|—|so |be |it|.",
        "Yes|!|--|so |I |did|.",
        "Its |tail |and |your |friends |Christa |and |Dakota |were |ill|.",
        "(|See |https://example.org/a-b?c=1,2|)|, |mail |a.b@c.org |or |open |notes.pdf|.",
        "It |rose |3.5|% |to |$|1,200,000 |by |10:30|.",
        "Try |bbc.co.uk|, |bit.ly/3xYz|, |spiegel.de|, |ftp://ftp.gnu.org/a |or |config.yaml|.",
        "Ask |o'neil@x.com |or |@bob.smith |for |.5 |of |1e-5 |or |6.02e23|.",
        "You |could|n't|'ve |known|.",
        "H2O |and |R2D2",
        "Nice|👍🏽|👨‍👩‍👧|🇫🇷 |@anna |#win",
        "«|Москва|»|, |he |said|.",
    ],
)
def test_tokens(expected):
    assert "|".join(t.text_with_ws for t in NLP(expected.replace("|", ""))) == expected


def test_contractions_are_multiword_tokens_with_spacys_norms():
    doc = NLP("We can't stay.")
    assert [span.text for span in doc.spans["multiword_tokens"]] == ["can't"]
    assert [token.norm_ for token in doc[1:3]] == ["can", "not"]
    assert list(map(form, doc[1:3])) == ["ca", "n't"]
    assert "2-3\tcan't\t" in doc._.conllu


@given(st.text(AWKWARD, max_size=30) | st.text(st.characters(codec="utf-8"), max_size=30))
def test_the_text_is_the_input(text):
    doc = NLP(text)
    assert doc.text == text
    assert all(text[token.idx : token.idx + len(token)] == token.text != "" for token in doc)


@given(st.text("ab \n\t\u00a0", max_size=20))
def test_whitespace_is_as_in_spacy(text):
    assert words(text) == words(text, SPACYS)


@given(st.lists(st.tuples(st.integers(0, 300), st.sampled_from("\u200b\ufeff\u00ad\u2060\u200e"))))
def test_invisible_characters_change_nothing(insertions):
    text = letters = f"{STORY[:250]} It's at www.example.org, isn't it? "
    for place, character in insertions:
        letters = letters[:place] + character + letters[place:]
    found, expected = (list(map(form, filter(is_word, NLP(t)))) for t in (letters, text))
    assert found == expected


def test_decomposed_text_has_the_same_tokens():
    text = "René's café, naïve (ångström) 한국어."
    decomposed = words(unicodedata.normalize("NFD", text))
    assert [unicodedata.normalize("NFC", word) for word in decomposed] == words(text)


@pytest.mark.parametrize(
    "unit", ["a", "=", "a.", "a@", "www.", "中", "e\u0301\u0323", "\u0301\u0323"]
)
def test_a_megabyte_without_a_space(unit):
    text = unit * (1_000_000 // len(unit.encode()))
    assert NLP.tokenizer(text).text == text


def test_the_kernel_refuses_edges_of_another_length():
    with pytest.raises(ValueError, match="do not fit"):
        _units.Units("abc", _units.Alphabet(lambda c: (1, 1, 2, 0)), bytearray(2))


@pytest.mark.parametrize("lang", ["en", "de"])  # with a model, and with the language's rules
def test_special_cases(lang, tmp_path):
    nlp = spacy.blank(lang, config=CONFIG)
    nlp.tokenizer.add_special_case("gimme", [{ORTH: "gim", NORM: "give"}, {ORTH: "me"}])
    nlp.tokenizer.add_special_case("don't", [{"ORTH": "don't"}])
    nlp.tokenizer.add_special_case("New York", [{ORTH: "New York"}])
    nlp.to_disk(tmp_path)
    for copy in (nlp, spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        doc = copy("(gimme!) gimmes don't in New York.")
        expected = ["(", "gim", "me", "!", ")", "gimmes", "don't", "in", "New York", "."]
        assert [token.text for token in doc] == expected
        assert doc[1].norm_ == "give"


@pytest.mark.parametrize(
    ("case", "expected"),
    [
        ("gim|me", "http://a.com/gimme/x |gimme@a.com |gim|me|'s"),
        ("1|0", "3.10 |10,000 |1|0"),
        ("cafe\u0301-bar", "a |cafe\u0301-bar"),
        ("\n|\n", "a|\n|\n|b"),
    ],
)
def test_where_a_special_case_holds(case, expected):
    nlp = spacy.blank("en", config=CONFIG)
    nlp.tokenizer.add_special_case(case.replace("|", ""), [{ORTH: s} for s in case.split("|")])
    assert "|".join(t.text_with_ws for t in nlp(expected.replace("|", ""))) == expected


@pytest.mark.parametrize(
    ("tokens", "code"), [([{ORTH: "a"}], "E997"), ([{ORTH: "ab", "LEMMA": "c"}], "E1005")]
)
def test_a_special_case_is_refused_as_in_spacy(tokens, code):
    with pytest.raises(ValueError, match=code):
        spacy.blank("en", config=CONFIG).tokenizer.add_special_case("ab", tokens)


def test_a_damaged_file_is_a_clear_error():
    with pytest.raises(ClassicError, match="Cannot load the tokenizer"):
        spacy.blank("en", config=CONFIG).tokenizer.from_bytes(NLP.tokenizer.to_bytes()[:-9])


@pytest.mark.parametrize(("is_unspaced", "expected"), [(False, [(3, 6)]), (True, [])])
def test_a_leading_point_is_part_of_a_number_only_where_there_are_spaces(is_unspaced, expected):
    text = "恐龍化石.1355年" if is_unspaced else "of .25 m"
    assert list(whole_spans(text, is_unspaced=is_unspaced)) == expected
