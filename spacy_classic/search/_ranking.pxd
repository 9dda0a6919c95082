cimport cython
from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint8_t


cdef struct Part:  # a segment, as segments.py describes it
    const int64_t* offsets
    const int32_t* passages
    const uint8_t* counts
    const int64_t* content_offsets
    const int32_t* contents
    const uint8_t* content_counts
    const int32_t* own  # for each term of the index, its number in this segment or -1
    const int32_t* shared  # the other way round
    int32_t first, size


cdef struct Scored:
    float score
    int32_t passage


@cython.final
cdef class Ranker:
    cdef Part* parts
    cdef int n_parts
    cdef const float[::1] norms, idf
    cdef bint is_bm25
    cdef object arrays

    cdef int search(
        self, const Part* part, void* lists, int n, Scored* best, int size, int k
    ) noexcept nogil


cdef inline float worth(bint is_bm25, float count, float norm) noexcept nogil:
    """What a term's count gives a passage, from 0 to 1. A removed one has an infinite norm."""
    return count / (count + norm) if is_bm25 else (1 + logf(count)) / norm
