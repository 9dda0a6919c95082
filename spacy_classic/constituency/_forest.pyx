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
    node_scores = np.empty(leaves.shape[0] + 1)
    edge_scores = np.empty(edges.shape[0])
    cdef double[::1] nodes = node_scores, scores = edge_scores
    cdef int64_t e, absent = leaves.shape[0]
    cdef double old, new
    with nogil:
        for e in range(absent + 1):
            nodes[e] = 0 if e == absent or leaves[e] else -INFINITY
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


def best(
    const int32_t[:, ::1] edges, const double[::1] nodes, const double[::1] scores, int n_roots
):
    """Return bool[E], the edges of the best derivations, given the best scores from `inside`."""
    result = np.zeros(edges.shape[0], bool)
    cdef uint8_t[::1] chosen = result, wanted = np.zeros(nodes.shape[0], bool)
    cdef int64_t e, side
    with nogil:
        for e in range(n_roots):
            wanted[e] = nodes[e] > -INFINITY
        for e in range(edges.shape[0]):
            if wanted[edges[e, 0]] and scores[e] == nodes[edges[e, 0]]:
                chosen[e], wanted[edges[e, 0]] = True, False
                for side in range(2, 4):
                    if edges[e, side] >= 0:
                        wanted[edges[e, side]] = True
    return result


def kept(
    const int32_t[:, ::1] edges, const uint8_t[::1] chosen, const uint8_t[::1] leaves, int n_roots
):
    """Return the chosen edges that are in a derivation, renumbered, and the nodes' old numbers."""
    cdef uint8_t[::1] alive = np.array(leaves)
    cdef int32_t[::1] numbers = np.full(leaves.shape[0], -1, np.int32)
    new_edges, old_nodes = np.empty_like(edges), np.empty(leaves.shape[0], np.int32)
    cdef int32_t[:, ::1] out = new_edges
    cdef int32_t[::1] used = old_nodes
    cdef int64_t e, side, node, n_edges = 0, n_nodes = n_roots
    with nogil:
        for e in reversed(range(edges.shape[0])):
            if chosen[e] and alive[edges[e, 3]] and (edges[e, 2] < 0 or alive[edges[e, 2]]):
                alive[edges[e, 0]] = True
        for node in range(n_roots):
            numbers[node] = used[node] = node
        for e in range(edges.shape[0]):
            if not (chosen[e] and numbers[edges[e, 0]] >= 0 and alive[edges[e, 3]]):
                continue
            if edges[e, 2] >= 0 and not alive[edges[e, 2]]:
                continue
            out[n_edges, 0], out[n_edges, 1] = numbers[edges[e, 0]], edges[e, 1]
            for side in range(2, 4):
                node = edges[e, side]
                if node >= 0 and numbers[node] < 0:
                    numbers[node], used[n_nodes] = n_nodes, node
                    n_nodes += 1
                out[n_edges, side] = numbers[node] if node >= 0 else -1
            n_edges += 1
    return new_edges[:n_edges], old_nodes[:n_nodes]
