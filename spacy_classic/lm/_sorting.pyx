"""Sorting and merging n-grams, which are the rows of int32[N, n], by their first word and so on."""

from libc.stdint cimport int32_t, int64_t

import numpy as np


cdef inline int64_t compare(const int32_t* a, const int32_t* b, int64_t n) noexcept nogil:
    """Below 0 if a's first n words come before b's, 0 if they are the same, or else above 0."""
    cdef int64_t i
    for i in range(n):
        if a[i] != b[i]:
            return a[i] - b[i]
    return 0


def is_rising(const int32_t[:, ::1] ngrams):
    """Say whether the n-grams are sorted, with none of them twice."""
    cdef int64_t i = 1, size = ngrams.shape[0]
    with nogil:
        while i < size and compare(&ngrams[i - 1, 0], &ngrams[i, 0], ngrams.shape[1]) < 0:
            i += 1
    return i >= size


def sorted_order(const int32_t[:, ::1] ngrams, int64_t n_words):
    """Return the stable order of n-grams whose ids are below `n_words`, in O(n (N + n_words)).

    This is a radix sort: a counting sort by each word in turn, from the last.
    """
    cdef int64_t i, column, size = ngrams.shape[0]
    cdef int32_t[::1] order = np.arange(size, dtype=np.int32), spare = np.empty(size, np.int32)
    cdef int32_t[::1] words = np.empty(size, np.int32), starts
    for column in reversed(range(ngrams.shape[1])):
        starts = np.zeros(n_words + 1, np.int32)
        with nogil:
            for i in range(size):
                words[i] = ngrams[order[i], column]
            for i in range(size):
                starts[words[i] + 1] += 1
            for i in range(n_words):
                starts[i + 1] += starts[i]
            for i in range(size):
                spare[starts[words[i]]] = order[i]
                starts[words[i]] += 1
        order, spare = spare, order
    return np.asarray(order)


def find_contexts(const int32_t[:, ::1] ngrams, const int32_t[:, ::1] shorter):
    """Return the row of `shorter` that each n-gram starts with, or -1, by merging the two.

    Both are sorted, and `shorter` has one column less.
    """
    result = np.full(ngrams.shape[0], -1, np.int32)
    cdef int32_t[::1] contexts = result
    cdef int64_t i = 0, j = 0, difference
    with nogil:
        while i < ngrams.shape[0] and j < shorter.shape[0]:
            difference = compare(&ngrams[i, 0], &shorter[j, 0], shorter.shape[1])
            contexts[i] = -1 if difference else j
            i += difference <= 0
            j += difference > 0
    return result
