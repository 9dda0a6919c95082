"""Viterbi and forward-backward on a chain. lattice.py explains states and groups.

N words, L labels, S states. Sentence s is offsets[s]:offsets[s + 1].

    emissions   float32[N, L]      log space; a label at -inf is not a candidate
    group       int32[S]
    successor   int32[groups, L]   label y leads from state q to successor[group[q], y]
    factors     float64[S, L + 1]  the transitions in probability space
    local       float64[N, L]      or None. With it, a step from q at word t is divided by the
                                   sum over y of factors[q, y] local[t, y]

Transitions have a column L for the end, and state L is the start. A node is a state that some
path reaches at a word, so the work at a word is its candidates times the nodes before it.
"""

cimport cython
from libc.math cimport INFINITY, exp, log
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from ..native._memory cimport resized
from ..native._vector cimport (
    vector_add_scaled, vector_argmax, vector_dot, vector_max_plus, vector_select
)

import numpy as np


cdef struct Node:
    double value
    int64_t back
    int32_t state
    int32_t label


@cython.final
cdef class Trellis:
    """The nodes of one sentence, word after word."""

    cdef Node* nodes
    cdef int64_t size, capacity
    cdef int64_t[::1] latest  # the last node that was made for each state

    def __init__(self, int n_states):
        self.latest = np.zeros(n_states, np.int64)

    def __dealloc__(self):
        free(self.nodes)

    cdef inline int reserve(self) except -1 nogil:
        """Make room for the nodes of one more word."""
        if self.size + self.latest.shape[0] > self.capacity:
            self.capacity = 2 * (self.size + self.latest.shape[0])
            self.nodes = <Node*>resized(self.nodes, self.capacity * sizeof(Node))
        return 0

    cdef inline int restart(self, int state, double value) except -1 nogil:
        self.size = 0
        self.reserve()
        self.enter(0, state, -1, value)
        return 0

    cdef inline Node* enter(
        self, int64_t first, int state, int label, double initial
    ) noexcept nogil:
        """The state's node among those from `first` on, made with `initial` if it is new."""
        cdef int64_t i = self.latest[state]
        if not (first <= i < self.size and self.nodes[i].state == state):
            i = self.latest[state] = self.size
            self.nodes[i] = Node(initial, 0, state, label)
            self.size += 1
        return &self.nodes[i]


def constrained(const float[:, :] emissions, const uint8_t[:, :] allowed):
    """Return -inf for the labels that are not allowed. If that leaves none, the others tie."""
    if (emissions.shape[0], emissions.shape[1]) != (allowed.shape[0], allowed.shape[1]):
        raise ValueError("the constraints do not match the emissions")
    result = np.empty((emissions.shape[0], emissions.shape[1]), np.float32)
    cdef float[:, ::1] kept = result
    cdef int64_t t, y
    cdef bint is_stuck
    with nogil:
        for t in range(kept.shape[0]):
            is_stuck = True
            for y in range(kept.shape[1]):
                kept[t, y] = emissions[t, y] if allowed[t, y] else -INFINITY
                is_stuck &= kept[t, y] == -INFINITY
            for y in range(kept.shape[1] if is_stuck else 0):
                kept[t, y] = 0 if allowed[t, y] else -INFINITY
    return result


def viterbi(
    const float[:, ::1] emissions,
    const int64_t[::1] offsets,
    const float[:, ::1] transitions,
    const int32_t[::1] group,
    const int32_t[:, ::1] successor,
    const float[:, ::1] margins,
    double beam,
    const double[:, ::1] factors,
    const double[:, ::1] local,
    list kept=None,
):
    """Return the best labels as int32[N], with -1 throughout a sentence that has no path.

        delta[t, q'] = max over q, y leading to q' of
                       delta[t - 1, q] + transitions[q, y] + emissions[t, y]

    Given margins, label y is skipped if it is margins[b, y] below b, the word's best label. A node
    that is `beam` below the best of its word is not extended. The last sentence's nodes are added
    to `kept`, each as its delta, its state, and the number of the node before it.
    """
    cdef int L = emissions.shape[1]
    result = np.full(emissions.shape[0], -1, np.int32)
    cdef int32_t[::1] path = result
    cdef int32_t[::1] labels = np.empty(L, np.int32)
    cdef Trellis trellis = Trellis(transitions.shape[0])
    cdef int64_t s, t, i, first, last, winner
    cdef int b, c, y, q, n
    cdef double value, score, top, floor
    cdef const float* row
    cdef const float* out_of
    cdef const int32_t* leads_to
    cdef Node* node
    with nogil:
        for s in range(offsets.shape[0] - 1):
            trellis.restart(L, 0)
            first, top = 0, 0
            for t in range(offsets[s], offsets[s + 1]):
                row = &emissions[t, 0]
                if margins is None:
                    n = vector_select(row, row, -INFINITY, L, &labels[0])
                else:
                    b = vector_argmax(row, L)
                    n = vector_select(row, &margins[b, 0], row[b], L, &labels[0])
                trellis.reserve()
                last, floor, top = trellis.size, top - beam, -INFINITY
                for i in range(first, last):
                    value, q = trellis.nodes[i].value, trellis.nodes[i].state
                    if value < floor:
                        continue
                    if local is not None:
                        value -= log(vector_dot(&factors[q, 0], &local[t, 0], L))
                    out_of, leads_to = &transitions[q, 0], &successor[group[q], 0]
                    for c in range(n):
                        y = labels[c]
                        score = value + out_of[y] + row[y]
                        if score < top - beam:
                            continue
                        top = max(top, score)
                        node = trellis.enter(last, leads_to[y], y, -INFINITY)
                        node.back = i if score > node.value else node.back
                        node.value = max(node.value, score)
                first = last

            winner, top = -1, -INFINITY
            for i in range(first, trellis.size):
                score = trellis.nodes[i].value + transitions[trellis.nodes[i].state, L]
                if score > top:
                    winner, top = i, score
            t = offsets[s + 1]
            while winner > 0:
                t -= 1
                path[t] = trellis.nodes[winner].label
                winner = trellis.nodes[winner].back
    for i in range(0 if kept is None else trellis.size):
        kept.append((trellis.nodes[i].value, trellis.nodes[i].state, trellis.nodes[i].back))
    return result


def dense_viterbi(
    const float[:, ::1] emissions,
    const int64_t[::1] offsets,
    const float[:, ::1] out_of,
    const float[:, ::1] into,
):
    """As `viterbi`, for a first-order chain, by whole rows of the transitions. O(N L^2).

    This is faster where forbidden transitions leave no label that can safely be skipped. It keeps
    no back pointers, and finds each one again on the way back. `out_of` is the transitions without
    the end, padded to a multiple of 8 columns, and `into` is their transpose.
    """
    cdef int64_t L = emissions.shape[1], width = (L + 7) // 8 * 8
    result = np.full(emissions.shape[0], -1, np.int32)
    cdef int32_t[::1] path = result
    cdef float[:, ::1] delta = np.full((emissions.shape[0], width), -INFINITY, np.float32)
    cdef float[::1] totals = np.empty(L, np.float32)
    cdef int64_t s, t, y, best
    cdef float top
    cdef float* row
    with nogil:
        for s in range(offsets.shape[0] - 1):
            for t in range(offsets[s], offsets[s + 1]):
                row = &delta[t, 0]
                if t > offsets[s]:
                    vector_max_plus(row, row - width, &out_of[0, 0], L, width)
                else:
                    for y in range(L):
                        row[y] = out_of[L, y]
                # Scores are kept near 0, so that a long sentence loses no precision.
                top = row[vector_argmax(row, L)]
                top = top if top > -INFINITY else 0
                for y in range(L):
                    row[y] += emissions[t, y] - top
            best = L
            for t in range(offsets[s + 1] - 1, offsets[s] - 1, -1):
                for y in range(L):
                    totals[y] = delta[t, y] + into[best, y]
                best = vector_argmax(&totals[0], L)
                if totals[best] == -INFINITY:
                    break
                path[t] = best
    return result


def forward_backward(
    const float[:, ::1] emissions,
    const int64_t[::1] offsets,
    const double[:, ::1] factors,
    const int32_t[::1] group,
    const int32_t[:, ::1] successor,
    float margin,
    const double[:, ::1] local,
):
    """Return log Z as float64[sentences], the marginals as float32[N, L], and the expected
    count of each transition as float64[S, L + 1].

        alpha[t, q'] = sum over q, y leading to q' of alpha[t - 1, q] factors[q, y] e[t, y]
        beta[t - 1, q] = sum over y of factors[q, y] e[t, y] beta[t, q']

    factors and e are the transitions and emissions in probability space. Each word's alphas are
    scaled to sum to one, so nothing underflows. The nodes of one group share their successors,
    which makes the sums over y dense vector operations. A label that is `margin` below its
    word's best is skipped. A sentence with no path has log Z = -inf and adds to no count.
    """
    cdef int L = emissions.shape[1]
    cdef int64_t N = emissions.shape[0]
    cdef double[::1] log_z = np.zeros(offsets.shape[0] - 1)
    cdef float[:, ::1] marginals = np.zeros((N, L), np.float32)
    cdef double[:, ::1] counts = np.zeros((factors.shape[0], L + 1))
    cdef double[:, ::1] e = np.empty((N, L))  # e[t, c] belongs to the candidate labels[t, c]
    cdef int32_t[:, ::1] labels = np.empty((N, L), np.int32)
    cdef int32_t[::1] n_labels = np.empty(N, np.int32)
    cdef int64_t[::1] firsts = np.empty(N, np.int64)  # the first node of the word before t
    cdef double[::1] scales = np.empty(N)
    cdef double[::1] flow = np.empty(L)
    cdef double[::1] beta = np.zeros(factors.shape[0])
    cdef double[::1] earlier = np.zeros(factors.shape[0])
    cdef float[::1] margins = np.full(L, margin, np.float32)
    cdef Trellis trellis = Trellis(factors.shape[0])
    cdef int64_t s, t, i, first, last, end
    cdef int c, y, q, g
    cdef float top
    cdef double total, mass, share
    with nogil:
        for s in range(offsets.shape[0] - 1):
            trellis.restart(L, 1)
            first = 0
            for t in range(offsets[s], offsets[s + 1]):
                top = emissions[t, vector_argmax(&emissions[t, 0], L)]
                n_labels[t] = vector_select(&emissions[t, 0], &margins[0], top, L, &labels[t, 0])
                for c in range(n_labels[t]):
                    e[t, c] = exp(<double>emissions[t, labels[t, c]] - top)
                trellis.reserve()
                i, last, total = first, trellis.size, 0
                while i < last:
                    g = group[trellis.nodes[i].state]
                    memset(&flow[0], 0, L * sizeof(double))
                    while i < last and group[trellis.nodes[i].state] == g:
                        q, mass = trellis.nodes[i].state, trellis.nodes[i].value
                        if local is not None:
                            mass /= vector_dot(&factors[q, 0], &local[t, 0], L)
                        vector_add_scaled(&flow[0], mass, &factors[q, 0], L)
                        i += 1
                    for c in range(n_labels[t]):
                        y = labels[t, c]
                        mass = flow[y] * e[t, c]
                        if mass > 0:
                            trellis.enter(last, successor[g, y], y, 0).value += mass
                            total += mass
                for i in range(last, trellis.size):
                    trellis.nodes[i].value /= total
                firsts[t], scales[t] = first, total
                log_z[s] += log(total) + top
                first = last

            total = 0
            for i in range(first, trellis.size):
                total += trellis.nodes[i].value * factors[trellis.nodes[i].state, L]
            log_z[s] += log(total)
            if not total > 0:
                continue

            end = trellis.size
            for i in range(first, end):
                q = trellis.nodes[i].state
                beta[q] = factors[q, L] / total
                counts[q, L] += trellis.nodes[i].value / total
            for t in range(offsets[s + 1] - 1, offsets[s] - 1, -1):
                g = -1
                memset(&flow[0], 0, L * sizeof(double))
                for i in range(firsts[t], first):
                    q = trellis.nodes[i].state
                    if group[q] != g:
                        g = group[q]
                        for c in range(n_labels[t]):
                            y = labels[t, c]
                            flow[y] = e[t, c] * beta[successor[g, y]] / scales[t]
                    share = 1
                    if local is not None:
                        share /= vector_dot(&factors[q, 0], &local[t, 0], L)
                    earlier[q] = share * vector_dot(&factors[q, 0], &flow[0], L)
                    vector_add_scaled(&counts[q, 0], share * trellis.nodes[i].value, &flow[0], L)
                for i in range(first, end):
                    q = trellis.nodes[i].state
                    marginals[t, trellis.nodes[i].label] += trellis.nodes[i].value * beta[q]
                    beta[q] = 0
                first, end = firsts[t], first
                for i in range(first, end):
                    beta[trellis.nodes[i].state] = earlier[trellis.nodes[i].state]
            beta[L] = 0
    return np.asarray(log_z), np.asarray(marginals), np.multiply(counts, factors)
