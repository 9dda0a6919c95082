"""One pass of the exchange algorithm. clusters.py has the model.

V words, K classes. The bigrams are a sparse V x V matrix of counts, given by rows and by columns.
"""

from libc.math cimport log
from libc.stdint cimport int32_t, int64_t

import numpy as np

cdef enum:
    TABLED = 16384

cdef double X_LOG_X[TABLED]
for _n in range(1, TABLED):
    X_LOG_X[_n] = _n * log(_n)


cdef inline double f(int64_t n) noexcept nogil:
    return X_LOG_X[n] if n < TABLED else n * log(<double>n)


cdef class Neighbours:
    """The words that follow each word, or those that precede it.

    pairs[c, k] counts the bigrams of a word of class k with a word of class c on this side.
    """

    cdef const int64_t[::1] starts, counts
    cdef const int32_t[::1] neighbours
    cdef int64_t[:, ::1] pairs
    cdef int64_t[::1] totals  # the sum of each column of `pairs`
    # The present word's neighbours: their classes, the count of each, and the sum of those.
    cdef int32_t[::1] seen
    cdef int64_t[::1] by_class
    cdef int64_t n_seen, total, repeats  # `repeats` counts the word beside itself

    def __init__(self, starts, neighbours, counts, pairs):
        self.starts, self.neighbours, self.counts, self.pairs = starts, neighbours, counts, pairs
        self.totals = pairs.sum(axis=0)
        self.seen, self.by_class = np.zeros(len(pairs), np.int32), np.zeros(len(pairs), np.int64)

    cdef void look_at(self, int word, const int32_t* classes) noexcept nogil:
        cdef int64_t i
        cdef int c
        for i in range(self.n_seen):
            self.by_class[self.seen[i]] = 0
        self.n_seen = self.total = self.repeats = 0
        for i in range(self.starts[word], self.starts[word + 1]):
            self.total += self.counts[i]
            if self.neighbours[i] == word:
                self.repeats = self.counts[i]
                continue
            c = classes[self.neighbours[i]]
            if self.by_class[c] == 0:
                self.seen[self.n_seen] = c
                self.n_seen += 1
            self.by_class[c] += self.counts[i]

    cdef void count(self, Neighbours other, int k, int sign) noexcept nogil:
        """Add the word's bigrams to class k, or take them away."""
        cdef int64_t i
        cdef int c
        for i in range(self.n_seen):
            c = self.seen[i]
            self.pairs[c, k] += sign * self.by_class[c]
            other.pairs[k, c] += sign * self.by_class[c]
        self.pairs[k, k] += sign * self.repeats
        self.totals[k] += sign * self.total

    cdef void add_gains(self, double* gains) noexcept nogil:
        """Add what the word would bring to each class, apart from its bigrams inside it."""
        cdef int64_t i, k, n, K = self.totals.shape[0]
        cdef const int64_t* row
        for k in range(K):
            gains[k] -= f(self.totals[k] + self.total) - f(self.totals[k])
        for i in range(self.n_seen):
            row, n = &self.pairs[self.seen[i], 0], self.by_class[self.seen[i]]
            for k in range(K):
                gains[k] += f(row[k] + n) - f(row[k])
            k = self.seen[i]
            gains[k] -= f(row[k] + n) - f(row[k])


def exchange(Neighbours after, Neighbours before, int32_t[::1] classes, int first, int last):
    """Move each of the words first:last to its best class, and return how many moved.

    The cost for a word is K times the number of classes that its neighbours have.
    """
    cdef int K = after.totals.shape[0]
    cdef double[::1] gains = np.empty(K)
    cdef int word, k, best, moved = 0
    cdef int64_t inside
    with nogil:
        for word in range(first, last):
            after.look_at(word, &classes[0])
            before.look_at(word, &classes[0])
            best = classes[word]
            after.count(before, best, -1)
            before.count(after, best, -1)
            for k in range(K):
                inside = after.by_class[k] + before.by_class[k] + after.repeats
                gains[k] = f(after.pairs[k, k] + inside) - f(after.pairs[k, k])
            after.add_gains(&gains[0])
            before.add_gains(&gains[0])
            for k in range(K):
                if gains[k] > gains[best] + 1e-6:
                    best = k
            after.count(before, best, 1)
            before.count(after, best, 1)
            moved += best != classes[word]
            classes[word] = best
    return moved
