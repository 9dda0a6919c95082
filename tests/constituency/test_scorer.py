import pytest
import spacy
from spacy.training import Example

from spacy_classic.constituency import treebank_docs
from spacy_classic.constituency.scorer import score_brackets


def scores(*pairs):
    vocab = spacy.blank("en").vocab
    docs = ([next(treebank_docs([text], "", vocab)) for text in pair] for pair in pairs)
    return score_brackets([Example(found, gold) for gold, found in docs])


def test_the_root_tags_punctuation_and_particles_cost_nothing():
    gold = "(ROOT (S (NP-SBJ (PRP We)) (VP (VBD gave) (PRT (RP up))) (. .)))"
    found = "(S (NP (NN We)) (VP (VB gave) (ADVP (RB up)) (X (NN .))))"
    result = scores((gold, found))
    assert (result["spans_constituents_f"], result["constituents_exact"]) == pytest.approx((1, 1))


def test_brackets_are_counted_over_the_corpus_with_their_repeats():
    result = scores(
        ("(S (NP (NP (A a) (A b))) (A c))", "(S (NP (A a) (A b)) (A c))"),
        ("(S (NP (A a) (A b)) (A c))", "(VP (A a) (NP (A b) (A c)))"),
    )
    assert (result["spans_constituents_p"], result["spans_constituents_r"]) == pytest.approx(
        (2 / 4, 2 / 5)
    )
    assert result["spans_constituents_per_type"]["NP"]["r"] == pytest.approx(1 / 3)
    assert (result["constituents_crossing"], result["constituents_exact"]) == (0.5, 0)


def test_other_tokens_are_matched_by_their_characters():
    result = scores(("(S (NP (A e) (A -) (A mail)) (VP (A came)))", "(S (NP (A e-mail)) (A came))"))
    assert (result["spans_constituents_p"], result["spans_constituents_r"]) == pytest.approx(
        (1, 2 / 3)
    )


def test_without_gold_there_is_no_score():
    doc = spacy.blank("en")("No tree.")
    assert set(score_brackets([Example(doc, doc)]).values()) == {None}
