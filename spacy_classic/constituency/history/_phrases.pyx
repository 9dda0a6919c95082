"""The dependency parser's machine, made to build phrases. derivations.py describes the actions.

Required phrases come in the place of gold arcs. For each word, `heads` has the last word of the
longest that begins with it, and `relations` the first word of the longest that ends with it. Words
are counted from 1 in their sentence, and 0 stands for none.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t

from ...dependency._machine cimport LinearMachine
from ...dependency._systems cimport LEFT, RELATION, SHIFT, STANDARD, Node, State, apply

import numpy as np


cdef class PhraseMachine(LinearMachine):
    """A node's `relation` is the number of its label plus 1. In training, `derivations` has the
    right actions of each sentence from twice its offset on.
    """

    cdef const int32_t[::1] derivations

    def __init__(self, actions, offsets, longest, features, values, weights, derivations=None):
        arguments = (STANDARD, actions, offsets, *longest)
        LinearMachine.__init__(self, arguments, features.places, features.compiled, values, weights)
        self.derivations = derivations

    cdef bint is_forced(self, const State* state) noexcept nogil:
        return False

    cdef State act(self, State state, int action) noexcept nogil:
        cdef Node* nodes = self.sentence.nodes
        cdef int move = self.actions[action, 0]
        cdef int child = nodes[state.top].below if move == LEFT else state.top
        state = apply(&self.sentence, state, move, nodes[child].attributes[<int>RELATION] - 1)
        nodes[state.top].attributes[<int>RELATION] = self.actions[action, 1] + 1
        return state

    cdef void consult_oracle(self, const State* state) noexcept nogil:
        """The right action is the derivation's next, or else any that cuts no required phrase."""
        cdef const Node* nodes = self.sentence.nodes
        cdef int a, right, start = nodes[state.top].start, last = nodes[state.front].word - 1
        cdef bint may_shift = True, may_join = True
        if self.derivations is not None:
            right = self.derivations[2 * (self.first + last) - state.depth]
            for a in range(self.scores.shape[0]):
                self.right_scores[a] = self.scores[a] if a == right else -INFINITY
            return
        if state.depth:
            may_shift = not 0 < self.gold_relations[self.first + last - 1] < start
            may_join = self.gold_heads[self.first + start - 1] <= last
        for a in range(self.scores.shape[0]):
            right = may_shift if self.actions[a, 0] == SHIFT else may_join
            self.right_scores[a] = self.scores[a] if right else -INFINITY


def spans(const int32_t[::1] taken, const int64_t[::1] offsets, const int32_t[:, ::1] actions):
    """Return int64[3, steps]: the start, the end and the label of what each step makes.

    A sentence's last step has the number of the labels added to its own.
    """
    cdef int64_t s, t, end, depth, step = 0, n_labels = 0
    result = np.empty((4, 2 * offsets[offsets.shape[0] - 1]), np.int64)
    cdef int64_t[:, ::1] out = result  # the last row is a stack of starts
    for t in range(actions.shape[0]):
        n_labels = max(n_labels, actions[t, 1] + 1)
    for s in range(offsets.shape[0] - 1):
        end, depth = offsets[s], 0
        for t in range(2 * offsets[s], 2 * offsets[s + 1] - 1):
            if actions[taken[t], 0] == SHIFT:
                out[3, depth], depth, end = end, depth + 1, end + 1
            else:
                depth -= 1
            out[0, step], out[1, step], out[2, step] = out[3, depth - 1], end, actions[taken[t], 1]
            step += 1
        out[2, step - 1] += n_labels
    return result[:3, :step]
