"""A CRF that finds spans of one kind from the words alone, for other tasks to build on."""

from functools import partial

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..features.templates import attribute_names, from_token
from ..io import checks
from ..io.storage import State
from ..linear.weights import label_parts
from ..sequence.crf import fit_crf
from ..sequence.window_model import Problem
from .bilou import Bilou, Marks
from .crf import NERSettings, SpanCRF, learn_labels


class TermFinder(SpanCRF):
    def __init__(self, state: State) -> None:
        super().__init__(state)
        checks.fits(not self.columns, "templates", "inputs")

    def find(self, sentences: Sentences) -> tuple[ndarray, ndarray]:
        """The first and the last word of each term."""
        return self.bilou.segments(self.decode(sentences, None))[:2]


def fit_term_finder(
    sentences: Sentences, iob: ndarray, knowledge: str | None, *, lang: str, seed: int, title: str
) -> State:
    """`iob` marks the words as spaCy numbers B, I and O, with 0 where that is not known."""
    settings, bilou, one = (
        NERSettings(knowledge=knowledge),
        Bilou(["term"]),
        np.ones(1, np.uint64),
    )
    absent: dict[str, list[str]] = {name: [] for name in settings.columns if from_token(name)}
    templates, words, _ = settings.resolved(lang, absent)
    gold = bilou.constraints(Marks(iob, iob % 2), one, outside=True)
    lexicons = partial(learn_labels, bilou=bilou, lang=lang)
    parts = label_parts(bilou.parts)
    problem = Problem(sentences, gold, parts, templates, lang, lexicons, words, bilou.forbidden)
    return fit_crf(problem, settings, seed=seed, title=title) | {
        "types": bilou.types,
        "knowledge": words and words.for_attributes(attribute_names(templates)),
        "gazetteers": {},
    }
