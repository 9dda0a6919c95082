"""Greedy transition parsing with a linear model, and learning that model.

    values      uint32[N, A]   the hashed attributes of each word
    offsets     int64[S + 1]   sentence s is offsets[s]:offsets[s + 1]
    heads       int32[N]       counted from 1 in the sentence, with n + 1 for the root
    relations   int32[N]

Gold heads are 0, and gold relations -1, where they are not known. An action is a move with a
relation. A sentence of n words takes under 2n actions, each in time O(templates + actions).
features.py describes the places and the state's own attributes.
"""

cimport cython
from libc.math cimport INFINITY, expf
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from ..core._hashing cimport feature_key, mix
from ..core._vector cimport vector_argmax
from ..core._weights cimport Learner, Weights
from ._hybrid cimport SHIFT, State, Word, apply, begin, cost, head_after, is_final, is_legal

import numpy as np

cdef enum:  # steps from a place to another
    STACK, BUFFER, CHILD_LEFT, CHILD_LEFT2, CHILD_RIGHT, CHILD_RIGHT2, START, PREVIOUS, NEXT

cdef enum:  # the columns of a word's attributes that change with the state
    RELATION, N_LEFT, N_RIGHT, LEFT_RELATIONS, RIGHT_RELATIONS, DISTANCE, N_CHANGING


@cython.final
cdef class Machine:
    """The working memory for parsing some sentences, for one thread."""

    cdef Weights weights
    cdef const int32_t[:, ::1] actions, places, atoms, terms
    cdef const uint64_t[::1] seeds
    cdef const uint32_t[:, ::1] values
    cdef const int64_t[::1] offsets
    cdef const int32_t[::1] gold_heads, gold_relations

    cdef State state
    cdef int64_t first  # where the current sentence starts
    cdef unsigned char[::1] word_memory
    cdef int32_t[::1] stack, located, costs
    cdef uint32_t[:, ::1] table  # the attributes of the sentence's words, the changing ones first
    cdef uint32_t[::1] context, keys
    cdef float[::1] totals, scores, right_scores
    cdef uint64_t draws

    def __init__(self, weights, actions, places, compiled, values, offsets, heads, relations):
        """actions[a] is (move, relation). places[p] is (step, depth or earlier place)."""
        self.weights, self.actions, self.places = weights, actions, places
        self.atoms, self.terms, self.seeds = compiled
        self.values, self.offsets = values, offsets
        self.gold_heads, self.gold_relations = heads, relations
        room = np.diff(offsets).max(initial=0) + 2
        self.word_memory = np.empty(room * sizeof(Word), np.uint8)
        self.stack = np.empty(room, np.int32)
        self.state.words, self.state.stack = <Word*>&self.word_memory[0], &self.stack[0]
        self.table = np.zeros((room, N_CHANGING + values.shape[1]), np.uint32)
        self.located = np.empty(len(places) + 1, np.int32)
        self.context = np.empty(self.atoms.shape[0] + 1, np.uint32)
        self.keys = np.empty(self.seeds.shape[0], np.uint32)
        self.totals = np.empty(weights.n_outputs, np.float32)
        self.scores, self.right_scores = np.empty((2, len(actions)), np.float32)
        self.costs = np.empty(len(actions), np.int32)

    def parse(self):
        """Return the heads and the relations. Gold arcs are constraints, kept where possible."""
        cdef int32_t[::1] heads = np.empty(self.values.shape[0], np.int32)
        cdef int32_t[::1] relations = np.empty(self.values.shape[0], np.int32)
        cdef int64_t s, i
        cdef bint constrained
        with nogil:
            for s in range(self.offsets.shape[0] - 1):
                constrained = self.start(s)
                while not is_final(&self.state):
                    self.extract()
                    self.score()
                    if constrained:
                        self.consult_oracle()
                    self.act(self.best(self.right_scores if constrained else self.scores))
                for i in range(self.state.n):
                    heads[self.first + i] = self.state.words[i + 1].head or self.state.n + 1
                    relations[self.first + i] = <int32_t>self.table[i + 1, RELATION] - 1
        return np.asarray(heads), np.asarray(relations)

    def learn(
        self, const int64_t[::1] order, bint perceptron, float dropout, float explore, uint64_t seed
    ):
        """Learn from these sentences, and return the number of wrong decisions.

        Every action of least cost is right, and the loss is -log of their summed probability.
        A share `explore` of the steps follows the model, so that it learns to go on after errors.
        """
        cdef Learner learner = self.weights
        cdef int64_t s, wrong = 0
        cdef int a, f, guess, right
        self.draws = seed
        with nogil:
            for s in range(order.shape[0]):
                self.start(order[s])
                while not is_final(&self.state):
                    self.extract()
                    for f in range(self.keys.shape[0]):
                        self.keys[f] *= self.draw() >= dropout
                    self.score()
                    self.consult_oracle()
                    guess, right = self.best(self.scores), self.best(self.right_scores)
                    wrong += guess != right
                    normalise(self.scores, guess, perceptron)
                    normalise(self.right_scores, right, perceptron)
                    for a in range(self.scores.shape[0]):
                        self.scores[a] -= self.right_scores[a]
                    learner.note(&self.keys[0], self.keys.shape[0], &self.scores[0])
                    learner.step()
                    self.act(guess if self.draw() < explore else right)
        return wrong

    cdef bint start(self, int64_t s) noexcept nogil:
        """Set up sentence s and shift its first word. Return whether it has any gold arc."""
        cdef int i, n = self.offsets[s + 1] - self.offsets[s]
        cdef size_t size = self.values.shape[1] * sizeof(uint32_t)
        cdef bint has_gold = False
        self.first = self.offsets[s]
        begin(&self.state, &self.gold_heads[self.first], n)
        memset(&self.table[1, 0], 0, (n + 1) * self.table.shape[1] * sizeof(uint32_t))
        for i in range(n):
            memcpy(&self.table[i + 1, N_CHANGING], &self.values[self.first + i, 0], size)
            has_gold |= self.gold_heads[self.first + i] != 0
        apply(&self.state, SHIFT)
        return has_gold

    cdef void act(self, int action) noexcept nogil:
        """Take an action, and the SHIFT that must follow if it empties the stack."""
        cdef int move = self.actions[action, 0], relation = self.actions[action, 1]
        cdef int child = self.state.stack[self.state.depth], head, side
        apply(&self.state, move)
        if move != SHIFT:
            head = self.state.words[child].head
            side = child > head
            self.table[child, RELATION] = relation + 1
            self.table[head, N_LEFT + side] = min(<int>self.table[head, N_LEFT + side] + 1, 5)
            self.table[head, LEFT_RELATIONS + side] |= 1u << min(relation, 31)
        if self.state.depth == 0:
            apply(&self.state, SHIFT)

    cdef inline int locate(self, int step, int source) noexcept nogil:
        cdef int i
        if step == STACK:
            return self.stack[max(self.state.depth - source, 0)]
        if step == BUFFER:
            i = self.state.b0 + source
            return i if i <= self.state.n else 0
        i = self.located[source]
        if step == CHILD_LEFT:
            return self.state.words[i].left
        if step == CHILD_LEFT2:
            return self.state.words[i].left2
        if step == CHILD_RIGHT:
            return self.state.words[i].right
        if step == CHILD_RIGHT2:
            return self.state.words[i].right2
        if step == START:
            return self.state.words[i].start
        if step == PREVIOUS:
            return max(i - 1, 0)
        return i + 1 if 0 < i < self.state.n else 0

    cdef void extract(self) noexcept nogil:
        """Fill `keys` with the features of the state."""
        cdef int i, s0 = self.stack[self.state.depth], gap = self.state.b0 - s0
        self.table[s0, DISTANCE] = gap if gap <= 5 else 6 + (gap > 8) + (gap > 14)
        for i in range(self.places.shape[0]):
            self.located[i] = self.locate(self.places[i, 0], self.places[i, 1])
        for i in range(self.atoms.shape[0]):
            self.context[i] = self.table[self.located[self.atoms[i, 0]], self.atoms[i, 1]]
        for i in range(self.keys.shape[0]):
            self.keys[i] = feature_key(self.seeds[i], &self.terms[i, 0], &self.context[0])

    cdef void score(self) noexcept nogil:
        """Fill `scores` from `keys`, with -inf for an illegal action."""
        cdef float[3] bar
        cdef int a, move
        memset(&self.totals[0], 0, self.totals.shape[0] * sizeof(float))
        self.weights.add(&self.keys[0], 1, self.keys.shape[0], &self.totals[0])
        self.weights.compose(&self.totals[0], &self.scores[0])
        for move in range(3):
            bar[move] = 0 if is_legal(&self.state, move) else -INFINITY
        for a in range(self.scores.shape[0]):
            self.scores[a] += bar[self.actions[a, 0]]

    cdef void consult_oracle(self) noexcept nogil:
        """Fill `right_scores` with the scores of the actions of least cost, and -inf."""
        cdef int s0 = self.stack[self.state.depth], least = INT32_MAX, a, move
        cdef int relation = self.gold_relations[self.first + s0 - 1]
        cdef int[3] move_cost
        cdef bint[3] gold_arc
        for move in range(3):
            move_cost[move], gold_arc[move] = INT32_MAX, False
            if is_legal(&self.state, move):
                move_cost[move] = 2 * cost(&self.state, move)  # a head weighs more than a relation
                gold_arc[move] = move != SHIFT and relation >= 0 and (
                    head_after(&self.state, move) == self.state.words[s0].gold_head
                )
        for a in range(self.costs.shape[0]):
            move = self.actions[a, 0]
            self.costs[a] = move_cost[move] + (gold_arc[move] and self.actions[a, 1] != relation)
            least = min(least, self.costs[a])
        for a in range(self.costs.shape[0]):
            self.right_scores[a] = self.scores[a] if self.costs[a] == least else -INFINITY

    cdef inline int best(self, float[::1] scores) noexcept nogil:
        return vector_argmax(&scores[0], scores.shape[0])

    cdef inline float draw(self) noexcept nogil:
        """A random number from 0 up to 1."""
        self.draws += 0x9E3779B97F4A7C15ULL
        return (mix(self.draws) >> 40) / <float>(1 << 24)


cdef inline void normalise(float[::1] scores, int best, bint sharp) noexcept nogil:
    """Turn scores into probabilities in place. If `sharp`, the best gets them all."""
    cdef float top = scores[best], total = 0
    cdef int a
    for a in range(scores.shape[0]):
        if sharp or scores[a] < top - 12:
            scores[a] = a == best
        else:
            scores[a] = expf(scores[a] - top)
        total += scores[a]
    for a in range(scores.shape[0]):
        scores[a] /= total
