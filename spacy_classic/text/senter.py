"""The sentence splitter component, which writes `token.is_sent_start`."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..core.batch import Batch, batches, set_starts
from ..core.component import Component
from ..core.crf import CRF
from ..core.scoring import extents
from ..core.storage import State
from ..core.training import TrainingData, concatenate
from .sentence_model import START, SenterSettings, fit_senter, start_constraints


class Senter(Component[SenterSettings, CRF]):
    """The model sees paragraphs and no whitespace, so wrapping the lines changes nothing."""

    factory = "classic_senter"
    model_class = CRF

    def fit(self, data: TrainingData) -> State:
        """Learn on the tokenizer's words: "etc." and "U.S." are what it must split after."""
        examples = (eg for eg in data.examples() if eg.reference.has_annotation("SENT_START"))
        parts = []
        for docs in batches(map(_with_gold_starts, examples), 1000):
            batch = Batch(docs, self.settings.columns)
            self.require(batch, self.settings.columns)
            starts = np.where(batch.paragraph_starts, 1, batch.preset_starts())
            parts.append(batch.sentences(batch.paragraph_starts).with_columns(starts=starts))
        if not parts:
            raise data.lacks("sentence boundaries")
        paragraphs = concatenate(parts)
        starts = paragraphs.columns["starts"]
        if (starts == 1).sum() == len(paragraphs):
            raise data.lacks("paragraph of more than one sentence. Put several in each Doc")
        return fit_senter(
            paragraphs, starts, self.settings, lang=self.lang, seed=data.seed, title=self.name
        )

    def annotate(self, docs: Sequence[Doc], model: CRF) -> None:
        batch = Batch(docs, model.columns)
        preset = batch.preset_starts(overwrite=self.overwrite)
        starts = np.where(batch.paragraph_starts & (preset == 0), 1, preset)
        if starts.all():
            chosen = starts > 0
        else:
            self.require(batch, model.columns)
            paragraphs = batch.sentences(batch.paragraph_starts)
            chosen = model.decode(paragraphs, start_constraints(starts)) == START
        batch.write(
            SENT_START=np.where(batch.token_starts(chosen, overwrite=self.overwrite), 1, -1)
        )


def _with_gold_starts(example: Example) -> Doc:
    """A copy of the input in which the words at the gold boundaries, and no others, are starts."""
    gold = Batch([example.reference])
    opening = np.flatnonzero(gold.preset_starts() == 1)
    offsets = [start for start, _ in extents(example.reference)]
    boundaries = {offsets[i] for i in opening}
    starts = np.full(len(example.predicted), -1)
    starts[[word.i for (at, _), word in extents(example.predicted).items() if at in boundaries]] = 1
    return set_starts(example.predicted.copy(), starts)
