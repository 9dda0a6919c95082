"""What Lesk learns from examples: counts, the terms near each sense, and literal phrases."""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.texts import Texts
from ..io.storage import State
from .inventory import Inventory
from .lesk import Lesk
from .signatures import learn_signatures
from .targets import TargetFinder, Targets

EXAMPLE_REACH = 4  # words on each side, stop words apart


class Labelled(NamedTuple):
    texts: Texts
    targets: Targets
    senses: ndarray


def untrained_lesk(inventory: State, knowledge: State | str | None) -> State:
    """Without examples, a phrase that is no noun is taken literally unless it has been counted."""
    own = Inventory(inventory)
    is_phrase = np.array(["_" in lemma or "-" in lemma for lemma in own.lemmas])
    unseen = (np.add.reduceat(own.counts, own.offsets[:-1]) == 0) & np.isin(own.parts, (1, 2, 3))
    nothing = np.zeros(0, int)
    return {
        "inventory": inventory,
        "knowledge": knowledge,
        "literal": np.flatnonzero(is_phrase & unseen & own.is_wordnet).astype(np.uint32),
        "counts": np.zeros(len(own.counts), np.uint32),
        "signatures": learn_signatures(nothing, nothing, own.bags.shape, 0),
    }


def fit_lesk(lesk: Lesk, data: Labelled) -> State:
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
        np.bincount(found.entries, own, len(inventory.lemmas)) for own in (is_joined, is_apart)
    )
    is_literal = np.isin(np.arange(len(joined)), lesk.state["literal"]) & (joined == 0)
    literal = np.flatnonzero(is_literal | (apart > joined)).astype(np.uint32)
    return lesk.state | {
        "counts": counts,
        "signatures": _signatures(lesk, data),
        "literal": literal,
    }


def without(lesk: Lesk, data: Labelled, left_out: ndarray) -> Lesk:
    """A Lesk that was fitted to `data`, as if it had not seen the examples of a mask.

    WordNet's own counts come from SemCor too, so those examples are also taken out of them.
    """
    rest = Labelled(data.texts, data.targets.select(~left_out), data.senses[~left_out])
    counts = lesk.counts - np.bincount(data.senses[left_out], minlength=len(lesk.counts))
    counts = counts.astype(np.uint32)
    inventory = lesk.inventory.state | {"counts": counts}
    return Lesk(
        lesk.state
        | {"inventory": inventory, "counts": counts, "signatures": _signatures(lesk, rest)}
    )


def _signatures(lesk: Lesk, data: Labelled) -> State:
    context = lesk.context(data.texts, data.targets)
    start, before, after, end = context.bounds.T[:, :, None]
    steps = np.arange(EXAMPLE_REACH)
    places = np.hstack([before - 1 - steps, after + steps])
    terms = np.append(context.terms, -1)[np.where((places >= start) & (places < end), places, -1)]
    concepts = np.broadcast_to(lesk.inventory.concepts[data.senses, None], terms.shape)
    shape = lesk.inventory.bags.shape
    return learn_signatures(concepts[terms >= 0], terms[terms >= 0], shape, len(data.senses))
