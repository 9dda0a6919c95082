"""Baum-Welch: EM for the HMM on text without tags (Baum 1972; for tagging, Merialdo 1994).

    E   forward-backward gives the expected count of each transition, and of each word with each tag
    M   each probability is its expected count, plus any counts from tagged words, normalised

With no tagged words this never lowers the likelihood of the text. Higher likelihood does not mean
better tags, however. So where there are tagged words, they keep their say in every pass, the text's
weight is bounded, and the passes are few. A word only has the tags that the first model allows it.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.progress import progress
from ..sequence.chain import RUN_WORDS
from ..sequence.lattice import MAX_PAIRS, Lattice
from .hmm import HMM, HMMSettings, HMMState

FAINT = 0.01  # a smaller expected count is not kept
FLOOR = 1e-6  # the count of every transition, so that none becomes impossible
FEW_PASSES, MANY_PASSES = 2, 20  # with tagged words to start from, and without


class HMMCounts(NamedTuple):
    """What an E-step finds in the text."""

    log_likelihood: float
    transitions: ndarray  # [states, labels + 1]
    emissions: ndarray  # [word types, labels]


def expected_counts(lattice: Lattice, scores: ndarray, rows: ndarray, text: Sentences) -> HMMCounts:
    """Take an E-step. Word t of the text has the log emission probabilities scores[rows[t]]."""
    log_likelihood, transitions = 0.0, np.zeros(lattice.transitions.shape)
    emissions = np.zeros(scores.shape, np.float32)
    for run, place in text.runs(RUN_WORDS):
        posteriors = lattice.posteriors(scores[rows[place]], run.offsets)
        log_likelihood += float(posteriors.log_z.sum())
        transitions += posteriors.transitions
        np.add.at(emissions, rows[place], posteriors.marginals)
    return HMMCounts(log_likelihood, transitions, emissions)


def fit_baum_welch(state: HMMState, text: Sentences, settings: HMMSettings, title: str) -> HMMState:
    """Add the text's expected counts to the counts of an HMM."""
    if not len(text.words):
        if state["word_counts"].size and not settings.unlabelled:
            return state
        raise ClassicError(f"Cannot train {title}: there is no text without tags to learn from.")
    training = BaumWelch(HMM({**state, "settings": settings.to_state()}), text, settings)
    passes, default = training.passes(), FEW_PASSES if state["words"] else MANY_PASSES
    for _ in progress(range(settings.iterations or default), desc=title, unit="pass"):
        expected = next(passes)
    n_labels, weight = training.n_labels, training.weight
    # A first-order state does not know its earlier label, which is then one past the start.
    singles = np.column_stack([np.full(n_labels + 1, n_labels + 1), np.arange(n_labels + 1)])
    states, nexts = np.nonzero(expected.transitions > FAINT)
    rows, labels = np.nonzero(expected.emissions > FAINT)
    trigrams = np.column_stack([np.vstack([singles, training.pairs])[states], nexts])

    def joined(old: ndarray, new: ndarray) -> ndarray:
        return np.concatenate([old, new.astype(old.dtype)])

    return {
        **state,
        "trigrams": joined(state["trigrams"], trigrams),
        "trigram_counts": joined(
            state["trigram_counts"], weight * expected.transitions[states, nexts]
        ),
        "words": [*state["words"], *(training.words[i] for i in rows)],
        "word_labels": joined(state["word_labels"], labels),
        "word_counts": joined(state["word_counts"], weight * expected.emissions[rows, labels]),
    }


class BaumWelch:
    """EM on a text without tags, starting from the probabilities of an HMM."""

    def __init__(self, start: HMM, text: Sentences, settings: HMMSettings) -> None:
        types, self._rows = np.unique(text.words, return_inverse=True)
        self.words, self._text = text.spell(types), text
        self.n_labels = n = start.lattice.n_labels
        self._emissions = start.emissions_of(self.words)
        n_tagged = float(start.state["word_counts"].sum())
        self.weight = min(1.0, settings.text_weight * n_tagged / len(text.words)) or 1.0
        # The start's probabilities count as the tagged words that they were estimated from.
        label_counts = start.label_counts if n_tagged else np.zeros_like(start.label_counts)
        self._emission_prior = np.exp(self._emissions) * label_counts
        self._others = (label_counts - self._emission_prior.sum(axis=0)).clip(min=0)
        self.pairs, self._lattice = start.lattice.pairs, start.lattice
        self._transition_prior = np.exp(start.lattice.transitions) * start.state_counts[:, None]
        if settings.order == 3 and not n_tagged:  # the pairs that the text may have get states
            bigrams = self.e_step().transitions[:, :n]
            best = np.argsort(-bigrams, axis=None, kind="stable")[:MAX_PAIRS]
            self.pairs = np.column_stack(np.divmod(best[bigrams.ravel()[best] >= 1], n))
            table = start.lattice.transitions
            self._lattice = Lattice(np.vstack([table, table[self.pairs[:, 1]]]), self.pairs)
            self._transition_prior = np.zeros(1)

    def passes(self) -> Iterator[HMMCounts]:
        """Yield the counts of each E-step, and take an M-step before the next."""
        while True:
            yield (expected := self.e_step())
            self.m_step(expected)

    def e_step(self) -> HMMCounts:
        """Run forward-backward on the text, and return the expected counts."""
        return expected_counts(self._lattice, self._emissions, self._rows, self._text)

    def m_step(self, expected: HMMCounts) -> None:
        """Set the probabilities to the expected counts and those of tagged words, normalised."""
        counts = self._transition_prior + self.weight * expected.transitions + FLOOR
        self._lattice = Lattice(np.log(counts / counts.sum(axis=1, keepdims=True)), self.pairs)
        counts = self._emission_prior + self.weight * expected.emissions
        totals = (counts.sum(axis=0) + self._others).clip(min=FLOOR)
        with np.errstate(divide="ignore"):
            self._emissions = np.log(counts / totals).astype(np.float32)
