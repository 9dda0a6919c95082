from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t


cdef struct Row:
    uint32_t key  # 0 marks a free slot
    uint32_t start  # the row's first cell
    uint16_t size
    uint16_t capacity


cdef class Weights:
    cdef const int32_t[:, ::1] part_table
    cdef readonly object parts
    cdef readonly int n_outputs, n_labels

    cdef void add(
        self, const uint32_t* keys, int64_t n_lists, int n, float* totals, int64_t stride
    ) noexcept nogil
    cdef void compose(self, const float* totals, float* scores) noexcept nogil


cdef class GrowingWeights(Weights):
    cdef Row* slots
    cdef int64_t n_slots, n_rows
    cdef uint16_t* outputs
    cdef float* values
    cdef int64_t n_cells, cell_capacity

    cdef int rehash(self, int64_t n_slots) except -1 nogil
    cdef Row* insert(self, uint32_t key) except NULL nogil
    cdef int reserve(self, int64_t n_cells) except -1 nogil
    cdef int64_t allocate(self, int size) except -1 nogil


cdef inline Row* find(GrowingWeights weights, uint32_t key) noexcept nogil:
    """The key's row, or the free slot where it would go, whose size is 0."""
    cdef int64_t i = key & (weights.n_slots - 1)
    while (weights.slots[i].key != key) & (weights.slots[i].key != 0):
        i = (i + 1) & (weights.n_slots - 1)
    return &weights.slots[i]
