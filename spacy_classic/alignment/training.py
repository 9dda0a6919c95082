"""EM over shards. Each model starts from the translation probabilities of the one before.

With agreement (Liang, Taskar and Klein 2006) a link counts as the product of its posteriors in
the two directions, so each direction learns only what the other believes too.

The first model learns the shortest prefixes alone. The few pairs of them that stay likely say
which pairs of whole words are worth a place in memory.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..core.parallel import Mapper
from ..core.progress import progress
from ..core.storage import State
from ._positions import agree
from .bitext import Bitext, Shard
from .decoding import Decoding
from .lexicon import Lexicon
from .positions import Positions
from .settings import DIRECTIONS, AlignerSettings
from .vocabulary import Encoded, Vocabulary, fit_vocabulary

NEGLIGIBLE = 0.1  # a link is not counted if its posterior is this far below `prune`


class Counts(NamedTuple):
    """What one shard adds to the totals."""

    slots: list[ndarray]  # of some links, in each level's table
    links: ndarray  # their counts in each direction
    positions: list[ndarray]  # for each direction: the sums that its M-step needs
    likelihoods: ndarray  # for each direction


def e_step(
    shard: Shard,
    *,
    encoded: Sequence[Encoded],
    lexicon: Lexicon,
    positions: Sequence[Positions],
    settings: AlignerSettings,
) -> Counts:
    """This only reads its arguments, so it can run on any thread or machine."""
    p, slots = lexicon.probabilities(shard, encoded)
    sums, likelihoods = [], np.zeros(2)
    for own in positions:
        pair_likelihoods, own_sums = own.posteriors(p, shard, encoded)
        likelihoods[own.direction] = pair_likelihoods.sum()
        if own.model == "model2":
            own_sums = np.bincount(
                own.table_cells(shard.starts), p[own.direction], len(own.table) + 1
            )
        sums.append(own_sums)
    if len(positions) == 1:
        p[1 - positions[0].direction] = 0
    elif settings.agreement:
        agree(p, shard.starts)
    cells = np.flatnonzero(p[0] + p[1] > NEGLIGIBLE * settings.prune)
    return Counts([own.take(cells) for own in slots], p.take(cells, axis=1), sums, likelihoods)


def fit_aligner(
    text: Bitext, settings: AlignerSettings, *, mapper: Mapper = map, title: str = "EM"
) -> State:
    """The state's "likelihoods" has each iteration's log likelihood in each direction."""
    words = [
        fit_vocabulary(own, np.bincount(side, minlength=len(own)), settings)
        for own, side in zip(text.words, text.whole.sides, strict=True)
    ]
    vocabularies = [Vocabulary(state, settings) for state in words]
    encoded = [own.encode(side) for own, side in zip(vocabularies, text.words, strict=True)]
    lexicon, shards = Lexicon(vocabularies, settings), list(text.shards())
    schedule = [model for model in settings.models for _ in range(settings.iterations)]
    all_levels_from = settings.iterations if len(settings.models) > 1 else settings.iterations // 2
    positions: list[Positions] = []
    levels: list[State] = []
    likelihoods = []
    for step, model in enumerate(progress(schedule, desc=title)):
        while levels:
            lexicon.append(levels.pop(0))
        n_levels = 1 if step < all_levels_from else len(settings.prefixes) + 1
        while len(lexicon.levels) < n_levels:
            lexicon.append(lexicon.candidates(text.whole, encoded))
        if not positions or positions[0].model != model:
            directions = DIRECTIONS[settings.direction]
            positions = [Positions.initial(model, d, settings, text.whole) for d in directions]
        work = partial(
            e_step, encoded=encoded, lexicon=lexicon, positions=positions, settings=settings
        )
        sums, likelihood = _add_up(mapper(work, shards), lexicon)
        positions = [
            own.improved(total, settings) for own, total in zip(positions, sums, strict=True)
        ]
        levels = lexicon.take_counts()
        likelihoods.append(likelihood)
    return {
        "settings": settings.to_state(),
        "decoding": Decoding.default(settings.direction)._asdict(),
        "vocabularies": dict(zip(("source", "target"), words, strict=True)),
        "levels": {str(i): level for i, level in enumerate(levels)},
        "positions": {str(own.direction): own._asdict() for own in positions},
        "likelihoods": np.array(likelihoods),
    }


def _add_up(shards: Iterable[Counts], lexicon: Lexicon) -> tuple[list[ndarray], ndarray]:
    """Links are counted in the lexicon. The order is fixed, and so is the rounding."""
    totals: list[ndarray] = []
    for counts in shards:
        for level, slots in zip(lexicon.levels, counts.slots, strict=True):
            level.table.add(slots, counts.links)
        own = [*counts.positions, counts.likelihoods]
        totals = list(map(np.add, totals, own)) if totals else own
    return totals[:-1], totals[-1]
