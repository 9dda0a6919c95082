"""A parser's arcs between words, from and to the HEAD and DEP of tokens."""

import numpy as np
from numpy import ndarray

from ..core.batch import Batch
from .systems import Arcs

ROOT, WHITESPACE = "ROOT", "dep"
NO_RELATION = "_"  # of a word whose head alone is known


def to_arcs(offsets: ndarray, deps: ndarray, relation_ids: ndarray) -> Arcs:
    """Return the arcs that offsets to heads and DEP ids give. A head is known where DEP is set."""
    order = np.argsort(relation_ids)
    found = order[np.searchsorted(relation_ids, deps, sorter=order) % len(order)]
    relations = np.where((relation_ids[found] == deps) & (offsets != 0), found, -1)
    return Arcs(np.where(deps != 0, np.arange(len(deps)) + offsets, -1), relations)


def preset_arcs(batch: Batch) -> ndarray:
    """Return which tokens have a head. An unset one looks like a root's, so DEP tells."""
    deps = batch.tokens["DEP"]
    heads = np.arange(len(deps)) + batch.tokens["HEAD"].astype(np.int64)
    is_inside = (heads >= 0) & (heads < len(deps))  # a Span's need not be
    is_root = np.isin(deps, batch.string_ids([ROOT, ROOT.lower()]))
    return (deps != 0) & is_inside & ((batch.tokens["HEAD"] != 0) | is_root)


def token_arcs(batch: Batch, heads: ndarray, deps: ndarray) -> tuple[ndarray, ndarray]:
    """Return HEAD and DEP for all tokens, given those of the words.

    Whitespace hangs from the word before it in its sentence, or else the word after it, or else
    the sentence's first token.
    """
    if not batch.has_spaces:
        return heads - batch.words, deps
    n = len(batch.is_space)
    positions = np.arange(n)
    starts = batch.token_starts(batch.starts)
    first = np.maximum.accumulate(positions * starts)
    before = np.maximum.accumulate(np.where(batch.is_space, -1, positions))
    after = np.minimum.accumulate(np.where(batch.is_space, n, positions)[::-1])[::-1]
    has_after = np.append(first, [n])[after] == first
    token_heads = np.where(before >= first, before, np.where(has_after, after, first))
    token_heads[batch.words] = batch.words[heads]
    token_deps = batch.string_ids([WHITESPACE, ROOT]).take(token_heads == positions)
    token_deps[batch.words] = deps
    return token_heads - positions, token_deps
