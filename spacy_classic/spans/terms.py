"""A CRF that finds spans of one kind from the words alone, for other tasks to build on."""

from functools import partial

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..features.templates import attribute_names, from_token
from ..linear.weights import label_parts
from ..sequence.crf import fit_crf
from ..sequence.window_model import Problem
from .bilou import Bilou, Marks
from .crf import NERSettings, SpanCRF, SpanCRFState, learn_labels


class TermFinder(SpanCRF):
    """A CRF that finds spans of one type, and reads nothing but the words."""

    def __init__(self, state: SpanCRFState) -> None:
        super().__init__(state)
        if self.columns:
            raise ValueError("its templates do not fit its inputs")

    def find(self, sentences: Sentences) -> tuple[ndarray, ndarray]:
        """Return the first and the last word of each term."""
        return self.bilou.segments(self.decode(sentences, None))[:2]


def fit_term_finder(
    sentences: Sentences, iob: ndarray, knowledge: str | None, *, lang: str, seed: int, title: str
) -> SpanCRFState:
    """Return the state of a TermFinder. `iob` has spaCy's numbers for B, I and O, or 0."""
    settings, bilou = NERSettings(knowledge=knowledge), Bilou(["term"])
    absent: dict[str, list[str]] = {name: [] for name in settings.columns if from_token(name)}
    templates, words, _ = settings.resolved(lang, absent)
    gold = bilou.constraints(Marks(iob, iob % 2), np.ones(1, np.uint64), outside=True)
    lexicons = partial(learn_labels, bilou=bilou, lang=lang)
    parts = label_parts(bilou.parts)
    problem = Problem(sentences, gold, parts, templates, lang, lexicons, words, bilou.forbidden)
    return {
        **fit_crf(problem, settings, seed=seed, title=title),
        "types": bilou.types,
        "knowledge": words.for_attributes(attribute_names(templates)) if words else None,
        "gazetteers": {},
    }
