"""The table of word pairs, with their probabilities and expected counts in both directions.

Direction 0 generates target words from source words, and direction 1 the other way. Sentence pair s
has the source words sources[starts[s, 0]:starts[s + 1, 0]], and likewise for the target with
column 1. Each side starts with the null word. Its cells, source word by target word, begin at
starts[s, 2].

Each source word has a hash table of its own, so that a sentence's lookups fall close together. Most
find nothing, and a filter of eight bits for each slot turns those away without a branch.
"""

cimport cython
from libc.math cimport exp
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from ..native._bits cimport popcount
from ..native._vector cimport prefetch

import numpy as np

cdef double SPARE = 1e6  # empty slots make lookups faster, but a large table cannot afford many
# Adding this rounds a count to a multiple of 2^-26. Sums of those are exact up to 134 million,
# and so do not depend on who adds up which of them.
cdef double ROUNDER = 2.0**26
cdef int64_t AHEAD = 24  # how many lookups early their memory is fetched


cdef struct Entry:
    int32_t target  # or -1
    float forward, reverse


cdef struct Lookup:
    int32_t cell, source, target, slot


cdef inline int64_t spread(int32_t f, int64_t n_slots) noexcept nogil:
    """A word's bit in the filter of a row."""
    return (<uint64_t>(<uint32_t>f * 2654435769U) * n_slots) >> 29


cdef void add_counts(
    double[:, ::1] totals, const int32_t[::1] slots, const float[:, :] counts
) noexcept:
    cdef int64_t k
    with nogil:
        for k in range(slots.shape[0]):
            prefetch(&totals[max(slots[min(k + AHEAD, slots.shape[0] - 1)], 0), 0])
            if slots[k] >= 0:
                totals[slots[k], 0] += (counts[0, k] + ROUNDER) - ROUNDER
                totals[slots[k], 1] += (counts[1, k] + ROUNDER) - ROUNDER


@cython.final
cdef class PairTable:
    """Source word e pairs with targets[firsts[e]:firsts[e + 1]]. A pair's place is its slot."""

    cdef const int64_t[::1] rows
    cdef Entry[::1] entries
    cdef uint8_t[::1] filter
    cdef double[:, ::1] counts
    cdef int n_targets

    def __init__(
        self, const int64_t[::1] firsts, const int32_t[::1] targets, counts, int n_targets
    ):
        room = np.clip(1 + SPARE / (targets.shape[0] + 1), 1.15, 3)
        sizes = (np.diff(firsts) * room).astype(np.int64) + 1
        self.rows, self.n_targets = np.concatenate([[0], np.cumsum(sizes)]), n_targets
        entries = np.zeros(sizes.sum(), "i4,f4,f4")
        entries["f0"] = -1
        self.entries, self.counts = entries, np.zeros((len(entries), 2))
        self.filter = np.zeros(len(entries), np.uint8)
        cdef const float[:, ::1] given = counts
        cdef int64_t e, i, slot, bit
        with nogil:
            for e in range(firsts.shape[0] - 1):
                for i in range(firsts[e], firsts[e + 1]):
                    bit = 8 * self.rows[e] + spread(targets[i], self.rows[e + 1] - self.rows[e])
                    self.filter[bit >> 3] |= 1 << (bit & 7)
                    slot = self.place(e, targets[i])
                    self.entries[slot].target = targets[i]
                    if given is not None:
                        self.counts[slot, 0], self.counts[slot, 1] = given[i, 0], given[i, 1]

    def __reduce__(self):
        """A copy has the same slots and probabilities, and no counts."""
        entries = np.asarray(self.entries).view(np.uint8)
        return copied, (np.asarray(self.rows), entries, np.asarray(self.filter), self.n_targets)

    cdef inline int64_t place(self, int64_t e, int32_t f) noexcept nogil:
        """The slot that has the pair, or else an empty one."""
        cdef int64_t first = self.rows[e], last = self.rows[e + 1]
        cdef int64_t slot = first + (spread(f, last - first) >> 3)
        while self.entries[slot].target != f and self.entries[slot].target >= 0:
            slot = slot + 1 if slot + 1 < last else first
        return slot

    def refine(
        self, const int32_t[::1] sources, const int32_t[::1] targets, const int64_t[:, ::1] starts,
        const float[:, ::1] source_terms, const float[:, ::1] target_terms, float[:, ::1] p,
    ):
        """Set p[direction, cell] to the pair's probability + back-off(given) share(generated) p.

        The terms are each token's back-off weight, and then its share. Return each cell's slot,
        or -1.
        """
        result = np.full(p.shape[1], -1, np.int32)
        cdef int32_t[::1] slots = result
        cdef Lookup[::1] passed = np.empty(np.diff(starts[:, 2]).max(initial=0) + 1, "i4,i4,i4,i4")
        cdef int64_t s, i, j, k, m, n, bit, size, slot, c = 0
        cdef float back_off, share
        cdef Lookup lookup
        cdef const int32_t* words
        cdef const uint8_t* bits
        cdef const float* back_offs
        cdef const float* shares
        cdef float* forward
        cdef float* reverse
        with nogil:
            for s in range(starts.shape[0] - 1):
                m, words = starts[s + 1, 1] - starts[s, 1], &targets[starts[s, 1]]
                back_offs, shares = &target_terms[0, starts[s, 1]], &target_terms[1, starts[s, 1]]
                n = 0
                for i in range(starts[s, 0], starts[s + 1, 0]):
                    forward, reverse = &p[0, c], &p[1, c]
                    back_off, share = source_terms[0, i], source_terms[1, i]
                    for j in range(m):
                        forward[j] *= back_off * shares[j]
                        reverse[j] *= share * back_offs[j]
                    slot = self.rows[sources[i]]
                    size, bits = self.rows[sources[i] + 1] - slot, &self.filter[slot]
                    for j in range(m):
                        bit = spread(words[j], size)
                        passed[n] = Lookup(c + j, sources[i], words[j], slot + (bit >> 3))
                        n += (bits[bit >> 3] >> (bit & 7)) & 1
                    c += m
                for k in range(n):
                    prefetch(&self.entries[passed[min(k + AHEAD, n - 1)].slot])
                    lookup = passed[k]
                    slot = self.place(lookup.source, lookup.target)
                    slots[lookup.cell] = slot if self.entries[slot].target >= 0 else -1
                    p[0, lookup.cell] += self.entries[slot].forward
                    p[1, lookup.cell] += self.entries[slot].reverse
        return result

    def add(self, const int32_t[::1] slots, const float[:, :] counts):
        """Add counts[direction, k] to the slot k, unless that is -1."""
        add_counts(self.counts, slots, counts)

    def sums(self, parts):
        """Return the slots and the counts of many (slots, counts) as one, with little to send.

        The sums are exact. Most fit in a float32, and a slot comes again with what is left over.
        """
        cdef double[:, ::1] totals = np.zeros((self.entries.shape[0], 2))
        cdef const int32_t[::1] places
        cdef const float[:, :] counts
        for places, counts in parts:
            add_counts(totals, places, counts)
        left = np.asarray(totals)
        slots = np.flatnonzero(left[:, 0] + left[:, 1]).astype(np.int32)
        left, all_slots, all_counts = left.take(slots, axis=0), [], []
        while len(slots) or not all_slots:
            all_slots.append(slots)
            all_counts.append(left.astype(np.float32))
            left -= all_counts[len(all_counts) - 1]
            inexact = np.flatnonzero((left[:, 0] != 0) | (left[:, 1] != 0))
            slots, left = slots[inexact], left.take(inexact, axis=0)
        return np.concatenate(all_slots), np.concatenate(all_counts).T

    def totals(self):
        """Return each source word's count in direction 0, and each target word's in direction 1."""
        result = np.zeros(self.rows.shape[0] - 1), np.zeros(self.n_targets + 1)
        cdef double[::1] by_source = result[0], by_target = result[1]
        cdef int64_t e, slot
        with nogil:
            for e in range(by_source.shape[0]):
                for slot in range(self.rows[e], self.rows[e + 1]):
                    by_source[e] += self.counts[slot, 0]
                    by_target[self.entries[slot].target + 1] += self.counts[slot, 1]
        return result[0], result[1][1:]

    def estimate(self, const double[::1] by_source, const double[::1] by_target, double sparsity):
        """Set each probability to its count times its given word's factor, and clear the counts.

        With `sparsity` a, exp(digamma(count + a)) stands for the count.
        """
        cdef int64_t e, slot
        cdef Entry* entry
        with nogil:
            for e in range(by_source.shape[0]):
                for slot in range(self.rows[e], self.rows[e + 1]):
                    entry = &self.entries[slot]
                    if entry.target >= 0:
                        entry.forward = weight(self.counts[slot, 0], sparsity) * by_source[e]
                        entry.reverse = weight(self.counts[slot, 1], sparsity)
                        entry.reverse *= by_target[entry.target]
                        self.counts[slot, 0] = self.counts[slot, 1] = 0

    def above(self, const double[::1] source_floors, const double[::1] target_floors):
        """Return firsts, targets and counts of the pairs above a floor in either direction."""
        cdef int64_t[::1] firsts = np.zeros(self.rows.shape[0], np.int64)
        # Memory that is never written to is not taken from the system.
        cdef int32_t[::1] targets = np.empty(self.entries.shape[0], np.int32)
        cdef float[:, ::1] counts = np.empty((self.entries.shape[0], 2), np.float32)
        cdef int64_t e, slot, n = 0
        cdef int32_t f
        with nogil:
            for e in range(source_floors.shape[0]):
                for slot in range(self.rows[e], self.rows[e + 1]):
                    f = self.entries[slot].target
                    if f >= 0 and (
                        self.counts[slot, 0] > source_floors[e]
                        or self.counts[slot, 1] > target_floors[f]
                    ):
                        targets[n] = f
                        counts[n, 0], counts[n, 1] = self.counts[slot, 0], self.counts[slot, 1]
                        n += 1
                firsts[e + 1] = n
        return np.asarray(firsts), np.asarray(targets)[:n], np.asarray(counts)[:n]

    def has(self, const int32_t[::1] sources, const int32_t[::1] targets):
        """Return whether each source word and the target word beside it are a pair."""
        result = np.empty(sources.shape[0], bool)
        cdef uint8_t[::1] found = result
        cdef int64_t i
        with nogil:
            for i in range(sources.shape[0]):
                found[i] = self.entries[self.place(sources[i], targets[i])].target >= 0
        return result


def copied(rows, entries, filter, n_targets):
    """Return the table that `PairTable.__reduce__` took apart."""
    cdef PairTable table = PairTable.__new__(PairTable)
    table.rows, table.filter, table.n_targets = rows, np.require(filter, None, "W"), n_targets
    table.entries = np.require(entries, None, "W").view("i4,f4,f4")
    table.counts = np.zeros((len(filter), 2))
    return table


cdef inline double weight(double count, double sparsity) noexcept nogil:
    return count if sparsity == 0 or count == 0 else discounted(count + sparsity)


cdef inline double discounted(double x) noexcept nogil:
    """exp(digamma(x)), by a series for x + 3 and digamma(x + 1) = digamma(x) + 1 / x."""
    cdef double y = x + 2.5, shifted = y + 1 / (24 * y) - 37 / (5760 * y * y * y)
    return shifted * exp(-(3 * x * x + 6 * x + 2) / (x * (x + 1) * (x + 2)))


def exp_digamma(const double[::1] x):
    """Return exp(digamma(x)) for each x."""
    cdef double[::1] result = np.empty(x.shape[0])
    cdef int64_t i
    for i in range(x.shape[0]):
        result[i] = discounted(x[i])
    return np.asarray(result)


def cooccurring(
    const int32_t[::1] sources, const int32_t[::1] targets, const int64_t[:, ::1] starts,
    int n_sources, int n_targets,
):
    """Return firsts and targets: for each source word, the words that share a pair with it."""
    cdef int64_t[::1] ends = np.cumsum(np.bincount(sources, minlength=n_sources))
    cdef int32_t[::1] sentences = np.empty(sources.shape[0], np.int32)  # those of each word in turn
    cdef int64_t[::1] firsts = np.zeros(n_sources + 1, np.int64)
    cdef int32_t[::1] seen_with = np.full(n_targets, -1, np.int32)
    cdef int32_t[::1] found = np.empty(n_targets + 1, np.int32)
    cdef int64_t s, i, j, n = 0, last = sources.shape[0] - 1
    cdef int32_t e, f
    with nogil:
        for s in reversed(range(starts.shape[0] - 1)):
            for i in range(starts[s, 0], starts[s + 1, 0]):
                ends[sources[i]] -= 1
                sentences[ends[sources[i]]] = s
    for e in range(n_sources):
        if n + n_targets >= found.shape[0]:
            found = np.concatenate([found[:n], np.empty(n + n_targets + 1, np.int32)])
        with nogil:
            s = -1
            for i in range(ends[e], ends[e + 1] if e + 1 < n_sources else sources.shape[0]):
                prefetch(&starts[sentences[min(i + AHEAD, last)], 1])
                j = starts[sentences[min(i + AHEAD // 2, last)], 1]
                prefetch(&targets[j])
                prefetch(&targets[min(j + 16, targets.shape[0] - 1)])
                if sentences[i] == s:  # the word is there twice
                    continue
                s = sentences[i]
                for j in range(starts[s, 1], starts[s + 1, 1]):
                    found[n] = f = targets[j]
                    n += seen_with[f] != e
                    seen_with[f] = e
        firsts[e + 1] = n
    return np.asarray(firsts), np.asarray(found)[:n]


def likeness(
    const uint64_t[::1] sources, const uint64_t[::1] targets, const int64_t[:, ::1] starts,
    const float[::1] source_priors, const float[::1] target_priors, const float[:, ::1] bonus,
):
    """Return p[direction, cell]: the generated word's prior, plus a bonus for a like spelling.

    Words are sets of letter pairs. bonus[sum of their sizes, size of their intersection].
    """
    result = np.empty((2, starts[starts.shape[0] - 1, 2] - starts[0, 2]), np.float32)
    cdef float[:, ::1] p = result
    cdef int32_t[::1] sizes = np.empty(targets.shape[0], np.int32)
    cdef int64_t s, i, j, first, m, size, c = 0
    cdef uint64_t letters
    cdef float extra, prior
    cdef float* forward
    cdef float* reverse
    with nogil:
        for j in range(targets.shape[0]):
            sizes[j] = popcount(targets[j])
        for s in range(starts.shape[0] - 1):
            first, m = starts[s, 1], starts[s + 1, 1] - starts[s, 1]
            for i in range(starts[s, 0], starts[s + 1, 0]):
                letters, size = sources[i], popcount(sources[i])
                forward, reverse, prior = &p[0, c], &p[1, c], source_priors[i]
                memcpy(forward, &target_priors[first], 4 * m)
                for j in range(m):
                    reverse[j] = prior
                for j in range(m if size else 0):
                    extra = bonus[size + sizes[first + j], popcount(letters & targets[first + j])]
                    forward[j] += extra
                    reverse[j] += extra
                c += m
    return result
