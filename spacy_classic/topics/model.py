"""A topic model: phi[w, k], the probability of term w in topic k, with the largest topic first.

LDA finds a document's shares by EM with phi fixed, which needs no random numbers. NMF factorises
TF-IDF weights (Lee and Seung 1999), and a share is the part of those that a topic explains.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Annotated, Any, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError, check_range
from ..features.documents import Documents
from ..features.factorization import NonNegativeWeights, nmf
from ..features.id_corpus import IdCorpus
from ..features.ranking import top_indices
from ..features.terms import Terms, TermsState
from ..io.schema import Array
from ._gibbs import expected_counts
from .coherence import TOP_TERMS, npmi
from .lda import fit_lda
from .settings import TopicSettings

ROUNDS, TOLERANCE = 100, 1e-3  # of EM
RELEVANCE = 0.7
NAME_WORDS = 3
TYPICAL_TERMS = 20  # a document with so many counts half as typical as a long one with its shares
MAX_CELLS = 100_000_000  # of phi


def _n_terms(state: Any) -> int:
    return len(state["terms"]["frequencies"])


def _n_topics(state: Any) -> int:
    return TopicSettings.from_state(state["settings"]).n_topics


class TopicState(TypedDict):
    """`alpha` is LDA's prior. `sizes` and `coherence` are the topics' in the training documents."""

    settings: dict[str, Any]
    terms: TermsState
    phi: Annotated[ndarray, Array(np.float32, _n_terms, _n_topics, low=1e-30, below=1.001)]
    alpha: Annotated[ndarray, Array(np.float32, _n_topics, low=1e-7)]
    sizes: Annotated[ndarray, Array(np.float32, _n_topics, low=1e-7)]
    coherence: Annotated[ndarray, Array(np.float32, _n_topics)]


class TopicModel(Model):
    """Gives documents their shares, and topics their terms."""

    state: TopicState

    def __init__(self, state: TopicState) -> None:
        super().__init__(state)
        self.settings = TopicSettings.from_state(state["settings"])
        self.terms, self.phi = Terms(state["terms"]), state["phi"]

    def __len__(self) -> int:
        return self.settings.n_topics

    def shares(self, documents: Documents) -> ndarray:
        """Return float32[documents, topics], whose rows sum to 1.

        A document that no topic explains has the topics' sizes.
        """
        if self.settings.method == "nmf":
            weights = self._nmf_weights(self.terms.tfidf(documents)) / self._lengths
            is_known = weights.any(axis=1)
        else:
            X, (phi, alpha) = documents.counts(), self._padded
            rows = X.indptr.astype(np.int64), X.indices, X.data
            counts = expected_counts(*rows, phi, alpha, ROUNDS, TOLERANCE)
            weights, is_known = (counts + alpha)[:, : len(self)], np.diff(X.indptr) > 0
        weights[~is_known] = self.state["sizes"]
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

    def top_terms(
        self, topic: int, k: int, relevance: float = RELEVANCE
    ) -> tuple[ndarray, ndarray]:
        """Return a topic's k top terms and their weights, which sum to 1 over all terms.

        A weight is in proportion to p(w | topic) / p(w)^(1 - relevance) (Sievert and Shirley 2014).
        """
        self.check_topic(topic)
        check_range("relevance", relevance, 0, 1)
        weights = self.phi[:, topic] / self._term_shares ** (1 - relevance)
        best = top_indices(weights, k)
        return best, weights[best] / weights.sum()

    def top_words(
        self, topic: int, k: int, relevance: float = RELEVANCE
    ) -> list[tuple[str, float]]:
        """Return the same, with the terms spelled."""
        best, weights = (column.tolist() for column in self.top_terms(topic, k, relevance))
        return [(self.terms.names[i], weight) for i, weight in zip(best, weights, strict=True)]

    def coherence(self, documents: Documents, relevance: float = RELEVANCE) -> ndarray:
        """Return the NPMI of each topic's top terms in some documents."""
        top = [self.top_terms(topic, TOP_TERMS, relevance)[0] for topic in range(len(self))]
        return npmi(documents.counts(), np.array(top))

    def perplexity(self, documents: Documents) -> float | None:
        """Return that of every second term, given the shares that the others show.

        It is None for NMF, which is no model of probabilities, and if there are no such terms.
        """
        is_held = (np.arange(len(documents.ids)) - documents.offsets[documents.of_token]) % 2 == 1
        if self.settings.method == "nmf" or not is_held.any():
            return None
        shares, held = self.shares(documents.where(~is_held)), documents.where(is_held)
        logs = (np.log(self.phi[ids] @ row).sum() for ids, row in zip(held, shares, strict=True))
        return float(np.exp(-sum(map(float, logs)) / len(held.ids)))

    def check_topic(self, topic: int) -> None:
        """Refuse a number that is no topic's."""
        if not 0 <= topic < len(self):
            raise ClassicError(f"There is no topic {topic}, only 0 to {len(self) - 1}.")

    @cached_property
    def column_names(self) -> list[str]:
        """A name for each topic's column in a table, such as topic_3_battery_charge_life."""
        tops = ([word for word, _ in self.top_words(k, NAME_WORDS)] for k in range(len(self)))
        return ["_".join(["topic", str(k), *top]).replace(" ", "_") for k, top in enumerate(tops)]

    @cached_property
    def _term_shares(self) -> ndarray:
        return self.phi @ self.state["sizes"].astype(float)

    @cached_property
    def _padded(self) -> tuple[ndarray, ndarray]:
        padding = (0, -len(self) % 8)
        phi = np.ascontiguousarray(np.pad(self.phi, [(0, 0), padding]))
        return phi, np.pad(self.state["alpha"], padding)

    @cached_property
    def _lengths(self) -> ndarray:
        return np.linalg.norm(self.phi.astype(float), axis=0)

    @cached_property
    def _nmf_weights(self) -> NonNegativeWeights:
        return NonNegativeWeights((self.phi / self._lengths).T)


def typicality(shares: ndarray, documents: Documents) -> ndarray:
    """Return the shares, lowered for a short document, whose few terms prove little."""
    lengths = np.diff(documents.offsets)[:, None]
    return shares * lengths / (lengths + TYPICAL_TERMS)


def fit_topics(
    corpus: IdCorpus[str], settings: TopicSettings, lang: str, stop_words: Iterable[str], seed: int
) -> TopicModel:
    """Learn the topics of a corpus, each of whose texts is a document."""
    terms, K = Terms(settings.fit_terms(corpus, lang, stop_words)), settings.n_topics
    if len(terms) * K > MAX_CELLS:
        raise ClassicError(
            f"{len(terms):,} terms in {K:,} topics make over {MAX_CELLS:,} weights. "
            "Lower n_topics or max_terms."
        )
    documents = terms.encode(corpus)
    documents = documents.take(np.flatnonzero(np.diff(documents.offsets)))
    if settings.method == "lda":
        phi, alpha = fit_lda(documents, settings, seed)
    else:
        parts = nmf(terms.tfidf(documents), K, seed).T + 1e-12
        phi, alpha = parts / parts.sum(axis=0), np.ones(K)

    def model(order: ndarray, sizes: ndarray, coherence: ndarray) -> TopicModel:
        arrays = {"phi": phi[:, order], "alpha": alpha[order], "sizes": sizes[order]}
        state: Any = {name: np.ascontiguousarray(x, np.float32) for name, x in arrays.items()}
        state |= {"coherence": coherence.astype(np.float32), "settings": settings.to_state()}
        return TopicModel(state | {"terms": terms.state})

    shares = model(np.arange(K), np.full(K, 1 / K), np.zeros(K)).shares(documents)
    sizes = shares.mean(axis=0, dtype=float).clip(min=1e-6)
    order = np.argsort(-sizes, kind="stable")
    return model(order, sizes, model(order, sizes, np.zeros(K)).coherence(documents))
