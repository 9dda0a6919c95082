"""What Lesk learns from examples: counts, the terms near each sense, and literal phrases."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.texts import Texts
from ..io.storage import State
from .inventory import ADJ, ADV, VERB, Inventory, InventoryState
from .lesk import COSINES, Lesk, LeskState
from .signatures import SignaturesState, learn_signatures
from .targets import TargetFinder, Targets

EXAMPLE_WINDOW = 4  # words on each side, stop words apart


class SenseExamples(NamedTuple):
    """Texts, the targets in them that are labelled, and the sense of each."""

    texts: Texts
    targets: Targets
    senses: ndarray


def untrained_lesk(inventory_state: InventoryState, knowledge: State | str | None) -> LeskState:
    """Return the state of a Lesk that has seen no examples.

    A phrase that is no noun is then taken literally, unless the inventory has counted it.
    """
    inventory = Inventory(inventory_state)
    is_phrase = np.array(["_" in lemma or "-" in lemma for lemma in inventory.lemmas])
    is_unseen = np.add.reduceat(inventory.counts, inventory.offsets[:-1]) == 0
    is_literal = is_phrase & is_unseen & np.isin(inventory.parts, (VERB, ADJ, ADV))
    nothing = np.zeros(0, int)
    return {
        "inventory": inventory_state,
        "knowledge": knowledge,
        "literal": np.flatnonzero(is_literal & inventory.is_wordnet).astype(np.uint32),
        "counts": np.zeros(len(inventory.counts), np.uint32),
        "signatures": learn_signatures(nothing, nothing, inventory.bags.shape, 0),
        "cosines": COSINES,
    }


def fit_lesk(lesk: Lesk, data: SenseExamples) -> LeskState:
    """Count the senses and the terms near them, and find the phrases that are mostly literal."""
    inventory, (texts, targets, senses) = lesk.inventory, data
    counts = np.bincount(senses, minlength=len(inventory.counts)).astype(np.uint32)
    found = TargetFinder(inventory, ()).find(texts, phrases=True)
    found = found.select(found.lasts > found.firsts)
    ends = np.full(len(texts.sentences.words), -1)
    ends[targets.firsts] = targets.lasts
    is_labelled = np.isin(np.arange(len(ends)), targets.firsts)
    is_joined = ends[found.firsts] == found.lasts
    is_apart = ~is_joined & (is_labelled[found.firsts] | is_labelled[found.lasts])
    joined, apart = (
        np.bincount(found.entries, mask, len(inventory.lemmas)) for mask in (is_joined, is_apart)
    )
    is_literal = np.isin(np.arange(len(joined)), lesk.state["literal"]) & (joined == 0)
    literal = np.flatnonzero(is_literal | (apart > joined)).astype(np.uint32)
    return lesk.state | {
        "counts": counts,
        "signatures": _signatures(lesk, data),
        "literal": literal,
    }


def held_out_lesk(lesk: Lesk, data: SenseExamples, left_out: ndarray) -> Lesk:
    """Return a Lesk that was fitted to `data`, as if it had not seen the examples of a mask.

    WordNet's own counts come from SemCor too, so those examples are also taken out of them.
    """
    rest = SenseExamples(data.texts, data.targets.select(~left_out), data.senses[~left_out])
    counts = lesk.counts - np.bincount(data.senses[left_out], minlength=len(lesk.counts))
    counts = counts.astype(np.uint32)
    inventory = lesk.inventory.state | {"counts": counts}
    signatures = _signatures(lesk, rest)
    return Lesk(lesk.state | {"inventory": inventory, "counts": counts, "signatures": signatures})


def _signatures(lesk: Lesk, data: SenseExamples) -> SignaturesState:
    context = lesk.context(data.texts, data.targets)
    start, before, after, end = context.bounds.T[:, :, None]
    steps = np.arange(EXAMPLE_WINDOW)
    places = np.hstack([before - 1 - steps, after + steps])
    terms = np.append(context.terms, [-1])[np.where((places >= start) & (places < end), places, -1)]
    concepts = np.broadcast_to(lesk.inventory.concepts[data.senses, None], terms.shape)
    shape = lesk.inventory.bags.shape
    return learn_signatures(concepts[terms >= 0], terms[terms >= 0], shape, len(data.senses))
