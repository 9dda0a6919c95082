from libc.stdint cimport int32_t, int64_t, uint16_t, uint32_t


cdef struct Row:
    uint32_t key  # 0 marks a free slot
    uint32_t start  # the row's first cell
    uint16_t size
    uint16_t capacity


cdef class Weights:
    cdef Row* slots
    cdef int64_t n_slots, n_rows
    cdef uint16_t* outputs
    cdef float* values
    cdef int64_t n_cells, cell_capacity
    cdef const int32_t[:, ::1] part_table
    cdef readonly object parts
    cdef readonly int n_outputs, n_labels

    cdef int rehash(self, int64_t n_slots) except -1 nogil
    cdef Row* insert(self, uint32_t key) except NULL nogil
    cdef int reserve(self, int64_t n_cells) except -1 nogil
    cdef int64_t allocate(self, int size) except -1 nogil
    cdef void add(self, const uint32_t* keys, int64_t n_lists, int n, float* totals) noexcept nogil
    cdef void compose(self, const float* totals, float* scores) noexcept nogil


cdef struct History:
    float pending  # the gradient of the examples since the last step
    float z  # as in FTRL-Proximal: the sum of the gradients, less what has been acted on
    float squares  # the sum of the squared gradients
    float lag  # the sum of each change times its time, from which the average follows


cdef class Learner(Weights):
    cdef History* history
    cdef public int rule
    cdef public float rate, l1, l2
    cdef double clock
    cdef float[::1] inertia  # of each output, after `resume`
    cdef float[::1] output_gradient
    cdef int32_t[::1] active
    cdef double[::1] gradient
    cdef int64_t* touched  # the cells with a pending gradient
    cdef int64_t n_touched, touched_capacity

    cdef int64_t append(self, Row* row, int output) except -1 nogil
    cdef float inherited(self, const Row* row, int output) noexcept nogil
    cdef void move(self, int64_t cell) noexcept nogil
    cdef void step(self) noexcept nogil
    cdef int note_row(self, uint32_t key, int n_active) except -1 nogil
    cdef int note(self, const uint32_t* keys, int n, const float* gradient) except -1 nogil
