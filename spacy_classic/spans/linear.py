"""The entity recogniser and the chunker, on the linear CRF."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.attrs import IDS
from spacy.tokens import Span

from ..core.batch import Batch
from ..core.pipe import Scorer
from ..core.training import TrainingData
from ..errors import ClassicError, check_range
from ..features.sentences import Sentences
from ..io.storage import State
from ..linear.steps import is_large
from ..linear.weights import label_parts
from ..sequence.crf import fit_crf
from ..sequence.fitted_labeller import FittedLabeller
from ..sequence.labeller import Part
from ..sequence.lattice import Constraints
from ..sequence.user_features import feature_columns
from ..sequence.window_model import Problem
from ..tagging import (
    TagReader,
    TagReaderState,
    tag_scheme,
    tagged_batch,
    training_inputs,
)
from .annotation import CHUNKS, chunk_column
from .bilou import Bilou
from .consistency import WEIGHT, made_consistent
from .crf import CHUNK, GAZETTEER, RECALL, SpanCRF, SpanCRFState, SpanSettings, learn_labels
from .gazetteer import MARKS, Gazetteers
from .gazetteer_file import read_gazetteer
from .label_scheme import (
    ChunkScheme,
    EntityScheme,
    SegmentScheme,
    gold_constraints,
    segment_confidence,
)
from .tuning import SpanTuner

TAGS = ("TAG", "POS")
MAX_RECALL = 20


class SpanModelState(SpanCRFState, TagReaderState):
    """The state of the entity recogniser or the chunker."""


class SpanModel(SpanCRF, TagReader):
    """A CRF over segments that may also read tags and the user's features."""

    state: SpanModelState

    def __init__(self, state: SpanModelState) -> None:
        super().__init__(state)
        self.feature_functions = state["settings"]["features"]


class LinearSpanFinder(FittedLabeller[SpanSettings]):
    """A labeller with a CRF. A subclass names its scheme of segments."""

    label_scheme: SegmentScheme
    model_class = SpanModel
    tuner_class = SpanTuner
    takes_silver = True
    trains_tagger = False  # whether to learn tags from the examples, if no pipe supplies them

    def confidence(self, span: Span) -> float:
        """Return the probability that exactly these words are a segment with the span's label."""
        return segment_confidence(self, span)

    def fit(self, data: TrainingData) -> State:
        gold, labels = self.label_scheme.find_labels(data)
        settings, bilou = self.settings, Bilou(labels["types"])
        lists = {
            name: read_gazetteer(Path(path), settings.encoding, self.lang)
            for name, path in (settings.gazetteers or {}).items()
        }
        inputs, tagger = self._inputs(data)
        strings = data.sample[0].reference.vocab.strings
        listed = _gazetteer_columns(Gazetteers(lists, self.lang), gold, strings)
        absent: dict[str, list[str]] = {name: [] for name in settings.columns if name not in inputs}
        if "POS" in inputs and "TAG" in absent:
            absent["TAG"] = ["POS"]
        families = absent | {GAZETTEER: [*listed]}
        templates, knowledge, saved = settings.resolved(
            self.lang, families, is_large=is_large(gold)
        )
        features = feature_columns(data.input_batches([], before=self.name), settings.features)
        constraints = gold_constraints(gold, bilou, strings)
        gold = replace(gold, columns=inputs | listed | features)  # which frees the marks
        problem = Problem(
            gold,
            constraints,
            label_parts(bilou.parts),
            templates,
            self.lang,
            partial(learn_labels, bilou=bilou, lang=self.lang),
            knowledge,
            bilou.forbidden,
        )
        return {
            **fit_crf(problem, settings, seed=data.seed, title=self.name),
            "types": bilou.types,
            "knowledge": saved,
            "gazetteers": lists,
            "tag_scheme": tag_scheme(data, inputs.get("TAG"), tagger),
            "tagger": tagger and tagger.to_bytes(),
        }

    def tune(self, data: TrainingData, tuner: SpanTuner) -> float:
        gold = self.label_scheme.marked_gold(data)
        strings = data.sample[0].reference.vocab.strings
        tuner.add_types(sorted(set(gold.spell(np.unique(gold.columns["type"]))) - {""}))
        sentences = self.tuning_sentences(data, tuner.start, gold)
        return tuner.learn(sentences, gold_constraints(gold, tuner.start.bilou, strings))

    def whole_state(self, model: SpanModel) -> State:
        return super().whole_state(model) | {"tagger": model.tagger and model.tagger.to_bytes()}

    def batch(self, parts: Sequence[Part], model: SpanModel) -> Batch:
        return tagged_batch(self, parts, self.label_scheme.attributes, model)

    def sentences(self, batch: Batch, model: SpanModel, starts: ndarray) -> Sentences:
        sentences = super().sentences(batch, model, starts)
        columns = _gazetteer_columns(model.gazetteers, sentences, batch.strings)
        if CHUNK in model.columns:
            if any(len(part) and CHUNKS not in part.doc.spans for part in batch.docs):
                raise ClassicError(
                    f"{self.name} needs chunks. Add a pipe that finds them: "
                    f"nlp.add_pipe('classic_chunker', before={self.name!r})."
                )
            columns[CHUNK] = chunk_column(batch)
        return sentences.with_columns(**columns) if columns else sentences

    def _inputs(self, data: TrainingData) -> tuple[dict[str, ndarray], Any]:
        """The columns that the templates read and that will be there, and a tagger to keep."""
        wanted = [name for name in (*self.settings.columns, "POS") if name in IDS]
        written = [CHUNK] if self.label_scheme.layer == CHUNKS else self.label_scheme.attributes
        if circular := set(self.settings.columns) & set(written):
            raise ClassicError(
                f"The templates of {self.name} read {min(circular)}, which it writes."
            )
        has_tags = self.trains_tagger or any(map(data.supplies, TAGS))
        if not (has_tags and set(TAGS) & set(self.settings.columns)):
            wanted = [name for name in wanted if name not in TAGS]
        inputs, tagger = training_inputs(data, list(dict.fromkeys(wanted)), self.lang)
        if CHUNK in self.settings.columns and data.has_before("classic_chunker"):
            batches = data.input_batches([], before=self.name)
            inputs[CHUNK] = np.concatenate(list(map(chunk_column, batches)))
        return {name: column for name, column in inputs.items() if column.any()}, tagger


class EntityRecognizer(LinearSpanFinder):
    """The component `classic_ner`, which finds entities with a CRF."""

    factory = "classic_ner"
    label_scheme = EntityScheme()

    def __init__(
        self,
        lang: str,
        name: str,
        settings: SpanSettings,
        *,
        recall: float = 0.0,
        whole_doc: bool = True,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """`recall` is added to the log odds of each entity."""
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        check_range("recall", recall, -MAX_RECALL, MAX_RECALL)
        self.recall, self.whole_doc = recall, whole_doc

    def fit(self, data: TrainingData) -> State:
        return super().fit(data) | {"consistency": WEIGHT}

    def sentences(self, batch: Batch, model: SpanModel, starts: ndarray) -> Sentences:
        sentences = super().sentences(batch, model, starts)
        if not self.recall:
            return sentences
        return sentences.with_columns(**{RECALL: np.full(len(starts), self.recall, np.float32)})

    def decode(
        self, batch: Batch, sentences: Sentences, preset: Constraints | None, model: SpanModel
    ) -> ndarray:
        labels = super().decode(batch, sentences, preset, model)
        if not (self.whole_doc and model.consistency) or len(sentences) < 2:
            return labels
        # A sentence that is a whole Doc keeps the labels that `nbest` gives it.
        texts = batch.doc_of_word
        is_alone = (np.bincount(texts[sentences.offsets[:-1]]) == 1)[texts]
        if is_alone.all():
            return labels
        texts = np.where(is_alone, -1 - np.arange(len(texts)), texts)
        return made_consistent(model, sentences, texts, labels, preset)


class Chunker(LinearSpanFinder):
    """The component `classic_chunker`, which finds chunks with a CRF."""

    factory = "classic_chunker"
    label_scheme = ChunkScheme()
    trains_tagger = True


def _gazetteer_columns(lists: Gazetteers, sentences: Sentences, strings: Any) -> dict[str, ndarray]:
    if not lists.names:
        return {}
    marks = np.array([strings.add(mark) for mark in MARKS], np.uint64)[lists.marks(sentences)]
    return {f"{GAZETTEER}_{name}": column for name, column in zip(lists.names, marks, strict=True)}
