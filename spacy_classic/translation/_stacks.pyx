"""The stack decoder. Stack k holds the hypotheses that have translated k source words."""

import numpy as np

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, uint64_t
from libc.stdlib cimport abs, free
from libc.string cimport memcpy, memset

from ..native._hashing cimport mix
from ..native._memory cimport resized
from ..lm._trie cimport BOS, EOS, Node, Trie, step

# Once a stack is full, an option is not scored unless a context that raises its log10 probability
# by this much would get it in.
cdef float SLACK = 2.0

cdef enum:
    LONGEST = 64  # the words that `covered` has bits for

cdef enum:
    MONOTONE, SWAP, DISCONTINUOUS
    NEXT  # where the orientations towards the next phrase start, among an option's six

cdef struct Arc:
    int32_t source, target, option, jump
    float lm, score  # the score is that of the best path through the arc, up to its target

cdef struct Hypothesis:  # those that agree in the first four are recombined
    uint64_t covered
    int32_t state, end, last  # the last option, if orientations are scored, or else -1
    int32_t start, arc
    float score, future

ARC = np.dtype(
    [(name, "i4") for name in ("source", "target", "option", "jump")]
    + [("lm", "f4"), ("score", "f4")]
)


cdef class StackDecoder:
    """The search for one sentence. Option o covers spans[o], and those of a span are adjacent.

    `turns` is float32[options, 6], the weighted scores of their orientations, or None.
    """

    cdef const int32_t[::1] ngrams, firsts, targets
    cdef const int32_t[:, ::1] nodes
    cdef const float[::1] scores
    cdef const float[:, ::1] turns
    cdef float[::1] estimates, best_previous, best_next, best
    cdef Trie trie
    cdef int n, beam, limit, n_best
    cdef float jump_weight
    cdef bint closes, whole, has_turns
    cdef int32_t options[LONGEST][LONGEST + 1][2]
    cdef float future[LONGEST + 1][LONGEST + 1]
    cdef int32_t stacks[LONGEST + 2]  # where each starts among the hypotheses
    cdef Hypothesis* hypotheses
    cdef Arc* arcs
    cdef int32_t* slots  # a hash table of the stack that is being filled
    cdef int32_t n_hypotheses, n_arcs, room, n_slots

    def __init__(self, ngrams, nodes, const int32_t[:, ::1] spans, scores, turns, firsts, targets):
        cdef int32_t option, state, i
        cdef int32_t* run
        self.ngrams, self.nodes, self.firsts, self.targets = ngrams, nodes, firsts, targets
        self.trie = Trie(&self.ngrams[0], <const Node*>&self.nodes[0, 0])
        self.scores, self.estimates = scores, scores.copy()
        self.has_turns = turns is not None
        self.turns = turns = turns if self.has_turns else np.zeros((len(scores), 6), np.float32)
        self.best_previous = np.maximum.reduce(turns.T[:NEXT].copy())
        self.best_next = np.maximum.reduce(turns.T[NEXT:].copy())
        for option in range(spans.shape[0]):
            state = -1
            for i in range(self.firsts[option], self.firsts[option + 1]):
                self.estimates[option] += step(self.trie, &state, self.targets[i])
            run = self.options[spans[option, 0]][spans[option, 1]]
            run[0], run[1] = run[0] if run[1] else option, option + 1
            self.n = max(self.n, spans[option, 1])
        self.estimate_future()

    def __dealloc__(self):
        free(self.hypotheses)
        free(self.arcs)
        free(self.slots)

    def search(self, int beam, int limit, float jump_weight, bint opens, bint closes, bint whole):
        """Return the arcs, all that were kept if `whole`. They lead from 0 to the highest target.

        `opens` and `closes` say whether the words start and end a sentence.
        """
        cdef int k
        self.beam, self.limit, self.jump_weight = beam, limit, jump_weight
        self.closes, self.whole, self.best = closes, whole, np.empty(beam, np.float32)
        with nogil:
            self.make_room()
            self.hypotheses[0] = Hypothesis(0, BOS if opens else -1, 0, -1, -1, -1, 0, 0)
            self.n_hypotheses = self.stacks[1] = 1
            for k in range(1, self.n + 1):
                self.fill(k)
        arcs = np.empty(self.n_arcs, ARC)
        cdef unsigned char[::1] data = arcs.view(np.uint8)
        if self.n_arcs:
            memcpy(&data[0], self.arcs, self.n_arcs * sizeof(Arc))
        return arcs

    cdef void estimate_future(self) noexcept:
        """The best score of each span, with no context, no jump and the best orientations."""
        cdef int start, end, i
        cdef float best
        for end in range(1, self.n + 1):
            for start in range(end - 1, -1, -1):
                best = -INFINITY
                for i in range(self.options[start][end][0], self.options[start][end][1]):
                    best = max(best, self.estimates[i] + self.best_previous[i] + self.best_next[i])
                for i in range(start + 1, end):
                    best = max(best, self.future[start][i] + self.future[i][end])
                self.future[start][end] = best

    cdef int fill(self, int k) except -1 nogil:
        """Extend the survivors of each earlier stack by a phrase that brings them to k words."""
        cdef int length, h, start, gap
        cdef Hypothesis old
        self.n_best = 0
        self.rehash(k, 1024)
        for length in range(k, 0, -1):
            for h in range(self.stacks[k - length], self.stacks[k - length + 1]):
                old, gap = self.hypotheses[h], 0
                if old.future == -INFINITY:
                    continue
                while old.covered >> gap & 1:
                    gap += 1
                for start in range(gap, self.n - length + 1):
                    if start > gap and start + length - gap > self.limit:
                        break  # there would be no way back to the gap
                    if abs(start - old.end) <= self.limit:
                        self.expand(k, h, start, start + length)
        self.stacks[k + 1] = self.n_hypotheses
        self.prune(k)
        return 0

    cdef int expand(self, int k, int h, int start, int end) except -1 nogil:
        cdef Hypothesis new, old = self.hypotheses[h]
        cdef uint64_t span = ~(<uint64_t>0) >> (LONGEST - end + start) << start
        cdef int option, i, jump = abs(start - old.end)
        cdef int turn = MONOTONE if jump == 0 else SWAP if end == old.start else DISCONTINUOUS
        cdef int closing = NEXT + (MONOTONE if end == self.n else DISCONTINUOUS)
        cdef float lm, future, turns, base = old.score + self.jump_weight * jump
        if old.covered & span or not self.options[start][end][1]:
            return 0
        new.covered, new.start, new.end = old.covered | span, start, end if k < self.n else 0
        future = self.future_of(new.covered, end)
        if future == -INFINITY:
            return 0
        if old.last >= 0:
            base += self.turns[old.last, NEXT + turn]
        for option in range(self.options[start][end][0], self.options[start][end][1]):
            turns, new.future = self.turns[option, turn], future
            if k < self.n:
                new.future += self.best_next[option]
            else:
                turns += self.turns[option, closing]
            if base + turns + self.estimates[option] + SLACK + new.future < self.threshold():
                continue
            new.state, lm = old.state, 0
            new.last = option if self.has_turns and k < self.n else -1
            for i in range(self.firsts[option], self.firsts[option + 1]):
                lm += step(self.trie, &new.state, self.targets[i])
            if k == self.n:
                lm += step(self.trie, &new.state, EOS) if self.closes else 0
                new.state = -1
            new.score = base + turns + self.scores[option] + lm
            if new.score + new.future >= self.threshold():
                self.add(k, new, Arc(h, 0, option, jump, lm, new.score))
        return 0

    cdef float future_of(self, uint64_t covered, int position) noexcept nogil:
        """For each run of words that are left, its estimate and the jump to it."""
        cdef int start = 0, end
        cdef float total = 0
        for end in range(self.n + 1):
            if end == self.n or covered >> end & 1:
                if start < end:
                    total += self.future[start][end] + self.jump_weight * abs(start - position)
                    position = end
                start = end + 1
        return total

    cdef int add(self, int k, Hypothesis new, Arc arc) except -1 nogil:
        self.make_room()
        cdef int32_t* slot = self.slot(&new)
        cdef bint is_new = slot[0] == 0
        if is_new:
            slot[0] = self.n_hypotheses
            self.n_hypotheses += 1
            self.rank(new.score + new.future)
        arc.target = slot[0]
        cdef Hypothesis* kept = &self.hypotheses[arc.target]
        cdef bint is_best = is_new or new.score > kept.score
        if is_new or self.whole:
            new.arc = self.n_arcs
            self.n_arcs += 1
        else:
            new.arc = kept.arc
        if is_best or self.whole:
            self.arcs[new.arc] = arc
        if is_best:
            kept[0] = new
        if 2 * (self.n_hypotheses - self.stacks[k]) > self.n_slots:
            self.rehash(k, 4 * self.n_slots)
        return 0

    cdef void prune(self, int k) noexcept nogil:
        """Mark all but the best as having no future. Of equals, the first are kept."""
        cdef int h, n_equal = 0
        cdef float total
        self.n_best = 0
        for h in range(self.stacks[k], self.stacks[k + 1]):
            self.rank(self.hypotheses[h].score + self.hypotheses[h].future)
        for h in range(self.stacks[k], self.stacks[k + 1]):
            total = self.hypotheses[h].score + self.hypotheses[h].future
            n_equal += total == self.threshold()
            if total < self.threshold() or (total == self.threshold() and n_equal > self.beam):
                self.hypotheses[h].future = -INFINITY

    cdef inline float threshold(self) noexcept nogil:
        return self.best[0] if self.n_best == self.beam else -INFINITY

    cdef void rank(self, float total) noexcept nogil:
        """`best` is a heap of the stack's highest totals, with the lowest of them first."""
        cdef int i = self.n_best, j
        if self.n_best < self.beam:
            self.n_best += 1
            while i and self.best[(i - 1) // 2] > total:
                self.best[i], i = self.best[(i - 1) // 2], (i - 1) // 2
            self.best[i] = total
        elif total > self.best[0]:
            i = 0
            while (j := 2 * i + 1) < self.beam:
                j += j + 1 < self.beam and self.best[j + 1] < self.best[j]
                if self.best[j] >= total:
                    break
                self.best[i], i = self.best[j], j
            self.best[i] = total

    cdef int32_t* slot(self, const Hypothesis* new) noexcept nogil:
        cdef uint64_t i = mix(mix(new.covered) + (<uint64_t>new.state << 8) + new.end)
        cdef const Hypothesis* old
        i = (i + <uint64_t>(new.last + 1) * 40503) & (self.n_slots - 1)
        while self.slots[i]:
            old = &self.hypotheses[self.slots[i]]
            if old.covered == new.covered and old.state == new.state and old.end == new.end:
                if old.last == new.last:
                    break
            i = (i + 1) & (self.n_slots - 1)
        return &self.slots[i]

    cdef int rehash(self, int k, int n_slots) except -1 nogil:
        cdef int32_t h
        self.slots, self.n_slots = <int32_t*>resized(self.slots, n_slots * sizeof(int32_t)), n_slots
        memset(self.slots, 0, n_slots * sizeof(int32_t))
        for h in range(self.stacks[k], self.n_hypotheses):
            self.slot(&self.hypotheses[h])[0] = h
        return 0

    cdef int make_room(self) except -1 nogil:
        """Each hypothesis but the first has an arc."""
        if self.n_arcs + 2 > self.room:
            self.room = 2 * self.room + 4096
            self.arcs = <Arc*>resized(self.arcs, self.room * sizeof(Arc))
            self.hypotheses = <Hypothesis*>resized(self.hypotheses, self.room * sizeof(Hypothesis))
        return 0
