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
from ..io.storage import State
from ._positions import agree
from .bitext import Bitext, Shard
from .decoding import Decoding
from .lexicon import Lexicon
from .positions import Positions
from .settings import DIRECTIONS, AlignerSettings
from .vocabulary import Encoded, Vocabulary, fit_vocabulary

NEGLIGIBLE = 0.1  # a link is not counted if its posterior is this far below `prune`


class Counts(NamedTuple):
    """What some shards add to the totals."""

    links: list[tuple[ndarray, ndarray]]  # for each level: slots, and counts in each direction
    sums: list[list[ndarray]]  # for each shard: what each direction's M-step needs, and likelihoods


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
    links = p.take(cells, axis=1)
    return Counts([(own.take(cells), links) for own in slots], [[*sums, likelihoods]])


def e_steps(shards: Sequence[Shard], *, lexicon: Lexicon, **model: Any) -> Counts:
    """Several shards' links are summed for each pair of words, which leaves far less to send."""
    parts = [e_step(shard, lexicon=lexicon, **model) for shard in shards]
    if len(parts) == 1:
        return parts[0]
    by_level = zip(lexicon.levels, zip(*(part.links for part in parts), strict=True), strict=True)
    links = [level.table.sums(own) for level, own in by_level]
    return Counts(links, [own for part in parts for own in part.sums])


def fit_aligner(
    text: Bitext,
    settings: AlignerSettings,
    *,
    mapper: Mapper = map,
    per_task: int = 1,
    title: str = "EM",
) -> State:
    """The state's "likelihoods" has each iteration's log likelihood in each direction.

    The mapper is given `per_task` shards at a time. Neither changes the result.
    """
    words = [
        fit_vocabulary(own, np.bincount(side, minlength=len(own)), settings)
        for own, side in zip(text.words, text.whole.sides, strict=True)
    ]
    vocabularies = [Vocabulary(state, settings) for state in words]
    encoded = [own.encode(side) for own, side in zip(vocabularies, text.words, strict=True)]
    lexicon, shards = Lexicon(vocabularies, settings), list(text.shards())
    tasks = [shards[i : i + per_task] for i in range(0, len(shards), per_task)]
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
            e_steps, encoded=encoded, lexicon=lexicon, positions=positions, settings=settings
        )
        sums, likelihood = _add_up(mapper(work, tasks), lexicon)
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
    """Links are counted in the lexicon. The order of the rest is fixed, and so is its rounding."""
    totals: list[ndarray] = []
    for counts in shards:
        for level, links in zip(lexicon.levels, counts.links, strict=True):
            level.table.add(*links)
        for own in counts.sums:
            totals = list(map(np.add, totals, own)) if totals else own
    return totals[:-1], totals[-1]
