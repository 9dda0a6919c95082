"""One sentence pair's cells, as a direction sees them. _table.pyx describes the layout."""

from libc.stdint cimport int64_t


cdef extern from *:
    const float TINY "1e-12f"  # added to every t, so that no sentence is impossible


cdef struct Grid:
    int64_t first  # the cell of the two null words
    int64_t l, m  # the numbers of given words and of generated words, without the null words
    int64_t i_step, j_step  # given word i meets generated word j at first + i i_step + j j_step


cdef inline Grid grid(const int64_t[:, ::1] starts, int64_t s, int direction) noexcept nogil:
    cdef int64_t rows = starts[s + 1, 0] - starts[s, 0], columns = starts[s + 1, 1] - starts[s, 1]
    cdef int64_t first = starts[s, 2] - starts[0, 2]
    if direction == 0:
        return Grid(first, rows - 1, columns - 1, columns, 1)
    return Grid(first, columns - 1, rows - 1, 1, columns)


cdef inline void clear_null(float* p, Grid g) noexcept nogil:
    """The other side's null word is not generated."""
    cdef int64_t i
    for i in range(g.l + 1):
        p[g.first + i * g.i_step] = 0
