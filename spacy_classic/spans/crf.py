"""The CRF over segments: its labels, lexicon and defaults. sequence/crf.py has the model."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from ..errors import ClassicError
from ..features import spelling
from ..features.sentences import Sentences, distinct_rows
from ..features.templates import Lexicons
from ..io import checks
from ..io.storage import State
from ..lexical import restore_knowledge
from ..sequence.crf import CRF
from ..sequence.lattice import Constraints
from ..tagging import LabellerSettings
from .bilou import OPEN, Bilou
from .gazetteer import Gazetteers
from .templates import CHUNK_TEMPLATES, ENTITY_TEMPLATES

GAZETTEER, CHUNK = "GAZETTEER", "CHUNK"
USUAL = 0.15  # the share of a word's occurrences that puts a label in its lexicon entry


@dataclass(frozen=True)
class SpanSettings(LabellerSettings):
    """
    gazetteers: for each name of a list, a file with one entry on each line.
    encoding: that of those files.
    """

    gazetteers: dict[str, str] | None = None
    encoding: str = "utf-8"
    own_attributes: ClassVar[tuple[str, ...]] = (
        *("labels", GAZETTEER, CHUNK),
        *LabellerSettings.own_attributes,
    )

    def check(self) -> None:
        super().check()
        if not all(re.fullmatch(r"\w+", name) for name in self.gazetteers or ()):
            raise ClassicError('gazetteers must map plain names to files: {"drugs": "drugs.txt"}')
        if self.gazetteers and GAZETTEER not in self.columns:
            raise ClassicError(f"There are gazetteers, but no template reads {GAZETTEER}.")


@dataclass(frozen=True)
class NERSettings(SpanSettings):
    templates: Sequence[str] = ENTITY_TEMPLATES
    rate: float = 0.1
    l1: float = 0.1
    dropout: float = 0.4
    prune: float = 0.01


@dataclass(frozen=True)
class ChunkerSettings(SpanSettings):
    templates: Sequence[str] = CHUNK_TEMPLATES
    rate: float = 0.08
    l1: float = 0.1
    dropout: float = 0.2
    prune: float = 0.02


class SpanCRF(CRF):
    def __init__(self, state: State) -> None:
        super().__init__(state, restore_knowledge(state["knowledge"], state["lang"]))
        checks.types(state, types=list[str], gazetteers=dict[str, list[str]])
        self.bilou = Bilou(state["types"])
        self.added_types: list[str] = state.get("added_types", [])  # the last, by fine-tuning
        checks.fits(np.array_equal(state["forbidden"], self.bilou.forbidden), "types", "weights")
        self.gazetteers = Gazetteers(state["gazetteers"], state["lang"])
        self.check_columns(CHUNK, *(f"{GAZETTEER}_{name}" for name in self.gazetteers.names))


def learn_labels(sentences: Sentences, gold: Constraints, bilou: Bilou, lang: str) -> Lexicons:
    """The types of segment that each word is usually in, with O for none."""
    types = bilou.type_of_row[gold.rows]
    words, types = sentences.words[types != OPEN], types[types != OPEN]
    firsts, _, counts = distinct_rows([words, (types + 1).astype(np.uint64)])
    seen: dict[str, Counter[str]] = defaultdict(Counter)
    for word, type, n in zip(sentences.spell(words[firsts]), types[firsts], counts, strict=True):
        seen[spelling.fold(word, lang)][bilou.types[type] if type >= 0 else "O"] += n
    usual = {
        word: " ".join(sorted(type for type, n in own.items() if n >= USUAL * own.total()))
        for word, own in sorted(seen.items())
    }
    return {"labels": usual}
