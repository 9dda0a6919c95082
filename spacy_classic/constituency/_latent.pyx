"""Inside-outside over latent states, on a forest. Training and parsing both use it.

Each node has a vector with a probability for each state x of its symbol:

    inside[head, x] = sum over edges, y and z of  W[x, y, z] inside[left, y] inside[right, z]

A node's edges with one rule share a single product with W, so the cost for K states is
O(K^2) for each edge and O(K^3) for each such group. refinement.py lays out the weights:

    blocks   int64[R, 5]   for each rule: where W starts, the distance between two x, the numbers
                           of x and of y, and the room for z, which is 0 if the rule keeps the state

An inside vector is scaled to a maximum of 1, with the log of the factor in `scales`. An outside
vector is scaled so that its product with the inside one is the posterior of each state.
"""

from libc.math cimport INFINITY, expf, logf
from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy, memset

from ._edges cimport Edge
from ..native._products cimport add_dots, add_outer, add_rows, add_scaled

import numpy as np

cdef float ONE = 1  # the vector of a missing left child


cdef struct Block:
    int64_t start, stride, nx, ny, nz


def inside_outside(
    const int32_t[:, ::1] forest,
    const int64_t[:, ::1] blocks,
    const float[::1] weights,
    const float[:, ::1] ratios,
    const int64_t[::1] leaves,
    const int32_t[::1] contexts,
    const float[::1] log_probs,
    int64_t n_nodes,
    int n_roots,
    float negligible,
    float[::1] gradient=None,
):
    """Return the inside vectors, the outside ones, the scales, and each edge's posterior.

    Node leaves[i] has the inside vector ratios[contexts[i]] and the scale log_probs[i]. The first
    nodes are the roots. States with a `negligible` posterior are not followed. To `gradient` is
    added that of the log probability by the weights, so that their product is the expected count
    of each rule.
    """
    cdef int64_t i, width = ratios.shape[1], n_edges = forest.shape[0], size = n_nodes * width
    memory = np.zeros(2 * size + 2 * n_edges + (width + 1) * width, np.float32)
    scale_array = np.empty(n_nodes)
    cdef float[::1] floats = memory
    cdef double[::1] scales = scale_array
    cdef float* rest = &floats[2 * size]
    cdef Pass work = Pass(
        <const Edge*>&forest[0, 0], n_edges, <const Block*>&blocks[0, 0], &weights[0], NULL,
        &floats[0], &floats[size], width, &scales[0], rest + n_edges, rest, rest + 2 * n_edges,
    )
    if gradient is not None:
        work.gradient = &gradient[0]
    with nogil:
        scales[:] = -INFINITY
        for i in range(leaves.shape[0]):
            memcpy(work.inside + leaves[i] * width, &ratios[contexts[i], 0], 4 * width)
            scales[leaves[i]] = log_probs[i]
        for i in range(n_roots):
            work.outside[i * width] = 1
        upward(&work)
        downward(&work, negligible)
    vectors = memory[: 2 * size].reshape(2, n_nodes, width)
    return vectors[0], vectors[1], scale_array, memory[2 * size : 2 * size + n_edges]


cdef struct Pass:
    const Edge* edges
    int64_t n_edges
    const Block* blocks
    const float* weights
    float* gradient
    float* inside
    float* outside
    int64_t width
    double* scales
    float* factors  # what brings the product of an edge's children to the scale of its head
    float* posteriors
    float* scratch


cdef inline const float* vector(const Pass* p, int node) noexcept nogil:
    return p.inside + node * p.width if node >= 0 else &ONE


cdef inline double edge_scale(const Pass* p, int64_t e) noexcept nogil:
    return p.scales[p.edges[e].right] + (p.scales[p.edges[e].left] if p.edges[e].left >= 0 else 0)


cdef inline int64_t group_end(const Pass* p, int64_t first) noexcept nogil:
    cdef int64_t e = first + 1
    cdef Edge edge = p.edges[first]
    while e < p.n_edges and p.edges[e].rule == edge.rule and p.edges[e].head == edge.head:
        e += 1
    return e


cdef inline void sum_pairs(Pass* p, const Block* b, int64_t first, int64_t last) noexcept nogil:
    """scratch[y, z] = the sum over these edges of inside[left, y] inside[right, z]"""
    cdef int64_t e
    memset(p.scratch, 0, 4 * b.ny * b.nz)
    for e in range(first, last):
        add_outer(
            p.scratch, b.nz, b.ny, b.nz, p.factors[e],
            vector(p, p.edges[e].left), vector(p, p.edges[e].right),
        )


cdef void upward(Pass* p) noexcept nogil:
    cdef int64_t first = p.n_edges, last, e, end, x
    cdef int head
    cdef double scale
    cdef float best
    cdef float* out
    cdef const float* below
    cdef const Block* b = NULL
    while first > 0:
        last, head, scale = first, p.edges[first - 1].head, -INFINITY
        while first > 0 and p.edges[first - 1].head == head:
            first -= 1
            scale = max(scale, edge_scale(p, first))
        if scale == -INFINITY:
            continue
        for e in range(first, last):
            p.factors[e] = 1 if last - first == 1 else expf(edge_scale(p, e) - scale)

        out, e = p.inside + head * p.width, first
        while e < last:
            b, end = &p.blocks[p.edges[e].rule], group_end(p, e)
            if b.nz == 0:
                below = vector(p, p.edges[e].right)
                for x in range(b.nx):
                    out[x] += p.factors[e] * p.weights[b.start + x * b.stride] * below[x]
            else:
                sum_pairs(p, b, e, end)
                add_dots(p.weights + b.start, b.stride, b.nx, b.ny * b.nz, 1, out, p.scratch)
            e = end

        best = 0
        for x in range(b.nx):
            best = max(best, out[x])
        if best > 1e-30:
            p.scales[head] = scale + logf(best)
            best = 1 / best
            for x in range(b.nx):
                out[x] *= best
            for e in range(first, last):
                p.factors[e] *= best


cdef void downward(Pass* p, float negligible) noexcept nogil:
    cdef int64_t first, last = 0, e, x
    cdef Edge edge
    cdef float share
    cdef bint followed
    cdef float* above
    cdef float* message = p.scratch + p.width * p.width
    cdef const float* right
    cdef const Block* b
    while last < p.n_edges:
        first, last = last, group_end(p, last)
        edge, b = p.edges[first], &p.blocks[p.edges[first].rule]
        above = p.outside + edge.head * p.width
        if first == 0 or p.edges[first - 1].head != edge.head:
            followed = False
            for x in range(b.nx):
                above[x] *= above[x] * vector(p, edge.head)[x] > negligible
                followed |= above[x] > 0
            followed &= p.scales[edge.head] > -INFINITY
        if not followed:
            continue

        if b.nz == 0:
            right = vector(p, edge.right)
            for x in range(b.nx):
                share = p.factors[first] * above[x]
                if p.gradient:
                    p.gradient[b.start + x * b.stride] += share * right[x]
                share *= p.weights[b.start + x * b.stride]
                p.outside[edge.right * p.width + x] += share
                p.posteriors[first] += share * right[x]
            continue

        if p.gradient:
            sum_pairs(p, b, first, last)
            add_outer(p.gradient + b.start, b.stride, b.nx, b.ny * b.nz, 1, above, p.scratch)
        memset(p.scratch, 0, 4 * b.ny * b.nz)
        add_rows(p.weights + b.start, b.stride, b.nx, b.ny * b.nz, 1, above, p.scratch)
        for e in range(first, last):
            edge = p.edges[e]
            right = vector(p, edge.right)
            memset(message, 0, 4 * b.nz)
            add_rows(p.scratch, b.nz, b.ny, b.nz, p.factors[e], vector(p, edge.left), message)
            add_scaled(p.outside + edge.right * p.width, 1, message, b.nz)
            add_dots(message, 0, 1, b.nz, 1, &p.posteriors[e], right)
            if edge.left >= 0:
                add_dots(
                    p.scratch, b.nz, b.ny, b.nz, p.factors[e],
                    p.outside + edge.left * p.width, right,
                )
