"""From what the resolver found to what each Doc's span group holds."""

from itertools import count, pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..core.batch import Batch
from .resolver import LinkedMentions
from .store import Mention, get_mentions

RANKED = 5  # antecedents that are kept on the Doc


class Resolution(NamedTuple):
    """One Doc's mentions and the rows of their likeliest antecedents, as `store` describes them."""

    mentions: list[Mention]
    antecedents: list[list]


def resolutions(
    batch: Batch, found: LinkedMentions, is_fixed: ndarray, singletons: bool
) -> list[Resolution]:
    """Return that of each Doc. `is_fixed` says which Docs came with their mentions."""
    mentions, clusters = found.linkable.mentions, found.clusters
    owners = batch.doc_of_word[mentions.firsts]
    is_kept = (
        (np.bincount(clusters)[clusters] > 1) | is_fixed[owners] | (found.is_sure & singletons)
    )
    firsts, lasts = batch.words[mentions.firsts], batch.words[mentions.lasts]
    at = batch.tokens["IDX"].astype(np.int64)
    edges = np.column_stack(
        [at[firsts], at[lasts] + batch.tokens["LENGTH"][lasts].astype(np.int64)]
    )
    kept = np.flatnonzero(is_kept)
    order = np.argsort(-found.p[kept], axis=1, kind="stable")[:, :RANKED]
    options = np.column_stack([np.full(len(kept), -1), found.linkable.antecedents[kept]])
    places = np.vstack([edges, [-1, -1]])[np.take_along_axis(options, order, axis=1)].tolist()
    shares = np.take_along_axis(found.p[kept], order, axis=1).round(3).tolist()
    rows = [
        [*extent, *([*place, p] for place, p in zip(*ranked, strict=True) if p)]
        for extent, *ranked in zip(edges[kept].tolist(), places, shares, strict=True)
    ]
    spans = np.column_stack([firsts, lasts + 1, clusters])[kept].tolist()
    cuts = owners[kept].searchsorted(np.arange(len(batch.docs) + 1)).tolist()
    result = []
    for doc, shift, fixed, (i, j) in zip(
        batch.docs, batch.doc_offsets, is_fixed, pairwise(cuts), strict=False
    ):
        in_doc = [(start - shift, end - shift, cluster) for start, end, cluster in spans[i:j]]
        result.append(Resolution(_labelled(in_doc, get_mentions(doc) if fixed else []), rows[i:j]))
    return result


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
