"""The trees that a parser learns from."""

import numpy as np
from numpy import ndarray

from ..core.batch import Batch
from ..core.training import TrainingData
from ..features.sentences import Sentences
from .arcs import NO_RELATION, to_arcs
from .constraints import check_acyclic
from .systems import Arcs

ATTRIBUTES = ["HEAD", "DEP"]


def training_trees(data: TrainingData) -> tuple[Sentences, Arcs, list[str]]:
    """Return the gold sentences, their arcs, and the relations, commonest first."""
    gold = data.gold(ATTRIBUTES)
    offsets, deps = gold.columns["HEAD"], gold.columns["DEP"]
    is_arc = (deps != 0) & (offsets != 0)
    if not is_arc.any():
        raise data.lacks("dependency arcs")
    strings = data.sample[0].reference.vocab.strings
    ids, counts = np.unique(deps[is_arc & (deps != strings.add(NO_RELATION))], return_counts=True)
    ids = ids[np.argsort(-counts, kind="stable")]
    if not len(ids):
        ids = np.array([strings.add("dep")], np.uint64)
    return gold, _arcs(gold, ids), gold.spell(ids)


def further_trees(data: TrainingData, known: list[str]) -> tuple[Sentences, Arcs, list[str]]:
    """Return the gold sentences, their arcs, and the known relations followed by any new."""
    gold = data.gold(ATTRIBUTES)
    strings = data.sample[0].reference.vocab.strings
    deps, has_head = gold.columns["DEP"], gold.columns["HEAD"] != 0
    deps = np.where(has_head & (deps == 0), np.uint64(strings.add(NO_RELATION)), deps)
    gold = gold.with_columns(DEP=deps)
    relations = [
        *known,
        *sorted(set(gold.spell(np.unique(deps[has_head]))) - {NO_RELATION, *known}),
    ]
    return gold, _arcs(gold, np.array(list(map(strings.add, relations)), np.uint64)), relations


def batch_trees(batch: Batch, relations: list[str]) -> tuple[Sentences, Arcs]:
    """Return the sentences of some gold Docs, and their arcs with these relations."""
    gold = batch.sentences()
    return gold, _arcs(gold, batch.string_ids(relations))


def _arcs(gold: Sentences, relation_ids: ndarray) -> Arcs:
    arcs = to_arcs(gold.columns["HEAD"], gold.columns["DEP"], relation_ids)
    check_acyclic(arcs.heads, gold)
    return arcs
