"""What BERT is pretrained on (Devlin et al. 2019): runs of sentences, with some pieces hidden.

A run is cut in two between sentences, and half of the runs get another run's second part. A run of
one sentence is read alone. Of the 15% of pieces that are to be guessed, 80% become the mask, 10% a
random piece, and the rest stay. Each epoch draws all of this again.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .bert import Inputs
from .pieces import PieceTokenizer

GUESSED, MASKED, CHANGED = 0.15, 0.8, 0.1
STOPS = np.array(list(".!?。！？؟।"))
FOLLOWS, FOREIGN, ALONE = 0, 1, -1


class Runs(NamedTuple):
    """Run r has the sentences firsts[r]:lasts[r], and sentence s ids[offsets[s]:offsets[s + 1]]."""

    ids: ndarray
    offsets: ndarray
    firsts: ndarray
    lasts: ndarray

    def select(self, chosen: ndarray) -> "Runs":
        """Return some of the runs."""
        return self._replace(firsts=self.firsts[chosen], lasts=self.lasts[chosen])

    @property
    def n_pieces(self) -> int:
        """How many pieces the runs have."""
        return int((self.offsets[self.lasts] - self.offsets[self.firsts]).sum())


class MaskedBatch(NamedTuple):
    """Windows, the places to guess with their true pieces, and how each window's parts relate."""

    inputs: Inputs
    places: ndarray
    answers: ndarray
    relations: ndarray


def read_runs(lines: Iterable[str], tokenizer: PieceTokenizer, length: int) -> Runs:
    """Cut text into runs that fit a window of `length`. None crosses an empty line.

    A sentence ends at a full stop, at the end of a line, or when it fills a window.
    """
    room, ids = length - tokenizer.pair_room, [np.zeros(0, np.int32)]
    offsets, firsts, is_new = [0], list[int](), True
    for line in lines:
        pieces = tokenizer.cut(text := f" {line.strip()}") if line.strip() else None
        if not (pieces and len(pieces.ids)):
            is_new = True
            continue
        ids.append(pieces.ids.astype(np.int32))
        last_letters = np.frombuffer(text.encode("utf-32-le"), "<U1")[pieces.ends - 1]
        stops = np.flatnonzero(np.isin(last_letters[:-1], STOPS)) + 1
        for start, end in pairwise([0, *stops.tolist(), len(pieces.ids)]):
            for at in range(start, end, room):
                offsets.append(offsets[-1] + min(room, end - at))
                if is_new or offsets[-1] - offsets[firsts[-1]] > room:
                    firsts.append(len(offsets) - 2)
                is_new = False
    bounds = np.array([*firsts, len(offsets) - 1])
    return Runs(np.concatenate(ids), np.array(offsets), bounds[:-1], bounds[1:])


def masked_batches(
    runs: Runs,
    tokenizer: PieceTokenizer,
    random: np.random.Generator,
    *,
    length: int,
    size: int,
    pairs: bool,
) -> Iterator[MaskedBatch]:
    """Yield one epoch in batches of about `size` pieces. Without `pairs`, every run is alone."""
    runs = runs.select(random.permutation(len(runs.firsts)))
    is_pair = (runs.lasts - runs.firsts > 1) & pairs
    cuts = random.integers(np.where(is_pair, runs.firsts + 1, runs.lasts), runs.lasts + ~is_pair)
    starts, middles, ends = (runs.offsets[at] for at in (runs.firsts, cuts, runs.lasts))
    seconds = np.arange(len(starts))
    swapped = random.permutation(np.flatnonzero(is_pair))[: is_pair.sum() // 2]
    seconds[swapped] = np.roll(swapped, 1)
    relations = np.where(
        is_pair, np.where(seconds == np.arange(len(starts)), FOLLOWS, FOREIGN), ALONE
    )
    windows, first, n_pieces = [], 0, 0
    for r, s in enumerate(seconds.tolist()):
        a, b = runs.ids[starts[r] : middles[r]], runs.ids[middles[s] : ends[s]]
        if is_pair[r]:
            windows.append(tokenizer.frame_pair(a, b, length))
        else:
            windows.append((ids := tokenizer.frame(a), np.zeros_like(ids)))
        n_pieces += len(windows[-1][0])
        if n_pieces >= size or r + 1 == len(seconds):
            yield _masked(windows, relations[first : r + 1], runs.ids, tokenizer, random)
            windows, first, n_pieces = [], r + 1, 0


def _masked(
    windows: list[tuple[ndarray, ndarray]],
    relations: ndarray,
    corpus: ndarray,
    tokenizer: PieceTokenizer,
    random: np.random.Generator,
) -> MaskedBatch:
    ids, segments = map(np.concatenate, zip(*windows, strict=True))
    offsets = np.cumsum([0, *(len(window) for window, _ in windows)])
    ordinary = np.flatnonzero(
        ~np.isin(ids, [*tokenizer.specials, *tokenizer.before, *tokenizer.after])
    )
    places = random.permutation(ordinary)[: int(np.ceil(GUESSED * len(ordinary)))]
    answers, fates = ids[places], random.random(len(places))
    others = np.where(fates < MASKED + CHANGED, random.choice(corpus, len(places)), answers)
    ids[places] = np.where(fates < MASKED, tokenizer.mask or 0, others)
    return MaskedBatch(Inputs(ids, offsets, segments), places, answers, relations)
