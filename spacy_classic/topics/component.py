"""The component of topics: `doc._.topics`."""

from collections.abc import Iterable, Sequence
from typing import Any

from numpy import ndarray
from spacy.tokens import Doc
from spacy.training import Example
from spacy.vocab import Vocab

from ..core.documents import DocumentComponent
from ..core.pipeline import Sentence
from ..features.id_corpus import IdCorpus
from ..features.ranking import top_indices
from ..io.storage import State
from . import view
from .model import RELEVANCE, TopicModel, fit_topics, typicality
from .settings import TopicSettings


class Topics(DocumentComponent[TopicSettings, TopicModel]):
    """The `classic_topics` pipe. Its topics are numbered from 0, the largest first."""

    factory = "classic_topics"
    model_class = TopicModel

    def fit_texts(
        self, corpus: IdCorpus[str], vocab: Vocab, stop_words: Iterable[str], seed: int
    ) -> State:
        return {**fit_topics(corpus, self.settings, self.lang, stop_words, seed).state}

    def annotate(self, docs: Sequence[Doc], model: TopicModel) -> None:
        if docs := [doc for doc in docs if self.overwrite or view.get_topics(doc) is None]:
            for doc, shares in zip(docs, self.shares(docs), strict=True):
                view.store(doc, shares, model.column_names)

    @property
    def n_topics(self) -> int:
        """How many topics there are."""
        return len(self.get_model())

    @property
    def sizes(self) -> ndarray:
        """Each topic's mean share of the training documents."""
        return self.get_model().state["sizes"].copy()

    def shares(self, docs: Iterable[Sentence]) -> ndarray:
        """Return each topic's share of some Docs or Spans, with a row for each."""
        return self.get_model().shares(self.documents(docs))

    def top_words(
        self, topic: int, k: int = 10, *, relevance: float = RELEVANCE
    ) -> list[tuple[str, float]]:
        """Return a topic's k top words and phrases, with their weights.

        With a `relevance` of 1 those are probabilities. A lower one favours what other topics lack.
        """
        return self.get_model().top_words(topic, k, relevance)

    def typical(self, topic: int, docs: Iterable[Sentence], k: int = 5) -> list[Sentence]:
        """Return the k of these Docs that best show a topic. A very short one counts for less."""
        (model := self.get_model()).check_topic(topic)
        documents = self.documents(docs := list(docs))
        scores = typicality(model.shares(documents), documents)[:, topic]
        return [docs[i] for i in top_indices(scores, k).tolist() if scores[i] > 0]

    def coherence(self, docs: Iterable[Sentence] | None = None) -> ndarray:
        """Return the NPMI of each topic's ten top words, in these Docs or in the training ones."""
        model = self.get_model()
        if docs is None:
            return model.state["coherence"].copy()
        return model.coherence(self.documents(docs))

    def perplexity(self, docs: Iterable[Sentence]) -> float | None:
        """Return LDA's perplexity on half the terms of each held-out Doc, given the other half."""
        return self.get_model().perplexity(self.documents(docs))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the examples' perplexity, and the topics' mean coherence in training.

        A dev set is seldom large enough for coherence: in a small one, most words never meet.
        """
        return {
            "topics_coherence": float(self.coherence().mean()),
            "topics_perplexity": self.perplexity(example.predicted for example in examples),
        }
