from zlib import crc32

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_classic.features import spelling
from spacy_classic.features.templates import Attributes, hashes


@given(st.text())
def test_a_texts_hash_is_that_of_the_saved_models(text):
    assert list(hashes([text])) == [crc32(text.encode(), 1)]


@pytest.mark.parametrize(
    ("word", "values"),
    [
        ("McCoy-12", ["McCoy-12", "mccoy-00", "XxXx-d", "alphanumeric", "8", "mc", "y-00", "", ""]),
        ("isn’t", ["isn't", "isn't", "x'x", "plain", "5", "is", "sn't", "yes", ""]),
        ("É", ["É", "é", "X", "capitals", "1", "é", "é", "", ""]),
        ("?!", ["?!", "?!", "?!", "symbol", "2", "?!", "?!", "", "?"]),
    ],
)
def test_the_attributes_of_a_word(word, values):
    names = ["word", "lower", "shape", "class", "length", "prefix2", "suffix4", "small", "stop"]
    described = Attributes([*names, "known"], "en", {"known": {"é": "letter"}}).describe([word])
    assert described[0].tolist() == list(hashes([*values, "letter" * (word == "É")]))


def test_what_one_language_worked_out_is_not_given_to_another():
    for lang, lower in [("en", "irmak"), ("tr", "ırmak"), ("en", "irmak")]:
        assert Attributes(["lower"], lang).describe(["Irmak"]).tolist() == [list(hashes([lower]))]


def test_a_subclass_of_str_is_a_word():
    assert spelling.fold(np.str_("B52"), "en") == "b00"
