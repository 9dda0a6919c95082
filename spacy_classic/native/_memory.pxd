from libc.stdlib cimport realloc


cdef inline void* resized(void* block, size_t size) except NULL nogil:
    """`realloc` that raises. The old block stays valid when it does."""
    block = realloc(block, size + 1)
    if block == NULL:
        with gil:
            raise MemoryError()
    return block
