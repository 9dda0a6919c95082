from collections import Counter
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln

from planted import SUBJECTS, planted, subject_of
from spacy_classic.features.documents import Documents
from spacy_classic.features.id_corpus import encode_texts
from spacy_classic.topics import TopicSettings, fit_topics
from spacy_classic.topics.coherence import npmi
from spacy_classic.topics.lda import Sampler


def documents(rows, n_terms):
    ids = np.array([term for row in rows for term in row], np.int32)
    return Documents(ids, np.cumsum([0, *map(len, rows)]), n_terms)


def log_joint(given, topics, alpha, beta):
    by_document, by_term = (np.zeros((n, len(alpha))) for n in (len(given), given.n_terms))
    np.add.at(by_document, (given.of_token, topics), 1)
    np.add.at(by_term, (given.ids, topics), 1)
    of_terms = gammaln(by_term + beta).sum() - gammaln((by_term + beta).sum(axis=0)).sum()
    return gammaln(by_document + alpha).sum() + of_terms


def test_the_sampler_draws_from_the_posterior():
    given = documents([[0, 0, 1], [], [0]], 3)
    sampler, seen = Sampler(given, 3, 0), Counter()
    sampler.alpha, sampler.beta = np.array([0.3, 1.0, 0.6]), 0.4
    for _ in range(40_000):
        sampler.sweep()
        seen[tuple(sampler.topics.tolist())] += 1
    states = list(product(range(3), repeat=4))
    exact = np.exp([log_joint(given, state, sampler.alpha, 0.4) for state in states])
    found = np.array([seen[state] for state in states]) / seen.total()
    assert np.abs(found - exact / exact.sum()).sum() < 0.05


def test_the_counts_stay_those_of_the_tokens():
    random = np.random.default_rng(0)
    given = documents([random.zipf(1.5, 20).clip(max=29) for _ in range(50)], 30)
    sampler = Sampler(given, 7, 0)
    for _ in range(20):
        sampler.sweep()
    cells = {(w, k): n for w, k, n in zip(*sampler.term_counts(), strict=True)}
    assert cells == Counter(zip(given.ids, sampler.topics, strict=True))
    assert (sampler.totals == np.bincount(sampler.topics)).all()


def test_the_priors_are_recovered():
    random, alpha = np.random.default_rng(0), np.array([0.05, 0.2, 0.8])
    phi = random.dirichlet(np.full(400, 0.1), 3)
    topics = np.array([random.choice(3, 40, p=row) for row in random.dirichlet(alpha, 1500)])
    terms = np.choose(topics, [random.choice(400, topics.shape, p=row) for row in phi])
    sampler = Sampler(documents(terms, 400), 3, 0)
    for _ in range(150):
        sampler.sweep()
        sampler.fit_alpha()
        sampler.fit_beta()
    assert sorted(sampler.alpha) == pytest.approx(alpha, rel=0.25)
    assert sampler.beta == pytest.approx(0.1, rel=0.25)


@pytest.mark.parametrize("method", ["lda", "nmf"])
def test_planted_topics_and_their_shares_in_new_documents_are_recovered(method):
    texts, shares = planted(700, length=80, mixing=0.2)
    settings = TopicSettings(n_topics=5, method=method, max_share=1)
    model = fit_topics(encode_texts(texts[:600]), settings, "en", [], 0)
    tops = [{subject_of(word) for word, _ in model.top_words(k, 20)} for k in range(5)]
    assert sorted(map(list, tops)) == [[subject] for subject in SUBJECTS]
    order, new = (
        [SUBJECTS.index(*top) for top in tops],
        model.terms.encode(encode_texts(texts[600:])),
    )
    assert np.abs(model.shares(new) - shares[600:, order]).mean() < 0.04
    assert (np.diff(model.state["sizes"]) <= 0).all()
    if method == "lda":
        best = np.exp(-(shares[600:] * np.log(shares[600:] / 20 + 1e-300)).sum(axis=1).mean())
        assert best < model.perplexity(new) < 1.1 * best


def test_coherence_by_hand():
    counts = documents([[0, 1, 4], [0, 1, 1, 4], [0, 2, 4], [3, 4, 5], []], 6).counts()
    pairs = np.array([[0, 1], [0, 3], [3, 5], [0, 4]])
    assert npmi(counts, pairs) == pytest.approx([np.log(4 / 3) / np.log(2), -1, 1, 0])
