"""Viterbi, inside and outside on a forest without cycles, in log space and in O(E).

    edges     int32[E, 4]   head, rule, left, right: as forest.py orders them
    weights   float64[E]

A node without edges has the value 0 if `leaves` says so, and is otherwise a dead end.
"""

from libc.math cimport INFINITY, exp, log1p
from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


def inside(
    const int32_t[:, ::1] edges, const double[::1] weights, const uint8_t[::1] leaves, bint total
):
    """Return each node's and each edge's best score or, with `total`, the log of their sum."""
    node_scores = np.append(np.where(leaves, 0.0, -np.inf), 0.0)
    edge_scores = np.empty(edges.shape[0])
    cdef double[::1] nodes = node_scores, scores = edge_scores
    cdef int64_t e, absent = leaves.shape[0]
    cdef double old, new
    with nogil:
        for e in reversed(range(edges.shape[0])):
            new = weights[e] + nodes[edges[e, 2] if edges[e, 2] >= 0 else absent]
            new = scores[e] = new + nodes[edges[e, 3] if edges[e, 3] >= 0 else absent]
            old = nodes[edges[e, 0]]
            nodes[edges[e, 0]] = max(old, new)
            if total and min(old, new) > -INFINITY:
                nodes[edges[e, 0]] += log1p(exp(-abs(old - new)))
    return node_scores[:absent], edge_scores


def posteriors(const int32_t[:, ::1] edges, const double[::1] nodes, const double[::1] scores):
    """Return the probability of each edge, given the totals from `inside`."""
    result = np.zeros(edges.shape[0])
    cdef double[::1] out = result, mass = np.zeros(nodes.shape[0])
    cdef int64_t e, side
    mass[0] = 1
    with nogil:
        for e in range(edges.shape[0]):
            if scores[e] > -INFINITY:
                out[e] = mass[edges[e, 0]] * exp(scores[e] - nodes[edges[e, 0]])
                for side in range(2, 4):
                    if edges[e, side] >= 0:
                        mass[edges[e, side]] += out[e]
    return result


def best(const int32_t[:, ::1] edges, const double[::1] nodes, const double[::1] scores):
    """Return bool[E], the edges of the best derivation, given the best scores from `inside`."""
    result = np.zeros(edges.shape[0], bool)
    cdef uint8_t[::1] chosen = result, wanted = np.zeros(nodes.shape[0], bool)
    cdef int64_t e, side
    wanted[0] = True
    with nogil:
        for e in range(edges.shape[0]):
            if wanted[edges[e, 0]] and scores[e] == nodes[edges[e, 0]]:
                chosen[e], wanted[edges[e, 0]] = True, False
                for side in range(2, 4):
                    if edges[e, side] >= 0:
                        wanted[edges[e, side]] = True
    return result
