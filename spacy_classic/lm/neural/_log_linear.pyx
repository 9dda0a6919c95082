"""The scores and the steps of the log-linear language model. log_linear.py has the equations.

A softmax is over the classes, or over the words of one class. A context's weights for its choices
lie side by side, from a place that the hash of both gives. A hash of 0 is no feature. A word takes
O(templates (classes + the size of its class) + cache).
"""

import numpy as np

cimport cython
from libc.math cimport logf
from libc.stdint cimport int32_t, int64_t, uint64_t

from ...native._hashing cimport GOLDEN, mix
from ...native._matrices cimport kernels
from ...native._vector cimport prefetch

cdef enum:
    DISTANCES = 8  # buckets that double, as those of the ranks do
    RANKS = 18
    KINDS = 4  # whether it has come again since, and whether it followed the word that we follow
    CLASSES = -1

CACHE_SHAPE = (2, KINDS, DISTANCES, RANKS)


cdef inline int bucket(int64_t n, int count) noexcept nogil:
    cdef int k = 0
    while n > 1 and k < count - 1:
        n, k = n >> 1, k + 1
    return k


@cython.final
cdef class Scorer:
    """Word w is choice places[w] of class classes[w]. It is for one thread."""

    cdef float[::1] weights, cache_weights, p
    cdef const int32_t[::1] classes, places, sizes
    cdef int32_t[::1] recent, slots
    cdef int64_t[::1] seen
    cdef int64_t cache, n_recent, stamp
    cdef uint64_t room
    cdef float rate, cache_rate, kept

    def __init__(self, weights, cache_weights, classes, places, sizes, int64_t cache):
        widest = max(len(sizes), sizes.max())
        if not (
            len(weights) > widest and cache_weights.shape == CACHE_SHAPE and cache >= 0
            and classes.min() >= 0 and places.min() >= 0 and (places < sizes[classes]).all()
        ):
            raise ValueError("the classes do not fit the weights")
        self.weights, self.cache_weights = weights, cache_weights.reshape(-1)
        self.classes, self.places, self.sizes, self.cache = classes, places, sizes, cache
        self.p, self.room = np.empty(widest, np.float32), len(weights) - widest
        self.recent, self.slots = np.empty((2, cache + 1), np.int32)
        self.seen = np.zeros(len(classes), np.int64)

    def run(
        self, const int32_t[::1] words, const int32_t[::1] positions, const int64_t[::1] at,
        const uint64_t[:, ::1] contexts, float rate=0, float cache_rate=0, float decay=0,
    ):
        """Return the log probabilities of the words `at` some places, which lie in the text.

        With a rate for the templates and one for the cache, take a step of descent after each.
        """
        cdef int64_t i, word
        cdef int32_t of_class
        self.rate, self.cache_rate, self.kept = rate, cache_rate, 1 - rate * decay
        if contexts.shape[0] != at.shape[0]:
            raise ValueError("the contexts do not fit the places")
        result = np.empty(at.shape[0], np.float32)
        cdef float[::1] log_probs = result
        with nogil:
            for i in range(at.shape[0]):
                word = words[at[i]]
                of_class = self.classes[word]
                self.remember(&words[at[i]], positions[at[i]])
                log_probs[i] = self.choose(contexts[i], CLASSES, of_class)
                log_probs[i] += self.choose(contexts[i], of_class, self.places[word])
        return result

    def probabilities(self, const int32_t[::1] line, const uint64_t[::1] contexts, int of_class):
        """Return a softmax at a line's last place: of a class's words, or for -1 the classes."""
        self.remember(&line[line.shape[0] - 1], line.shape[0] - 1)
        self.rate = 0
        self.choose(contexts, of_class, 0)
        return np.array(self.p[: self.size(of_class)])

    cdef inline int size(self, int of_class) noexcept nogil:
        return self.sizes.shape[0] if of_class == CLASSES else self.sizes[of_class]

    cdef inline float* row(self, uint64_t context, int of_class) noexcept nogil:
        return &self.weights[(mix(context + GOLDEN * (of_class + 2)) >> 32) * self.room >> 32]

    cdef void remember(self, const int32_t* here, int64_t position) noexcept nogil:
        """List the recent words of the line, each with the slot of its weight."""
        cdef int64_t distance, kind
        cdef int32_t word
        self.n_recent, self.stamp = min(position, self.cache), self.stamp + 1
        for distance in range(1, self.n_recent + 1):
            word = here[-distance]
            kind = self.seen[word] == self.stamp
            kind += 2 * (distance < position and here[-distance - 1] == (here - 1)[0])
            self.seen[word], self.recent[distance] = self.stamp, word
            self.slots[distance] = (
                (kind * DISTANCES + bucket(distance, DISTANCES)) * RANKS + bucket(word, RANKS)
            )

    cdef float choose(self, const uint64_t[::1] contexts, int of_class, int choice) noexcept nogil:
        cdef int i, t, n = self.size(of_class)
        cdef float* p = &self.p[0]
        cdef float* row
        cdef float rate = self.rate, kept = self.kept, result
        cdef float* cached = &self.cache_weights[(of_class != CLASSES) * KINDS * DISTANCES * RANKS]
        cdef const int32_t* choices = &self.classes[0] if of_class == CLASSES else &self.places[0]
        if n == 1:
            p[0] = 1
            return 0
        for t in range(contexts.shape[0]):
            if contexts[t]:
                row = self.row(contexts[t], of_class)
                for i in range(0, min(n, 64), 16):
                    prefetch(row + i)
        for i in range(n):
            p[i] = 0
        for t in range(contexts.shape[0]):
            if contexts[t]:
                row = self.row(contexts[t], of_class)
                for i in range(n):
                    p[i] += row[i]
        for t in range(1, self.n_recent + 1):
            if of_class == CLASSES or self.classes[self.recent[t]] == of_class:
                p[choices[self.recent[t]]] += cached[self.slots[t]]
        kernels().softmax(p, 1, n)
        result = logf(p[choice])
        if rate:
            p[choice] -= 1
            for t in range(contexts.shape[0]):
                if contexts[t]:
                    row = self.row(contexts[t], of_class)
                    for i in range(n):
                        row[i] = kept * row[i] - rate * p[i]
            for t in range(1, self.n_recent + 1):
                if of_class == CLASSES or self.classes[self.recent[t]] == of_class:
                    cached[self.slots[t]] -= self.cache_rate * p[choices[self.recent[t]]]
        return result
