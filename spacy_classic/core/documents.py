"""The base of the pipes that read whole Docs as bags of terms, and learn from plain text."""

from collections.abc import Iterable
from typing import Any, Generic

from spacy.language import Language
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..errors import ClassicError
from ..features.documents import Documents
from ..features.id_corpus import IdCorpus
from .batch import id_corpus
from .component import Component, S
from .pipe import M
from .training import TrainingData


class DocumentComponent(Component[S, M], Generic[S, M]):
    """Its model has `terms`."""

    def documents(self, docs: Iterable[Doc | Span]) -> Documents:
        """Return the terms of some Docs."""
        model: Any = self.get_model()
        return model.terms.encode(self.corpus(docs))

    def corpus(self, docs: Iterable[Doc | Span]) -> IdCorpus[str]:
        """Return the words of some Docs. A merged token gives its words."""
        return id_corpus(map(checked, docs)).split()

    def training_corpus(self, data: TrainingData) -> IdCorpus[str]:
        """Return the examples' words as the pipeline's tokenizer cuts them."""
        return self.corpus(example.predicted for example in data.examples())

    def learn(self, texts: Iterable[str | Doc], nlp: Language) -> None:
        """Train on plain texts or Docs, and leave the pipeline's other pipes as they are."""
        if isinstance(texts, str):
            raise ClassicError("Pass a list of texts, not one string.")
        examples = []
        for i, text in enumerate(texts):
            if not isinstance(text, str | Doc):
                raise ClassicError(f"Text {i} is {text!r:.40}, but must be a string or a Doc.")
            doc = text if isinstance(text, Doc) else nlp.make_doc(text)
            examples.append(Example(doc, doc))
        if not examples:
            raise ClassicError(f"Cannot train {self.name}: there are no texts.")
        self.initialize(examples.copy, nlp=nlp)


def checked(doc: Any) -> Any:
    """Return a Doc or a Span, and refuse anything else."""
    if not isinstance(doc, Doc | Span):
        raise ClassicError("Give a list of Docs or Spans, such as nlp.pipe(texts) yields.")
    return doc
