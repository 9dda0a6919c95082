"""The base of the pipes that read whole Docs as bags of terms, and learn from plain text."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Generic

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..errors import ClassicError
from ..features.documents import Documents
from ..features.id_corpus import IdCorpus
from .batch import id_corpus
from .component import Component, S
from .pipe import M
from .pipeline import Sentence
from .training import TrainingData


class DocumentComponent(Component[S, M], Generic[S, M]):
    """A subclass defines `fit_texts` and `annotate`. Its model has `terms`."""

    def documents(self, docs: Iterable[Sentence]) -> Documents:
        """Return the terms of some Docs."""
        model: Any = self.get_model()
        return model.terms.encode(self.corpus(docs))

    def corpus(self, docs: Iterable[Sentence]) -> IdCorpus[str]:
        """Return the words of some Docs. A merged token gives its words."""
        return id_corpus(self.tokenized(docs)).split()

    def tokenized(self, docs: Iterable[Sentence]) -> Iterator[Doc | Span]:
        """Yield Docs and Spans as they are, and a Doc for each string or list of words."""
        if isinstance(docs, str | Doc | Span):
            raise ClassicError("Give a list of texts, Docs or Spans, and not just one.")
        return map(self.upstream.tokenize, docs)

    def fit_texts(
        self, corpus: IdCorpus[str], vocab: Vocab, stop_words: Iterable[str], seed: int
    ) -> Mapping[str, Any]:
        """Return the state of a new model."""
        raise NotImplementedError

    def fit(self, data: TrainingData) -> Mapping[str, Any]:
        corpus = self.corpus(example.predicted for example in data.examples())
        return self.fit_texts(corpus, data.sample[0].predicted.vocab, data.stop_words, data.seed)

    def learn(self, texts: Iterable[str | Doc], nlp: Language) -> None:
        """Train on a stream of texts or Docs, and leave the pipeline's other pipes as they are."""
        if isinstance(texts, str):
            raise ClassicError("Pass a list of texts, not one string.")

        def to_doc(text: Any) -> Doc:
            if not isinstance(text, str | Doc):
                raise ClassicError(f"A text must be a string or a Doc, and not {text!r:.40}.")
            return text if isinstance(text, Doc) else nlp.make_doc(text)

        corpus, seed = self.corpus(map(to_doc, texts)), nlp.config.interpolate()["training"]["seed"]
        state = self.fit_texts(corpus, nlp.vocab, nlp.Defaults.stop_words, seed or 0)
        self.restore({**state, "settings": self.saved_settings()})
