cimport cython
from libc.stdint cimport int32_t


@cython.final
@cython.no_gc
cdef class Word:
    cdef str lang, plain, folded, shape, word_class
    cdef long table  # the number of the table of word knowledge that last looked it up
    cdef int32_t row, usual_row  # what that found


cdef Word word_of(text, str lang)
cpdef str plain(text)
cpdef str lower(text, str lang)
cpdef str zeroed(text)
cpdef str word_class(text)
