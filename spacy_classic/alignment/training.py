"""EM over shards. Each model starts from the translation probabilities of the one before.

With agreement (Liang, Taskar and Klein 2006) a link counts as the product of its posteriors in
the two directions, so each direction learns only what the other believes too.

The first model learns the shortest prefixes alone. The few pairs of them that stay likely say
which pairs of whole words are worth a place in memory.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from ..io.parallel import Mapper
from ..io.progress import progress
from ._positions import agree
from .bitext import Bitext, Shard
from .decoding import Decoding
from .model import AlignerState
from .positions import PositionModel, untrained_model
from .prefixes import EncodedWords, PrefixClasses, count_words
from .settings import DIRECTIONS, AlignerSettings
from .translation_table import PairCounts, TranslationTable

NEGLIGIBLE = 0.1  # a link is not counted if its posterior is this far below `prune`


class ExpectedCounts(NamedTuple):
    """What the E-step on some shards adds to the totals."""

    links: list[tuple[ndarray, ndarray]]  # for each level: slots, and counts in each direction
    sums: list[list[ndarray]]  # for each shard: what each direction's M-step needs, and likelihoods


def e_step(
    shard: Shard,
    *,
    encoded: Sequence[EncodedWords],
    table: TranslationTable,
    models: Sequence[PositionModel],
    settings: AlignerSettings,
) -> ExpectedCounts:
    """Return a shard's expected counts. The E-step changes nothing, so it can run anywhere."""
    p, slots = table.probabilities(shard, encoded)
    sums, likelihoods = [], np.zeros(2)
    for model in models:
        piece_likelihoods, statistics = model.e_step(p[model.direction], shard, encoded)
        likelihoods[model.direction] = piece_likelihoods.sum()
        sums.append(statistics)
    if len(models) == 1:
        p[1 - models[0].direction] = 0
    elif settings.agreement:
        agree(p, shard.starts)
    cells = np.flatnonzero(p[0] + p[1] > NEGLIGIBLE * settings.prune)
    links = p.take(cells, axis=1)
    return ExpectedCounts([(level.take(cells), links) for level in slots], [[*sums, likelihoods]])


def e_steps(shards: Sequence[Shard], *, table: TranslationTable, **rest: Any) -> ExpectedCounts:
    """Return several shards' counts, summed for each word pair, which leaves far less to send."""
    parts = [e_step(shard, table=table, **rest) for shard in shards]
    if len(parts) == 1:
        return parts[0]
    by_level = zip(table.levels, zip(*(part.links for part in parts), strict=True), strict=True)
    links = [level.pairs.sums(counts) for level, counts in by_level]
    return ExpectedCounts(links, [sums for part in parts for sums in part.sums])


def fit_aligner(
    text: Bitext,
    settings: AlignerSettings,
    *,
    mapper: Mapper = map,
    per_task: int = 1,
    title: str = "EM",
) -> AlignerState:
    """Train each of the settings' models in turn by EM, and return the state of the last.

    The mapper is given `per_task` shards at a time. Neither changes the result.
    """
    training = AlignerTraining(text, settings, mapper, per_task)
    schedule = [name for name in settings.models for _ in range(settings.iterations)]
    all_levels_from = settings.iterations if len(settings.models) > 1 else settings.iterations // 2
    for step, name in enumerate(progress(schedule, desc=title)):
        training.step(name, all_levels=step >= all_levels_from)
    return training.state()


class AlignerTraining:
    """EM on a text, one round at a time. `likelihoods` has what each round's E-step found."""

    def __init__(
        self, text: Bitext, settings: AlignerSettings, mapper: Mapper = map, per_task: int = 1
    ) -> None:
        self._text, self._settings, self._mapper = text, settings, mapper
        sides = zip(text.words, text.whole.sides, strict=True)
        self._words = [count_words(words, ids, settings) for words, ids in sides]
        languages = [PrefixClasses(words, settings) for words in self._words]
        self._encoded = text.encode(languages)
        self._table, self._tasks = TranslationTable(languages, settings), text.tasks(per_task)
        self._models: list[PositionModel] = []
        self._levels: list[PairCounts] = []
        self.likelihoods: list[ndarray] = []

    def step(self, name: str, *, all_levels: bool = True) -> None:
        """Take a round of the model with this name, on all the prefixes or only the shortest."""
        table, settings, whole = self._table, self._settings, self._text.whole
        table.m_step(self._levels)  # the state keeps counts, so the loaded model takes t's last
        while len(table.levels) < (len(settings.prefixes) + 1 if all_levels else 1):
            table.add_level(whole, self._encoded)
        if not self._models or name != self._models[0].state["model"]:
            directions = DIRECTIONS[settings.direction]
            self._models = [untrained_model(name, d, settings, whole) for d in directions]
        work = partial(
            e_steps, encoded=self._encoded, table=table, models=self._models, settings=settings
        )
        sums, likelihood = _add_up(self._mapper(work, self._tasks), table)
        for model, statistics in zip(self._models, sums, strict=True):
            model.m_step(statistics, settings)
        self._levels = table.take_counts()
        self.likelihoods.append(likelihood)

    def state(self) -> AlignerState:
        """Return the state of the model as it is now. Later rounds do not change that."""
        return {
            "settings": self._settings.to_state(),
            "decoding": Decoding.default(self._settings.direction).to_state(),
            "vocabularies": dict(zip(("source", "target"), self._words, strict=True)),
            "levels": {str(i): level for i, level in enumerate(self._levels)},
            "positions": {str(model.direction): model.state.copy() for model in self._models},
            "likelihoods": np.array(self.likelihoods),
        }


def _add_up(
    parts: Iterable[ExpectedCounts], table: TranslationTable
) -> tuple[list[ndarray], ndarray]:
    """Links are counted in the table. The order of the rest is fixed, and so is its rounding."""
    totals: list[ndarray] = []
    for counts in parts:
        for level, links in zip(table.levels, counts.links, strict=True):
            level.pairs.add(*links)
        for sums in counts.sums:
            totals = list(map(np.add, totals, sums)) if totals else sums
    return totals[:-1], totals[-1]
