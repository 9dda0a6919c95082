"""The sentence splitter component, which writes `token.is_sent_start`."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example

from ..core import boundaries
from ..core.batch import Batch, batches, set_starts
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.scoring import letter_offsets
from ..core.training import TrainingData
from ..core.words import words_alone
from ..features.sentences import Sentences, concatenate
from ..io.storage import State
from ..sequence.window_tuning import WindowTuner
from .punkt import count_text
from .sentence_model import START, SenterModel, SenterSettings, fit_senter, start_constraints

JOINED_SENTENCES = 10
_GUILLEMETS = ("«", "»", "‹", "›")


class Senter(Component[SenterSettings, SenterModel]):
    """The component `classic_senter`. It follows the layout, and decides the rest by a CRF."""

    factory = "classic_senter"
    model_class = SenterModel
    learns_from = ("SENT_START",)
    _text: str | None = None
    tuner_class = WindowTuner

    def __init__(
        self,
        lang: str,
        name: str,
        settings: SenterSettings,
        *,
        final: bool = True,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        """Unless it is `final`, it marks only what was in doubt, and later pipes may add starts."""
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.final = final

    def initialize(
        self,
        get_examples: Callable[[], Iterable[Example]],
        *,
        nlp: Language | None = None,
        text: str | None = None,
    ) -> None:
        """Train. `text` is a file or a folder of plain text, for abbreviations and letter case."""
        self._text = text
        super().initialize(get_examples, nlp=nlp)

    def fit(self, data: TrainingData) -> State:
        paragraphs = self._paragraphs(data, self.settings.columns, plain_quotes=True)
        starts = paragraphs.columns["starts"]
        if (starts == 1).sum() == len(paragraphs):  # one sentence a Doc: read them as running text
            if len(paragraphs) < 2:
                raise data.lacks("second sentence")
            cuts = np.append(paragraphs.offsets[:-1:JOINED_SENTENCES], [len(starts)])
            paragraphs = replace(paragraphs, offsets=cuts)
        texts = (example.reference.text for example in data.examples())
        counts = count_text(texts, self._text, data.config, self.lang)
        state = fit_senter(
            paragraphs, counts, self.settings, lang=self.lang, seed=data.seed, title=self.name
        )
        return dict(state)

    def tune(self, data: TrainingData, tuner: WindowTuner) -> float:
        paragraphs = self._paragraphs(data, tuner.start.columns, tuner.start.plain_quotes)
        return tuner.learn(paragraphs, start_constraints(paragraphs.columns["starts"]))

    def _paragraphs(
        self, data: TrainingData, columns: Sequence[str], plain_quotes: bool
    ) -> Sentences:
        """It learns on the tokenizer's words, and also on the gold ones if their stops differ."""
        gold = (eg for eg in data.examples() if eg.reference.has_annotation("SENT_START"))
        examples: Iterable[Example] = (each for eg in gold for each in _either_way(eg))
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
            paragraphs = _read(batch, batch.paragraph_starts, plain_quotes)
            parts.append(paragraphs.with_columns(starts=starts))
        if not parts:
            raise data.lacks("sentence boundaries")
        return concatenate(parts)

    def annotate(self, docs: Sequence[Doc], model: SenterModel) -> None:
        batch = Batch(docs, [*model.columns, *(("HEAD", "DEP") if self.overwrite else ())])
        preset = batch.preset_starts(overwrite=self.overwrite)
        is_open = np.count_nonzero(preset) < len(preset)
        starts = np.where(preset, preset, batch.layout) if is_open else preset
        if np.count_nonzero(starts) == len(starts):
            chosen = starts > 0
        else:
            self.require(batch, model.columns)
            blocks = _read(batch, batch.layout > 0, model.plain_quotes)
            chosen = model.decode(blocks, start_constraints(starts)) == START
        is_start = batch.token_starts(chosen, overwrite=self.overwrite)
        if self.overwrite:
            _drop_stale_arcs(batch, is_start)
        others: np.ndarray | int = -1
        if not (self.final or self.overwrite):  # those on which the rule agrees stay open
            others = batch.of_tokens(np.where(batch.starts | (preset != 0), -1, 0), -1)
        batch.write(SENT_START=np.where(is_start, 1, others))


def _read(batch: Batch, cuts: np.ndarray, plain_quotes: bool) -> Sentences:
    """A guillemet that touches a word is read as a plain quotation mark, which faces either way.

    Treebanks have too few of "?!" and its kin, which are read as a question mark.
    """
    blocks = batch.sentences(cuts)
    if plain_quotes:
        stops = set(blocks.words[batch.kinds == boundaries.STOP].tolist())
        if mixed := [id for id in stops if set(batch.strings[id]) == {"?", "!"}]:
            blocks.words[np.isin(blocks.words, np.array(mixed, np.uint64))] = batch.strings.add("?")
    quotes = blocks.words[batch.kinds == boundaries.QUOTE].tolist() if plain_quotes else ()
    if any(batch.strings[id] in _GUILLEMETS for id in set(quotes)):
        quote, *guillemets = batch.string_ids(['"', *_GUILLEMETS])
        is_apart = batch.column("SPACY") & np.roll(batch.column("SPACY"), 1)
        blocks.words[(blocks.words[:, None] == guillemets).any(axis=1) & (is_apart == 0)] = quote
    return blocks


def _either_way(example: Example) -> list[Example]:
    """The example, and another on the gold words if they keep or lose other full stops."""
    predicted, gold = ([t.text for t in doc if t.text[-1] == "."] for doc in (example.x, example.y))
    if predicted == gold:
        return [example]
    return [example, Example(words_alone(example.reference), example.reference)]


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
    boundaries = np.array(letter_offsets(example.reference))[gold.words[opening]]
    at = np.array(letter_offsets(example.predicted))
    starts = np.where(np.isin(at[:-1], boundaries) & (at[:-1] < at[1:]), 1, -1)
    return set_starts(example.predicted.copy(), starts)
