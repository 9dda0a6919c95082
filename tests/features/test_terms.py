from itertools import pairwise

import numpy as np
import pytest

from spacy_classic import ClassicError
from spacy_classic.core.term_settings import TermSettings
from spacy_classic.features.id_corpus import encode_texts
from spacy_classic.features.phrases import join_phrases
from spacy_classic.features.terms import Terms, is_content

FILLERS = [f"{a}{b}x" for a in "bcdfghjk" for b in "aeiou"]


def fitted(texts, lang="en", **settings):
    corpus = encode_texts(map(str.split, texts))
    return Terms(TermSettings(**settings).fit_terms(corpus, lang, ["the", "of"]))


def spelled(terms, *texts):
    documents = terms.encode(encode_texts(map(str.split, texts)))
    return [[terms.names[i] for i in ids] for ids in documents]


def test_what_can_be_a_term():
    good = ["cat", "mp3", "e-mail", "o'clock", "u.s.", "c++", "猫", "हिंदी", "at&t"]
    bad = ["", "a", "12", "3rd", "...", "a@b.org", "www.b.org", "http://b", "j.", "a_b", "x" * 50]
    assert list(filter(is_content, good + bad)) == good


def test_phrases_are_joined_within_a_document():
    texts = [f"{w} of New York City , wi - fi {v}" for w, v in pairwise(FILLERS[:9])]
    terms = fitted([*texts, *FILLERS, "new"], min_documents=1)
    found = spelled(terms, "the NEW York city wi fi", "", "new , york new", "york city")
    assert found == [["new york city", "wi fi"], [], ["new", "new"], []]
    for settings in ({"phrases": False}, {"stop_words": "hotel, New York City"}):
        assert "new york city" not in fitted([*texts, *FILLERS], **settings).names
    assert fitted(["5G , 4K"], keep_words="5g").names == ["5g"]


def test_overlapping_phrases_are_joined_from_the_left():
    joins = np.array([[0, 1, 5], [1, 2, 6], [2, 3, 7]], np.int32)
    terms = np.array([0, 1, 2, 3, -1, 1, 2, 3], np.int32)
    assert join_phrases(terms, joins).tolist() == [5, -2, 7, -2, -1, 6, -2, 3]


def test_rare_and_common_words_go():
    texts = [f"The hotel , {word} , {FILLERS[i % 10]}" for i, word in enumerate(FILLERS)]
    assert set(fitted(texts).names) == set(FILLERS[:10])
    changed = fitted(texts, max_share=1, keep_words=["The"], stop_words=["HOTEL"], max_terms=2)
    assert changed.names == ["the", "bax"]


def test_case_and_accents_are_folded_as_the_language_does():
    terms = fitted(["IŞIK cafe\u0301"], "tr")
    assert spelled(terms, "ışık CAFÉ") == [["ışık", "café"]]


@pytest.mark.parametrize(
    ("texts", "settings", "message"),
    [
        ([], {}, "empty"),
        (["the 12 ."], {}, "only stop words"),
        (FILLERS, {}, r"lower min_documents \(--min-documents\) to 1"),
        (["same text"] * 30, {}, "raise max_share"),
    ],
)
def test_no_terms_is_an_error_that_names_the_setting(texts, settings, message):
    with pytest.raises(ClassicError, match=message):
        fitted(texts, **settings)
