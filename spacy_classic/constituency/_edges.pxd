"""A list of a forest's edges that can grow without the GIL."""

from libc.stdint cimport int32_t, int64_t
from libc.string cimport memcpy

from ..native._memory cimport resized


cdef struct Edge:
    int32_t head, rule, left, right  # a missing child is -1; an only child is the right one


cdef struct Edges:
    Edge* items
    int64_t size, capacity


cdef inline int append(Edges* edges, int head, int rule, int left, int right) except -1 nogil:
    if edges.size == edges.capacity:
        edges.capacity = 2 * edges.capacity + 1024
        edges.items = <Edge*>resized(edges.items, edges.capacity * sizeof(Edge))
    edges.items[edges.size] = Edge(head, rule, left, right)
    edges.size += 1
    return 0


cdef inline to_array(const Edges* edges):
    """Return int32[edges, 4]."""
    import numpy as np

    result = np.empty((edges.size, 4), np.int32)
    cdef int32_t[:, ::1] out = result
    if edges.size:
        memcpy(&out[0, 0], edges.items, edges.size * sizeof(Edge))
    return result


cdef inline int64_t cell(int i, int j) noexcept nogil:
    """The place of the span i:j in a chart, after those of all the spans inside it."""
    return <int64_t>j * (j - 1) // 2 + j - 1 - i
