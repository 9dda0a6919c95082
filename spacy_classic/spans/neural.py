"""The neural entity recogniser."""

from collections.abc import Sequence

from spacy.tokens import Span

from ..features.sentences import Sentences
from ..io.storage import State
from ..layers import NeuralChain, NeuralLabeller
from .bilou import Bilou, SegmentState
from .label_scheme import EntityScheme, segment_confidence


class SpanChain(NeuralChain):
    """The types of entity that go with a network."""

    state: SegmentState

    def __init__(self, state: SegmentState) -> None:
        super().__init__(state)
        self.bilou = Bilou(state["types"])
        self.n_labels, self.forbidden = len(self.bilou.labels), self.bilou.forbidden


class NeuralEntityRecognizer(NeuralLabeller):
    """The component `classic_neural_ner`, which finds entities with a network."""

    factory = "classic_neural_ner"
    model_class = SpanChain
    label_scheme = EntityScheme()

    def with_labels(self, state: State, gold: Sentences, labels: Sequence[str]) -> State:
        return {"types": sorted({*state.get("types", ()), *labels})}

    def confidence(self, span: Span) -> float:
        """Return the probability that exactly these words are an entity with the span's label."""
        return segment_confidence(self, span)
