"""The sentence splitter component, which writes `token.is_sent_start`."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..core.batch import Batch, batches, set_starts
from ..core.component import Component
from ..core.scoring import extents
from ..core.training import TrainingData
from ..features.sentences import Sentences, concatenate
from ..io.storage import State
from ..sequence.window_tuning import WindowTuner
from .sentence_model import START, SenterModel, SenterSettings, fit_senter, start_constraints

JOINED_SENTENCES = 10


class Senter(Component[SenterSettings, SenterModel]):
    """The component `classic_senter`. It sees no whitespace, so wrapping lines changes nothing."""

    factory = "classic_senter"
    model_class = SenterModel
    learns_from = ("SENT_START",)
    tuner_class = WindowTuner

    def fit(self, data: TrainingData) -> State:
        paragraphs = self._paragraphs(data, self.settings.columns)
        starts = paragraphs.columns["starts"]
        if (starts == 1).sum() == len(paragraphs):  # one sentence a Doc: read them as running text
            if len(paragraphs) < 2:
                raise data.lacks("second sentence")
            cuts = np.append(paragraphs.offsets[:-1:JOINED_SENTENCES], [len(starts)])
            paragraphs = replace(paragraphs, offsets=cuts)
        state = fit_senter(
            paragraphs, starts, self.settings, lang=self.lang, seed=data.seed, title=self.name
        )
        return dict(state)

    def tune(self, data: TrainingData, tuner: WindowTuner) -> float:
        paragraphs = self._paragraphs(data, tuner.start.columns)
        return tuner.learn(paragraphs, start_constraints(paragraphs.columns["starts"]))

    def _paragraphs(self, data: TrainingData, columns: Sequence[str]) -> Sentences:
        """It learns on the tokenizer's words: "etc." and "U.S." are what it must split after."""
        examples = (eg for eg in data.examples() if eg.reference.has_annotation("SENT_START"))
        if set(columns) - {"SPACY"}:
            examples = (
                Example(data.run_pipes(eg.predicted.copy(), before=self.name), eg.reference)
                for eg in examples
            )
        parts = []
        for docs in batches(map(_with_gold_starts, examples), 1000):
            batch = Batch(docs, columns)
            self.require(batch, columns)
            starts = np.where(batch.paragraph_starts, 1, batch.preset_starts())
            parts.append(batch.sentences(batch.paragraph_starts).with_columns(starts=starts))
        if not parts:
            raise data.lacks("sentence boundaries")
        return concatenate(parts)

    def annotate(self, docs: Sequence[Doc], model: SenterModel) -> None:
        batch = Batch(docs, [*model.columns, "HEAD", "DEP"])
        preset = batch.preset_starts(overwrite=self.overwrite)
        starts = np.where(batch.paragraph_starts & (preset == 0), 1, preset)
        if starts.all():
            chosen = starts > 0
        else:
            self.require(batch, model.columns)
            paragraphs = batch.sentences(batch.paragraph_starts)
            chosen = model.decode(paragraphs, start_constraints(starts)) == START
        is_start = batch.token_starts(chosen, overwrite=self.overwrite)
        if self.overwrite:
            _drop_stale_arcs(batch, is_start)
        batch.write(SENT_START=np.where(is_start, 1, -1))


def _drop_stale_arcs(batch: Batch, is_start: np.ndarray) -> None:
    """Unset the parse of each sentence whose boundaries move."""
    was_start = batch.token_starts(batch.starts)
    stretch = np.cumsum(was_start & is_start)
    stale = np.isin(stretch, stretch[was_start != is_start])
    if batch.tokens["DEP"][stale].any():
        batch.write(HEAD=batch.tokens["HEAD"] * ~stale, DEP=batch.tokens["DEP"] * ~stale)


def _with_gold_starts(example: Example) -> Doc:
    """A copy of the input in which the words at the gold boundaries, and no others, are starts."""
    gold = Batch([example.reference])
    opening = np.flatnonzero(gold.preset_starts() == 1)
    offsets = [start for start, _ in extents(example.reference)]
    boundaries = {offsets[i] for i in opening}
    starts = np.full(len(example.predicted), -1)
    starts[[word.i for (at, _), word in extents(example.predicted).items() if at in boundaries]] = 1
    return set_starts(example.predicted.copy(), starts)
