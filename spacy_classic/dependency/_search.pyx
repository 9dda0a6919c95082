"""Greedy search and beam search over a machine's states, and learning for each.

A sentence of n words takes 2n - 1 steps. The beam keeps the `width` best sequences of actions at
each, and drops any that is `spread` behind the best. Gold arcs are constraints in parsing: only the
actions of least cost are taken. linear.py has the losses.

Where only a linear model's best sequence is wanted, a state is dropped if a better one has the same
features.
"""

cimport cython
from libc.math cimport INFINITY, exp, expf, fabs, logf
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from libc.stdlib cimport free

from ..native._hashing cimport GOLDEN, mix
from ..native._memory cimport resized
from ..native._vector cimport vector_argmax, vector_select, vector_sum_exp
from ..linear._learner cimport Gradient, Learner
from ._machine cimport LinearMachine, Machine
from ._systems cimport State

import numpy as np

cdef double FAINT = 0.01  # a sequence with a smaller gradient is not worth its features
cdef double SLACK = 1e-2  # more than is lost in rounding a score


cdef struct Item:
    State state
    double score
    double gradient  # of the loss, by the score
    uint64_t signature  # a hash of its features, once it has been looked at
    int32_t back, action
    bint is_right  # every action so far was of least cost


@cython.final
cdef class Search:
    """Greedy or beam search through a machine's actions, to parse or to learn."""

    cdef Machine m
    cdef int width
    cdef float spread
    cdef Item* items  # step t has sizes[t] of them from t * (width + 1) on, best first
    cdef int32_t[::1] sizes, hopeful
    cdef float[::1] zeros
    cdef unsigned char[::1] shown  # which templates dropout leaves to the beam
    cdef uint64_t draws
    cdef Gradient gradient
    cdef bint takes_steps, merges
    cdef readonly double loss  # the local one, of all that `learn` has been given

    def __init__(self, Machine machine, int width, float spread):
        self.m, self.width, self.spread = machine, width, spread
        self.sizes = np.empty(2 * machine.gold.shape[1], np.int32)
        self.hopeful = np.empty(machine.scores.shape[0], np.int32)
        self.zeros = np.zeros(machine.scores.shape[0], np.float32)
        self.shown = np.ones(machine.keys.shape[0], np.uint8)

    def __dealloc__(self):
        free(self.items)

    def parse(self, int k):
        """Return each sentence's k best sequences: heads as int64[k, N], counted among all the
        words; relations as int32[k, N]; scores as float64[k, S], -inf where there are fewer; and
        actions as int32[k, 2N], from twice each sentence's offset on. A root is its own head, and
        has the relation -1.
        """
        cdef int64_t s, r, t, N = self.m.gold_heads.shape[0], S = self.m.offsets.shape[0] - 1
        result = (
            np.empty((k, N), np.int64),
            np.empty((k, N), np.int32),
            np.empty((k, S)),
            np.zeros((k, 2 * N), np.int32),
        )
        cdef int64_t[:, ::1] heads = result[0]
        cdef int32_t[:, ::1] relations = result[1], actions = result[3]
        cdef double[:, ::1] scores = result[2]
        cdef Item* item
        self.merges = k == 1 and self.spread < INFINITY and isinstance(self.m, LinearMachine)
        with nogil:
            scores[:] = -INFINITY
            for r in range(k):
                for t in range(N):
                    heads[r, t], relations[r, t] = t, -1
            for s in range(S):
                if self.width == 1:
                    self.greedy(s)
                else:
                    self.beam(s, False)
                for r in range(min(k, self.sizes[2 * self.m.sentence.n - 1])):
                    item = self.step(2 * self.m.sentence.n - 1) + r
                    scores[r, s] = item.score
                    for t in range(2 * self.m.sentence.n - 2, -1, -1):
                        self.m.record(&item.state, item.action, &heads[r, 0], &relations[r, 0])
                        actions[r, 2 * self.m.first + t] = item.action
                        item = self.step(t) + item.back
        return result

    def learn(
        self,
        const int64_t[::1] order,
        bint perceptron,
        float dropout,
        float explore,
        uint64_t seed,
        bint takes_steps=True,
    ):
        """Teach a linear model these sentences step by step and, with a beam, as wholes.

        Unless it `takes_steps`, the model is only read, and their Gradient is returned.
        """
        cdef int64_t s, f
        self.draws, self.takes_steps = seed, takes_steps
        self.gradient = Gradient((<LinearMachine?>self.m).weights)
        with nogil:
            for s in range(order.shape[0]):
                if self.width > 1:
                    for f in range(self.shown.shape[0]):
                        self.shown[f] = self.draw() >= dropout
                    self.beam(order[s], True)
                    self.update(self.worst_step(), perceptron)
                self.learn_steps(order[s], perceptron, dropout, explore)
        return self.gradient

    def walk(self, float explore, uint64_t seed):
        """Go through every sentence as `learn` does, and return the states that had a choice:
        their keys as int32[states, F], and their legal and their right actions as bool[states, A].
        """
        cdef int64_t s, n = 0, room = 2 * self.m.gold_heads.shape[0]
        cdef int i, n_actions = self.m.scores.shape[0]
        cdef int32_t[:, ::1] keys = np.empty((room, self.m.keys.shape[0]), np.int32)
        cdef unsigned char[:, :, ::1] masks = np.empty((2, room, n_actions), np.uint8)
        cdef State state
        self.draws = seed
        with nogil:
            for s in range(self.m.offsets.shape[0] - 1):
                self.m.start(s, 1, &state)
                for _ in range(2 * self.m.sentence.n - 1):
                    if self.m.is_forced(&state):
                        state = self.m.act(state, 0)
                        continue
                    self.m.extract(&state)
                    self.m.score(&state)
                    self.m.consult_oracle(&state)
                    for i in range(keys.shape[1]):
                        keys[n, i] = self.m.keys[i]
                    for i in range(n_actions):
                        masks[0, n, i] = self.m.scores[i] > -INFINITY
                        masks[1, n, i] = self.m.right_scores[i] > -INFINITY
                    n += 1
                    i = best(self.m.scores if self.draw() < explore else self.m.right_scores)
                    state = self.m.act(state, i)
        return np.asarray(keys)[:n], *np.asarray(masks)[:, :n].view(bool)

    cdef inline Item* step(self, int64_t t) noexcept nogil:
        return self.items + t * (self.width + 1)

    cdef int start(self, int64_t s) except -1 nogil:
        cdef State state
        self.m.start(s, self.width + 1, &state)
        cdef int64_t room = 2 * self.m.sentence.n * <int64_t>(self.width + 1)
        self.items = <Item*>resized(self.items, room * sizeof(Item))
        self.items[0], self.sizes[0] = Item(state, 0, 0, 0, 0, 0, True), 1
        return 0

    cdef int greedy(self, int64_t s) except -1 nogil:
        cdef int t, action
        self.start(s)
        cdef State state = self.items[0].state
        for t in range(1, 2 * self.m.sentence.n):
            action = 0
            if not self.m.is_forced(&state):
                self.m.extract(&state)
                self.m.score(&state)
                if self.m.has_gold:
                    self.m.consult_oracle(&state)
                action = best(self.m.right_scores if self.m.has_gold else self.m.scores)
            state = self.m.act(state, action)
            self.step(t)[0], self.sizes[t] = Item(state, 0, 0, 0, 0, action, True), 1
        return 0

    cdef int beam(self, int64_t s, bint learning) except -1 nogil:
        """In learning, the best right sequence is kept as one more item if it falls off."""
        cdef int t, i, a, n, size, n_actions = self.m.scores.shape[0]
        cdef Item right
        cdef Item* old
        cdef Item* new
        cdef const float* scores
        cdef const float* zeros = &self.zeros[0]
        cdef int32_t* hopeful = &self.hopeful[0]
        cdef float top
        cdef double base, floor
        cdef bint checked, fell_off = False
        self.start(s)
        for t in range(1, 2 * self.m.sentence.n):
            old, new, size, floor = self.step(t - 1), self.step(t), 0, -INFINITY
            right.score = -INFINITY
            for i in range(self.sizes[t - 1]):
                self.look(&old[i].state)
                if self.merges and self.is_repeat(old, i):
                    continue
                self.m.score(&old[i].state)
                scores = &self.m.scores[0]
                top = scores[vector_argmax(scores, n_actions)]
                base = old[i].score + self.m.value[0] - top
                base -= logf(vector_sum_exp(scores, top, n_actions))
                checked = old[i].is_right and (learning or self.m.has_gold)
                if checked:
                    self.m.consult_oracle(&old[i].state)
                    a = best(self.m.right_scores)
                    if base + self.m.scores[a] > right.score:
                        right = Item(old[i].state, base + self.m.scores[a], 0, 0, i, a, True)
                if fell_off and i == self.sizes[t - 1] - 1:
                    break
                if checked and not learning:
                    scores = &self.m.right_scores[0]
                    top = scores[vector_argmax(scores, n_actions)]
                floor = max(floor, base + top - self.spread)
                n = vector_select(scores, zeros, floor - base - SLACK, n_actions, hopeful)
                for a in hopeful[:n]:
                    if base + scores[a] > floor:
                        size = insert(new, size, self.width, Item(
                            old[i].state, base + scores[a], 0, 0, i, a,
                            not learning or (checked and self.m.right_scores[a] > -INFINITY),
                        ))
                        floor = max(floor, new[size - 1].score) if size == self.width else floor
            while new[size - 1].score < new[0].score - self.spread:
                size -= 1
            fell_off = learning
            for i in range(size):
                fell_off &= not new[i].is_right
            if fell_off:
                new[size] = right
            self.sizes[t] = size + fell_off
            for i in range(self.sizes[t]):
                new[i].state = self.m.act(new[i].state, new[i].action)
        return 0

    cdef inline void look(self, const State* state) noexcept nogil:
        cdef int f
        self.m.extract(state)
        for f in range(self.shown.shape[0] if self.gradient is not None else 0):
            self.m.keys[f] *= self.shown[f]

    cdef inline bint is_repeat(self, Item* items, int i) noexcept nogil:
        """Whether a better item has the same features as this one, which are in the machine."""
        cdef const uint32_t* keys = &self.m.keys[0]
        cdef uint64_t signature = items[i].state.depth, factor = 1
        cdef int j
        for j in range(self.m.keys.shape[0]):
            factor *= GOLDEN
            signature += factor * keys[j]
        items[i].signature = signature
        for j in range(i):
            if items[j].signature == signature:
                return True
        return False

    cdef inline int note(self) except -1 nogil:
        """The machine's scores hold the gradient for its keys."""
        return self.gradient.note(&self.m.keys[0], self.m.keys.shape[0], &self.m.scores[0])

    cdef inline int follow(self) except -1 nogil:
        if self.takes_steps:
            (<Learner>(<LinearMachine>self.m).weights).step(self.gradient)
        return 0

    cdef int worst_step(self) noexcept nogil:
        """Where the best sequence leads the best right one most, or else the last step."""
        cdef int t, i, worst = 0
        cdef double most = 0
        cdef Item* items
        for t in range(1, 2 * self.m.sentence.n):
            items, i = self.step(t), 0
            while not items[i].is_right:
                i += 1
            if items[0].score - items[i].score >= most:
                worst, most = t, items[0].score - items[i].score
        return worst

    cdef int update(self, int last, bint perceptron) except -1 nogil:
        """Follow the gradient of the loss among the sequences of that step."""
        cdef Item* items = self.step(last)
        cdef Item* before
        cdef int t, i, j, right = 0
        cdef double total = 0, right_total = 0
        cdef bint notable
        while not items[right].is_right:
            right += 1
        for i in range(self.sizes[last]):
            total += exp(items[i].score - items[0].score)
            right_total += exp(items[i].score - items[right].score) if items[i].is_right else 0
        for i in range(self.sizes[last]):
            if perceptron:
                items[i].gradient = <int>(i == 0) - <int>(i == right)
                continue
            items[i].gradient = exp(items[i].score - items[0].score) / total
            if items[i].is_right:
                items[i].gradient -= exp(items[i].score - items[right].score) / right_total
        # A sequence's gradient goes to each of its actions. What sequences share mostly cancels.
        for t in range(last, 0, -1):
            items, before = self.step(t), self.step(t - 1)
            for j in range(self.sizes[t - 1]):
                notable = False
                for i in range(self.sizes[t]):
                    if items[i].back == j:
                        before[j].gradient += items[i].gradient
                        notable |= fabs(items[i].gradient) > FAINT
                if not notable:
                    continue
                self.look(&before[j].state)
                self.m.score(&before[j].state)
                normalise(self.m.scores, best(self.m.scores), False)
                for i in range(self.m.scores.shape[0]):
                    self.m.scores[i] *= -before[j].gradient
                for i in range(self.sizes[t]):
                    if items[i].back == j:
                        self.m.scores[items[i].action] += items[i].gradient
                self.m.value[0] = before[j].gradient
                self.note()
        return self.follow()

    cdef int learn_steps(
        self, int64_t s, bint perceptron, float dropout, float explore
    ) except -1 nogil:
        """A share `explore` of the steps follows the model, so that it learns to recover."""
        cdef State state
        cdef int a, f, guess, right
        self.m.start(s, 1, &state)
        for _ in range(2 * self.m.sentence.n - 1):
            if self.m.is_forced(&state):
                state = self.m.act(state, 0)
                continue
            self.m.extract(&state)
            for f in range(self.m.keys.shape[0]):
                self.m.keys[f] *= self.draw() >= dropout
            self.m.score(&state)
            self.m.consult_oracle(&state)
            guess, right = best(self.m.scores), best(self.m.right_scores)
            self.loss += normalise(self.m.scores, guess, perceptron)
            self.loss -= normalise(self.m.right_scores, right, perceptron)
            for a in range(self.m.scores.shape[0]):
                self.m.scores[a] -= self.m.right_scores[a]
            self.m.value[0] = 0
            self.note()
            self.follow()
            state = self.m.act(state, guess if self.draw() < explore else right)
        return 0

    cdef inline float draw(self) noexcept nogil:
        """A random number from 0 up to 1."""
        self.draws += GOLDEN
        return (mix(self.draws) >> 40) / <float>(1 << 24)


cdef inline int insert(Item* items, int size, int width, Item item) noexcept nogil:
    """Put an item in its place, after any of the same score, and return the new size."""
    cdef int i = min(size, width - 1)
    while i and items[i - 1].score < item.score:
        items[i] = items[i - 1]
        i -= 1
    items[i] = item
    return min(size + 1, width)


cdef inline int best(float[::1] scores) noexcept nogil:
    return vector_argmax(&scores[0], scores.shape[0])


cdef inline float normalise(float[::1] scores, int best, bint sharp) noexcept nogil:
    """Turn scores into probabilities in place, and return log Z. If `sharp`, the best gets all."""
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
    return top + logf(total)
