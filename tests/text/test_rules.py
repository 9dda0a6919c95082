import json
import pickle

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from helpers import STORY

CONFIG = {"nlp": {"tokenizer": {"@tokenizers": "spacy_classic.RuleTokenizer.v1"}}}
STOCK = spacy.blank("en")
URL = "https://example.com/?" + "&".join(f"k{i}=v" for i in range(100))


@pytest.fixture(scope="module")
def nlp():
    return spacy.blank("en", config=CONFIG)


def tokens(doc):
    return [(token.text, token.whitespace_, token.norm_) for token in doc]


@given(
    st.lists(st.sampled_from([" ", "  ", "\n", "can't", "=" * 130, "(a)", "x" * 120]), max_size=8)
)
def test_the_text_is_kept_and_the_words_around_a_long_stretch_are_spacys(nlp, parts):
    text = "".join(parts)
    assert nlp.make_doc(text).text == text
    spaced = " ".join(parts)
    assert tokens(nlp.make_doc(spaced)) == tokens(STOCK(spaced))


def test_ordinary_text_and_long_urls_have_spacys_tokens(nlp):
    for text in (STORY, f"See ({URL}). It's there."):
        assert tokens(nlp.make_doc(text)) == tokens(STOCK(text))


@pytest.mark.parametrize(
    "make",
    [
        lambda n: "=" * n,
        lambda n: "(" * n + "a" + "!" * n,
        lambda n: json.dumps([{"id": i} for i in range(n // 10)], separators=(",", ":")),
    ],
)
def test_the_characters_searched_grow_linearly(make):
    def searched(n):
        tokenizer, sizes = spacy.blank("en", config=CONFIG).tokenizer, []
        search, match = tokenizer.suffix_search, tokenizer.url_match
        tokenizer.suffix_search = lambda text: sizes.append(len(text)) or search(text)
        tokenizer.url_match = lambda text: sizes.append(len(text)) or match(text)
        sizes.clear()
        tokenizer(make(n))
        return sum(sizes), max(sizes)

    (small, _), (large, longest) = searched(1000), searched(4000)
    assert large < 5 * small
    assert longest < 200


def test_it_takes_special_cases_and_is_saved(tmp_path):
    nlp = spacy.blank("en", config={"nlp.tokenizer.@tokenizers": "spacy_classic.RuleTokenizer.v1"})
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    nlp.to_disk(tmp_path)
    for copy in (spacy.load(tmp_path), pickle.loads(pickle.dumps(nlp))):
        assert type(copy.tokenizer).__name__ == "RuleTokenizer"
        assert [token.text for token in copy("gimme " + "=" * 200)[:3]] == ["gim", "me", "="]
