"""The neural tagger."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

from spacy.parts_of_speech import IDS as UPOS
from spacy.training import Example
from thinc.api import Model

from ..core.batch import Batch
from ..features.sentences import Sentences
from ..io.storage import State
from ..layers import NeuralChain, NeuralLabeller
from .label_scheme import WRITTEN, TagScheme
from .morphology import Morphology
from .morphology_tuning import MorphologyTuner
from .tagset import Tag, TaggerState, Tagset, distinct_tags


class TagChain(NeuralChain):
    """The tags and the morphology that go with a network."""

    state: TaggerState

    def __init__(self, state: TaggerState) -> None:
        super().__init__(state)
        self.tagset = Tagset(state["labels"])
        self.n_labels = len(self.tagset.labels)
        self._tuner: MorphologyTuner | None = None

    def __reduce__(self) -> tuple:
        return TagChain, (self.current_state(),)

    @cached_property
    def morphology(self) -> Morphology | None:
        """The model that chooses each word's features after its tags, if the data had any."""
        state = self.current_state()["morphology"]
        return Morphology(state) if state else None

    def current_state(self) -> State:
        """Return the state with what a stream has taught."""
        morphology = self._tuner.state() if self._tuner else self.state["morphology"]
        return {"labels": list(map(list, self.tagset.labels)), "morphology": morphology}

    def learn_morphology(self, gold: Sentences, lang: str) -> None:
        """Take steps on some sentences' TAG, POS and MORPH."""
        if gold.columns["MORPH"].any():
            self._tuner = self._tuner or MorphologyTuner(self.current_state()["morphology"], lang)
            self._tuner.learn(gold)
            vars(self).pop("morphology", None)

    def complete_labels(self, pairs: Sequence[Tag]) -> list[Tag]:
        """Give each label that is only a fine tag the part of speech that it has in some pairs.

        Return the whole pairs that are still no labels.
        """
        labels, unknown = list(self.tagset.labels), []
        for pair in pairs:
            if all(pair) and pair not in labels:
                if Tag(pair.tag, "") in labels:
                    labels[labels.index(Tag(pair.tag, ""))] = pair
                else:
                    unknown.append(pair)
        if labels != self.tagset.labels:
            self.tagset = Tagset(labels)
        return unknown


class NeuralTagger(NeuralLabeller):
    """The component `classic_neural_tagger`, which tags with a network."""

    factory = "classic_neural_tagger"
    model_class = TagChain

    def __init__(
        self,
        lang: str,
        name: str,
        model: Model,
        *,
        morphology: bool = True,
        **settings: Any,
    ) -> None:
        super().__init__(lang, name, model, **settings)
        self.label_scheme = TagScheme(lang, morphology=morphology)

    @property
    def label_data(self) -> list[str]:
        """Each label as its fine tag, a slash and its part of speech, either of which may be ""."""
        return list(map("/".join, self._model.tagset.labels) if self._model else self._added_labels)

    def with_labels(self, state: State, gold: Sentences, labels: Sequence[str]) -> State:
        only_pos = bool(gold.columns["POS"].any()) and not gold.columns["TAG"].any()
        tagset = Tagset.of(gold, {"": [_read_label(label, only_pos) for label in labels]})
        return {"labels": list(map(list, tagset.labels)), "morphology": state.get("morphology")}

    def learn(self, examples: list[Example], model: TagChain) -> float:
        """A stream also teaches the morphology, which is otherwise fitted in `initialize`."""
        if self.is_streamed or self._added_labels:
            gold = Batch([example.reference for example in examples], WRITTEN).sentences()
            unknown = model.complete_labels(distinct_tags(gold)[0])
            if self.is_streamed:
                if unknown:
                    raise self.lacks_label("/".join(unknown[0]))
                model.learn_morphology(gold, self.lang)
        return super().learn(examples, model)

    def whole_state(self, model: TagChain) -> State:
        return super().whole_state(model) | model.current_state()


def _read_label(label: str, only_pos: bool) -> Tag:
    """One without a part of speech after a slash is a fine tag, unless the data has none."""
    tag, slash, pos = label.rpartition("/")
    if slash and pos in UPOS and (tag or pos):
        return Tag(tag, pos)
    return Tag("", label) if only_pos and label in UPOS else Tag(label, "")
