"""Fitting a lexicon to labelled texts, through the rules.

With the rules held still, a text's total is linear in the values: each occurrence of a term counts
with the factor that its rules give it, below 0 where it is negated. The values are then a logistic
regression on those counts, with a penalty for leaving where they started. A word that is new to the
lexicon starts at 0.
"""

from collections.abc import Callable, Container
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse

from ..features.document_terms import count_matrix, frequent_terms
from ..features.texts import Texts
from ..linear.convex import logistic_loss, minimize
from .lexicon import SentimentLexicon
from .matching import MAX_TERM_LENGTH, term_key
from .rules import SentimentModel

MIN_TEXTS = 2  # that a new word must occur in
LOG_ODDS = 0.5  # of a text's being positive, for each unit of its total
L1, L2 = 0.15, 0.25
CAUTIOUS = 0.5, 1.0  # the same, for values that are to hold for each sentence of the texts too
MIN_VALUE = 0.05  # a smaller value is 0
PROBE = 0.001  # a value so weak that no rule depends on it


class RatedTexts(NamedTuple):
    """Texts, and how positive each is."""

    texts: Texts
    polarities: ndarray  # from -1 to 1


def fit_lexicon(
    data: RatedTexts,
    make_model: Callable[[SentimentLexicon], SentimentModel],
    start: SentimentLexicon,
    only: Container[str] | None = None,
) -> SentimentLexicon:
    """Return the lexicon `start` with its values fitted to the texts, and their words added.

    `make_model` puts a lexicon under the rules with which it will be used. With `only`, just those
    terms move, by less, and a constant takes up how far the texts lean as a whole.
    """
    texts, plain = data.texts, make_model(start)
    firsts, _ = frequent_terms(texts.of_word, texts.sentences.words, MIN_TEXTS)
    words = texts.sentences.words[firsts]
    keys = {term_key(word, plain.state["lang"]) for word in texts.sentences.spell(words)}
    new = sorted(
        key for key in keys - set(plain.terms) if key.isalpha() and len(key) <= MAX_TERM_LENGTH
    )
    model = make_model(start | SentimentLexicon(dict.fromkeys(new, PROBE)))
    terms, _, weights, *_ = model.weigh(texts.sentences)
    found = np.flatnonzero(weights)
    factors = LOG_ODDS * weights[found] / model.values[terms[found]]
    shape = (len(texts), len(model.terms))
    counts = count_matrix(texts.of_word[found], terms[found], shape, factors)
    base, targets = counts @ model.values, (1 + data.polarities[:, None]) / 2
    if only is not None:
        counts = counts @ sparse.diags_array([float(term in only) for term in model.terms])
    changes, _ = minimize(
        counts,
        lambda scores: logistic_loss(scores + base[:, None], targets),
        1,
        *((L1, L2) if only is None else CAUTIOUS),
        bias=only is not None,
    )
    changed = np.flatnonzero(changes[:, 0]).tolist()
    values = start.values | {
        model.terms[i]: round(float(model.values[i] + changes[i, 0]), 2) for i in changed
    }
    kept = {term: value for term, value in values.items() if abs(value) >= MIN_VALUE}
    uses = {term: use for term, use in start.uses.items() if term in kept}
    return SentimentLexicon(kept, start.emotions, start.if_negated & kept.keys(), uses)
