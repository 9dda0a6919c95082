from libc.stdint cimport int32_t, uint32_t, uint64_t


cdef inline uint64_t mix(uint64_t h) noexcept nogil:
    h = (h ^ (h >> 31)) * 0xD6E8FEB86659FD93ULL
    return h ^ (h >> 32)


cdef inline uint32_t feature_key(
    uint64_t seed, const int32_t* terms, const uint32_t* atoms
) noexcept nogil:
    """Hash a template's seed with the atoms that it joins. A key is never 0.

    `terms` holds indices into `atoms`, and ends with -1.
    """
    cdef uint64_t h = seed
    while terms[0] >= 0:
        h = (h + atoms[terms[0]]) * 0x9E3779B97F4A7C15ULL
        terms += 1
    cdef uint32_t key = <uint32_t>mix(h)
    return key + (key == 0)
