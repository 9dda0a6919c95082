"""From what the resolver found to the Docs' span groups."""

from itertools import count, pairwise

import numpy as np
from numpy import ndarray

from ..core.batch import Batch
from .resolver import Found
from .store import Mention, get_mentions, set_mentions

RANKED = 5  # antecedents that are kept on the Doc


def write(batch: Batch, found: Found, is_fixed: ndarray, singletons: bool) -> None:
    mentions, clusters = found.linkable.mentions, found.clusters
    owners = batch.doc_of_word[mentions.firsts]
    is_kept = (
        (np.bincount(clusters)[clusters] > 1) | is_fixed[owners] | (found.is_sure & singletons)
    )
    firsts, lasts, at = (
        batch.words[mentions.firsts],
        batch.words[mentions.lasts],
        batch.tokens["IDX"].astype(np.int64),
    )
    edges = np.column_stack(
        [at[firsts], at[lasts] + batch.tokens["LENGTH"][lasts].astype(np.int64)]
    )
    kept = np.flatnonzero(is_kept)
    order = np.argsort(-found.p[kept], axis=1, kind="stable")[:, :RANKED]
    options = np.take_along_axis(
        np.column_stack([np.full(len(kept), -1), found.linkable.antecedents[kept]]),
        order,
        axis=1,
    )
    places, shares = (
        np.vstack([edges, [-1, -1]])[options].tolist(),
        np.take_along_axis(found.p[kept], order, axis=1).round(3).tolist(),
    )
    rows = [
        [*own, *([*place, p] for place, p in zip(*ranked, strict=True) if p)]
        for own, *ranked in zip(edges[kept].tolist(), places, shares, strict=True)
    ]
    spans = np.column_stack([firsts, lasts + 1, clusters])[kept].tolist()
    cuts = owners[kept].searchsorted(np.arange(len(batch.docs) + 1)).tolist()
    for doc, shift, fixed, (i, j) in zip(
        batch.docs, batch.doc_offsets, is_fixed, pairwise(cuts), strict=False
    ):
        own = [(start - shift, end - shift, cluster) for start, end, cluster in spans[i:j]]
        set_mentions(doc, _labelled(own, get_mentions(doc) if fixed else []), antecedents=rows[i:j])


def _labelled(found: list[tuple[int, int, int]], preset: list[Mention]) -> list[Mention]:
    """Number the clusters from 0. A preset label stays, and is taken by what is linked to it."""
    given = {(start, end): label for start, end, label in preset if label}
    taken, result = set(given.values()), []
    unused = (name for name in map(str, count()) if name not in taken)
    names = {cluster: given[i, j] for i, j, cluster in reversed(found) if (i, j) in given}
    for start, end, cluster in found:
        names[cluster] = given.get((start, end)) or names.get(cluster) or next(unused)
        result.append((start, end, names[cluster]))
    return result
