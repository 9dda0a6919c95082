from libc.stdint cimport uint64_t

cdef extern from *:
    const uint64_t GOLDEN "0x9E3779B97F4A7C15ULL"  # 2^64 divided by the golden ratio


cdef inline uint64_t mix(uint64_t h) noexcept nogil:
    h = (h ^ (h >> 31)) * 0xD6E8FEB86659FD93ULL
    return h ^ (h >> 32)
