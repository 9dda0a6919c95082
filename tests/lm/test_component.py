import math

import pytest
import spacy

from helpers import DEMO, blank, trained
from spacy_classic.formats.line_corpus import LineCorpus

NAME = "classic_ngram_lm"


@pytest.fixture(scope="module")
def nlp():
    return trained(NAME, lang="en")


def test_the_figures_agree(nlp):
    lm, doc = nlp.get_pipe(NAME), nlp("The boat  left.\nThe zebra stayed.")
    first, second = doc[:6], doc[6:]
    assert [t._.surprisal is None for t in doc] == [t.is_space for t in doc]
    assert 2 ** -doc[1]._.surprisal == pytest.approx(
        dict(lm.next_words(doc[:1], 9999))["boat"], rel=1e-4
    )
    assert doc._.perplexity == pytest.approx(math.exp(-sum(map(lm.log_prob, (first, second))) / 10))
    assert nlp("")._.perplexity is None


def test_merged_tokens(nlp):
    doc = nlp("The old boat left.")
    bits = doc[1]._.surprisal + doc[2]._.surprisal
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[1:3])
    assert doc[1]._.surprisal == nlp(doc.copy())[1]._.surprisal == pytest.approx(bits)
    with doc.retokenize() as retokenizer:
        retokenizer.split(doc[2], ["le", "ft"], [doc[0], doc[0]])
    assert [token._.surprisal is None for token in doc] == [False, False, True, True, False]


def test_a_loaded_file_is_saved_with_the_pipeline(nlp, tmp_path):
    nlp.get_pipe(NAME).get_model().save(tmp_path / "m.arpa")
    (other := blank(NAME)).get_pipe(NAME).load(tmp_path / "m.arpa")
    (tmp_path / "m.arpa").unlink()
    other.to_disk(tmp_path)
    assert spacy.load(tmp_path)("A boat.")._.perplexity == pytest.approx(
        nlp("A boat.")._.perplexity
    )


def test_plain_text_has_a_doc_for_each_line(nlp):
    texts = [eg.reference.text for eg in LineCorpus(DEMO / "ports.txt")(nlp)]
    assert texts == list(filter(None, (DEMO / "ports.txt").read_text("utf-8").splitlines()))
