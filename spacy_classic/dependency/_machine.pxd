from libc.stdint cimport int32_t, int64_t, uint32_t

from ..features._features cimport Templates
from ..linear._weights cimport Weights
from ._systems cimport Sentence, State


cdef class Machine:
    cdef const int32_t[:, ::1] actions, places
    cdef int[4] firsts, ends  # the stretch of the actions in which those of each move lie
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] gold_heads, gold_relations

    cdef Sentence sentence
    cdef int64_t first  # where the present sentence starts
    cdef bint has_gold
    cdef int32_t[:, ::1] gold
    cdef int32_t[::1] located, costs
    cdef uint32_t[::1] distances, keys
    cdef float[::1] scores, right_scores
    cdef float* value  # the score of the state itself, which comes straight after `scores`

    cdef int start(self, int64_t s, int width, State* state) except -1 nogil
    cdef bint is_forced(self, const State* state) noexcept nogil
    cdef State act(self, State state, int action) noexcept nogil
    cdef void locate(self, const State* state) noexcept nogil
    cdef void extract(self, const State* state) noexcept nogil
    cdef void score(self, const State* state) noexcept nogil
    cdef void consult_oracle(self, const State* state) noexcept nogil
    cdef void record(
        self, const State* state, int action, int64_t* heads, int32_t* relations
    ) noexcept nogil


cdef class LinearMachine(Machine):
    cdef Weights weights
    cdef Templates templates
    cdef const uint32_t[:, ::1] values
    cdef const int32_t[:, ::1] guides
    cdef int guide_column
    cdef uint32_t[::1] context
    cdef float[::1] totals

    cdef uint32_t guided(self, const State* state, int word) noexcept nogil
