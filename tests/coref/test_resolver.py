"""The resolver's array code against plain loops."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_classic.coref import losses, resolver
from spacy_classic.coref.entities import EntityChoice
from spacy_classic.coref.mentions import Mentions, joined


@given(st.lists(st.tuples(st.integers(0, 12), st.integers(0, 5)), max_size=12), st.randoms())
def test_of_two_spans_that_cross_the_better_is_kept(spans, random):
    firsts, widths = np.array(spans, np.int64).reshape(-1, 2).T
    found = joined(Mentions(firsts, firsts + widths, firsts))
    logits = np.array([random.uniform(-4, 4) for _ in found.firsts])
    expected = {}
    for k in sorted(range(len(logits)), key=lambda k: -logits[k]):
        a, b = found.firsts[k], found.lasts[k]
        crosses = any(a < c <= b < d or c < a <= d < b for c, d in expected.values())
        if logits[k] > resolver.LEAST and not crosses:
            expected[k] = a, b
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(resolver.spans, "groups_of", lambda facts, spans: spans.codes())
        assert resolver.filtered(None, found, logits).tolist() == sorted(expected)


def test_the_loss_of_entities_and_its_gradient():
    random = np.random.default_rng(0)
    clusters = np.array([0, losses.NONE, 0, losses.UNKNOWN, 1, 0, losses.NONE, 1])
    # Each mention's antecedents, and the places of the right ones among them
    cases = {
        0: ([-1], [0]),
        2: ([-1, 1, 0], [2]),
        3: ([-1, 2], []),
        4: ([-1, 3, 2], [0]),
        5: ([-1, 2, 4, 0], [1, 3]),
        6: ([-1, 1], [0]),
        7: ([-1, 5], []),
    }
    choices = [
        EntityChoice(i, js, random.normal(size=(len(js), 3))) for i, (js, _) in cases.items()
    ]

    def expected(weights):
        shares = (np.exp(choice.features @ weights) for choice in choices)
        pairs = zip(shares, cases.values(), strict=True)
        return -sum(np.log(p[right].sum() / p.sum()) for p, (_, right) in pairs if right)

    weights = random.normal(size=3)
    loss, gradient = losses._entity_loss(choices, clusters, weights)
    assert loss == pytest.approx(expected(weights))
    slopes = [(expected(weights + h) - expected(weights - h)) / 2e-6 for h in 1e-6 * np.eye(3)]
    assert gradient == pytest.approx(slopes, abs=1e-6)
