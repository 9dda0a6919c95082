cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t


@cython.final
cdef class Templates:
    cdef const int32_t[:, ::1] atoms, terms
    cdef const int32_t[::1] counts, order
    cdef const uint64_t[::1] seeds
    cdef readonly int n_atoms, n_templates

    cdef void hash(self, const uint32_t* context, uint32_t* keys) noexcept nogil
    cdef int slide(
        self,
        const uint32_t[:, ::1] values,
        const int64_t[::1] offsets,
        const uint8_t* wanted,
        uint32_t* keys,
    ) except -1 nogil


cdef packed struct Entry:
    uint64_t id
    int32_t number  # -1 marks a free slot


@cython.final
cdef class Index:
    cdef Entry* entries
    cdef uint64_t mask
    cdef readonly int size

    cdef int rehash(self, int64_t n_slots) except -1
    cdef Entry* entry(self, uint64_t id) noexcept nogil
    cdef int32_t number(self, uint64_t id) noexcept nogil
    cdef int32_t put(self, uint64_t id, int32_t number) except -1
