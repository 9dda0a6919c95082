import pytest
from hypothesis import given
from hypothesis import strategies as st
from spacy.tokens import Doc
from spacy.training import Example

from helpers import blank, sentence, trained
from spacy_classic import ClassicError
from spacy_classic.text.lemma_rules import LemmaRule


@pytest.mark.parametrize(
    ("text", "lemmas"),
    [
        ("The children were running .", "the child be run ."),
        ("I ca n’t see Mary ’s dogs .", "I can not see Mary 's dog ."),
        ("They glorbified the snarbies .", "they glorbify the snarby ."),
        ("She saw the saw .", "she see the saw ."),
    ],
)
def test_english(english, text, lemmas):
    assert [token.lemma_ for token in english(sentence(english, text))] == lemmas.split()


@pytest.mark.parametrize(
    ("lang", "seen", "unseen"),
    [
        ("en", ("Ponies", "pony"), ("cities", "city")),
        ("de", ("gesagt", "sagen"), ("gefragt", "fragen")),
        ("en", ("PARIS", "Paris"), ("OSLO", "Oslo")),
        ("tr", ("Irmaklar", "ırmak"), ("İnsanlar", "insan")),
        ("en", ("ponies", "pony"), ("cats", None)),
    ],
)
def test_rules_carry_over(lang, seen, unseen):
    assert LemmaRule.between(*seen, lang).apply(unseen[0], lang) == unseen[1]


@given(
    st.text("abAİIıß", min_size=1), st.text("abAİIıß", min_size=1), st.sampled_from(["en", "tr"])
)
def test_a_rule_gives_back_its_own_lemma(word, lemma, lang):
    rule = LemmaRule.between(word, lemma, lang)
    assert (rule.apply(word, lang) or rule.new_suffix) == lemma


def test_without_a_tagger_it_learns_from_the_words_alone():
    assert [token.lemma_ for token in trained("classic_lemmatizer")("boats were")] == ["boat", "be"]


def test_another_tag_scheme_is_refused():
    nlp = blank("classic_lemmatizer")
    doc = sentence(nlp, "a b c", tags=["AT0", "NN1", "VVZ"], pos=["DET", "NOUN", "VERB"])
    with pytest.raises(ClassicError, match="another scheme of TAG labels, which has no 'AT0'"):
        nlp(doc)


def test_it_prefers_a_lemma_that_is_in_a_word_list(tmp_path):
    nlp = blank("classic_lemmatizer", lang="xx")
    gold = Doc(nlp.vocab, ["balos", "kalos", "malos"], lemmas=["bal", "kal", "malo"])
    examples, lemmatizer = [Example(nlp.make_doc(gold.text), gold)], nlp.pipeline[0][1]
    lemmatizer.initialize(lambda: examples, nlp=nlp)
    assert nlp("talos")[0].lemma_ == "tal"
    (path := tmp_path / "words.txt").write_text("Talo\r\nvene\r\n")
    lemmatizer.initialize(lambda: examples, nlp=nlp, text=str(path))
    assert nlp("talos")[0].lemma_ == "talo"
