"""MUC, B³, CEAF-e and LEA, as sums that add up over documents (Pradhan et al. 2014).

Each gives the numerator and the denominator of recall. Precision is recall with the sides swapped.
"""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence

import numpy as np
from scipy import sparse

Clusters = Sequence[Sequence[Hashable]]
METRICS = ("muc", "b3", "ceafe", "lea")


def has_singletons(sizes: Collection[int]) -> bool:
    """Say whether clusters of these sizes follow a scheme with singletons. A few may be slips."""
    return 10 * sum(size == 1 for size in sizes) > len(sizes)


def distinct(clusters: Iterable[Iterable[Hashable]]) -> list[list[Hashable]]:
    """Return the clusters with each mention only in the first that has it."""
    owners: dict[Hashable, int] = {}
    for number, cluster in enumerate(clusters):
        for mention in cluster:
            owners.setdefault(mention, number)
    result: dict[int, list[Hashable]] = {}
    for mention, number in owners.items():
        result.setdefault(number, []).append(mention)
    return list(result.values())


def tallies(key: Clusters, response: Clusters) -> np.ndarray:
    """Return one document's sums as [metric, recall or precision, numerator or denominator]."""
    key, response = distinct(key), distinct(response)
    overlaps, aligned = _overlaps(key, response), _ceaf_e(key, response)
    sides = ((key, overlaps, response), (response, _overlaps(response, key), key))
    return np.array(
        [[_muc(a, o), _b3(a, o), (aligned, len(a)), _lea(a, o, b)] for a, o, b in sides]
    ).swapaxes(0, 1)


def scores(totals: np.ndarray) -> dict[str, float]:
    """Return each metric's precision, recall and F1, and "conll_f": the first three's mean F1."""
    result: dict[str, float] = {}
    for name, (r, p) in zip(
        METRICS, (totals[..., 0] / totals[..., 1].clip(min=1e-9)).tolist(), strict=True
    ):
        result |= {f"{name}_p": p, f"{name}_r": r, f"{name}_f": 2 * p * r / (p + r or 1)}
    return {"conll_f": sum(result[f"{name}_f"] for name in METRICS[:3]) / 3} | result


def _overlaps(key: Clusters, response: Clusters) -> list[Counter[int]]:
    """For each cluster of the key, how many of its mentions each of the response's has."""
    owners = {mention: number for number, cluster in enumerate(response) for mention in cluster}
    return [Counter(owners[m] for m in cluster if m in owners) for cluster in key]


def _muc(key: Clusters, overlaps: list[Counter[int]]) -> tuple[float, float]:
    links = sum(found.total() - len(found) for found in overlaps)
    return links, sum(len(cluster) - 1 for cluster in key)


def _b3(key: Clusters, overlaps: list[Counter[int]]) -> tuple[float, float]:
    pairs = zip(key, overlaps, strict=True)
    total = sum(n * n / len(cluster) for cluster, found in pairs for n in found.values())
    return total, sum(map(len, key))


def _lea(key: Clusters, overlaps: list[Counter[int]], response: Clusters) -> tuple[float, float]:
    """A singleton's one link is to itself (Moosavi and Strube 2016)."""
    total = 0.0
    for cluster, found in zip(key, overlaps, strict=True):
        if len(cluster) == 1:
            total += any(len(response[number]) == 1 for number in found)
        else:
            total += sum(n * (n - 1) for n in found.values()) / (len(cluster) - 1)
    return total, sum(map(len, key))


def _ceaf_e(key: Clusters, response: Clusters) -> float:
    """The greatest total similarity of any one-to-one alignment of the clusters."""
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching  # slow to import

    cells = [
        (2 - 2 * n / (len(key[i]) + len(response[j])), i, j)
        for i, found in enumerate(_overlaps(key, response))
        for j, n in found.items()
    ]
    if not cells:
        return 0.0
    cells += [(2, i, len(response) + i) for i in range(len(key))]  # for one that is left out
    costs, rows, columns = map(np.array, zip(*cells, strict=True))
    table = sparse.csr_array((costs, (rows.astype(np.int32), columns.astype(np.int32))))
    return float((2 - table[min_weight_full_bipartite_matching(table)]).sum())
