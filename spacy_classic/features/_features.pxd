from libc.stdint cimport int32_t, uint64_t


cdef class Index:
    cdef uint64_t[::1] ids
    cdef int32_t[::1] numbers
    cdef readonly int size, capacity

    cdef inline uint64_t slot(self, uint64_t id) noexcept nogil
    cdef int32_t number(self, uint64_t id) noexcept nogil
