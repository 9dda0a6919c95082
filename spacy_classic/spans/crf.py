"""The CRF over segments: its labels, lexicon and defaults. sequence/crf.py has the model."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, NotRequired

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from ..features import spelling
from ..features.sentences import Sentences, distinct_rows
from ..features.templates import Lexicons
from ..lexical import restore_knowledge
from ..sequence.crf import CRF, CRFState
from ..sequence.lattice import Constraints
from ..sequence.settings import LabellerSettings, LabellerState
from ..sequence.window_model import usual_labels
from .bilou import OPEN, Bilou, SegmentState
from .gazetteer import Gazetteers
from .templates import CHUNK_TEMPLATES, ENTITY_TEMPLATES, LARGE_ENTITY_TEMPLATES

GAZETTEER, CHUNK = "GAZETTEER", "CHUNK"
RECALL = "recall"  # a column of what is added to the score of a segment that begins at each word
USUAL = 0.15  # the share of a word's occurrences that puts a label in its lexicon entry


@dataclass(frozen=True)
class SpanSettings(LabellerSettings):
    """The settings of a CRF over segments.

    gazetteers: for each name of a list, a file with one entry on each line.
    encoding: that of those files.
    """

    gazetteers: dict[str, str] | None = None
    encoding: str = "utf-8"
    model_attributes: ClassVar[tuple[str, ...]] = (
        *("labels", GAZETTEER, CHUNK),
        *LabellerSettings.model_attributes,
    )

    def check(self) -> None:
        super().check()
        if not all(re.fullmatch(r"\w+", name) for name in self.gazetteers or ()):
            raise ClassicError('gazetteers must map plain names to files: {"drugs": "drugs.txt"}')
        if self.gazetteers and GAZETTEER not in self.columns:
            raise ClassicError(f"There are gazetteers, but no template reads {GAZETTEER}.")


@dataclass(frozen=True)
class NERSettings(SpanSettings):
    """The settings of the entity recogniser."""

    templates: Sequence[str] = ENTITY_TEMPLATES
    large_templates: Sequence[str] = LARGE_ENTITY_TEMPLATES
    rate: float = 0.1
    l1: float = 0.1
    dropout: float = 0.4
    prune: float = 0.01


@dataclass(frozen=True)
class ChunkerSettings(SpanSettings):
    """The settings of the chunker."""

    templates: Sequence[str] = CHUNK_TEMPLATES
    rate: float = 0.08
    l1: float = 0.1
    dropout: float = 0.2
    prune: float = 0.02


class SpanCRFState(CRFState, SegmentState, LabellerState):
    """A CRF over segments also has its gazetteers, and says which types fine-tuning has added."""

    gazetteers: dict[str, list[str]]
    added_types: NotRequired[list[str]]  # the last of the types
    consistency: NotRequired[float]  # the weight of consistency.py


class SpanCRF(CRF):
    """A CRF whose labels spell out segments in the BILOU scheme."""

    state: SpanCRFState

    def __init__(self, state: SpanCRFState) -> None:
        super().__init__(state, restore_knowledge(state["knowledge"], state["lang"]))
        self.bilou, self.added_types = Bilou(state["types"]), state.get("added_types", [])
        self.consistency = state.get("consistency", 0.0)
        if self.forbidden is None or not np.array_equal(self.forbidden, self.bilou.forbidden):
            raise ValueError("its types do not fit its weights")
        self.gazetteers = Gazetteers(state["gazetteers"], state["lang"])
        self.check_columns(CHUNK, *(f"{GAZETTEER}_{name}" for name in self.gazetteers.names))

    def is_common(self, word: str) -> bool:
        """Say whether training often had a word outside any segment, in any letter case."""
        lexicon = self.state["lexicons"].get("labels", {})
        return "O" in lexicon.get(spelling.fold(word, self.state["lang"]), "").split(" ")

    def emissions(self, sentences: Sentences) -> ndarray:
        scores = super().emissions(sentences)
        if RECALL in sentences.columns:
            scores[:, self.bilou.begins] += sentences.columns[RECALL][:, None]
        return scores

    def evidence(self, sentence: Sentences, t: int) -> tuple[list[str], ndarray]:
        names, scores = super().evidence(sentence, t)
        if RECALL not in sentence.columns:
            return names, scores
        bonus = sentence.columns[RECALL][t] * self.bilou.begins
        return [*names, "(the setting recall)"], np.vstack([scores, bonus])


def learn_labels(sentences: Sentences, gold: Constraints, bilou: Bilou, lang: str) -> Lexicons:
    """Return the types of segment that each word is usually in, with O for none."""
    types = bilou.type_of_row[gold.rows]
    words, types = sentences.words[types != OPEN], types[types != OPEN]
    firsts, _, counts = distinct_rows([words, (types + 1).astype(np.uint64)])
    names = [bilou.types[type] if type >= 0 else "O" for type in types[firsts]]
    seen = zip(sentences.spell(words[firsts]), names, counts, strict=True)
    return {"labels": usual_labels(seen, USUAL, lang)}
