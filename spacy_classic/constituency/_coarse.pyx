"""Inside-outside with a small grammar on a dense chart, to find the edges worth refining.

skeleton.py describes the grammar and its two layers. For n words, S symbols and R rules:

    bottom[i, j, A] = sum over k and A -> B C of  p(A -> B C) top[i, k, B] top[k, j, C]
    top[i, j, A]    = sum over A -> B of          p(A -> B) bottom[i, j, B]

The sum over k is taken first, as outer products, so the cost is O(n^3 S^2 + n^2 R). Values are
probabilities, and each cell has a scale in log space. The outside pass hands each node's
posterior down to its edges, and follows only those above the threshold.
"""

cimport cython
from libc.math cimport INFINITY, exp, log, sqrt
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from ._edges cimport Edges, append, cell, to_array
from ..native._products cimport add_outer, add_rows

import numpy as np

cdef float NEGLIGIBLE = 1e-16  # beside a cell's best. Products of two must not be subnormal.
cdef float WORTHY = 5  # a node below so many thresholds seldom has an edge, and is left a dead end

cdef enum:
    TOP, BOTTOM


cdef struct Rule:
    int32_t number, parent, left, right  # the child of a unary rule is `right`, even if it stays
    float weight


@cython.final
cdef class Rules:
    """Some of the rules, grouped by a key. Within a group, parents take turns."""

    cdef const Rule[::1] table
    cdef const int64_t[::1] firsts

    def __init__(self, rules, weights, chosen, keys, int n_keys):
        numbers = np.flatnonzero(chosen & (weights > 0))
        (parents, left, right), keys = rules[numbers].T, keys[numbers]
        order = np.lexsort((right, left, keys))
        columns = [numbers.astype(np.int32), parents, left, np.where(right < 0, parents, right)]
        self.table = np.rec.fromarrays([*columns, weights[numbers]])[order]
        self.firsts = keys[order].searchsorted(np.arange(n_keys + 1)).astype(np.int64)


@cython.final
cdef class CoarseGrammar:
    """The rules in the orders that the chart needs. `Skeleton` has checked them."""

    cdef Rules by_parent, by_tag, by_child
    cdef int n_tags, root, width, columns  # `columns` symbols after the tags can be right children

    def __init__(self, rules, weights, int n_tags):
        parents, left, right = rules.T
        self.n_tags, self.root = n_tags, parents.max()
        self.columns = (right[left >= 0].max(initial=n_tags) - n_tags) // 8 * 8 + 8
        self.width = (max(self.root, n_tags + self.columns) + 7) // 8 * 8
        keys = 2 * parents + (left >= 0)
        self.by_parent = Rules(rules, weights, True, keys, 2 * self.root + 2)
        # A binary rule is filed under its left tag, else its right tag, else with the rest.
        keys = np.where(left < n_tags, left, n_tags + np.minimum(right, n_tags))
        self.by_tag = Rules(rules, weights, left >= 0, keys, 2 * n_tags + 1)
        keys = np.where(right < 0, parents, right)
        self.by_child = Rules(rules, weights, (left < 0) & (parents < self.root), keys, self.root)


@cython.final
cdef class CoarseChart:
    """The arguments are those that `Skeleton.forest` checks."""

    cdef CoarseGrammar grammar
    cdef const int32_t[::1] masks
    cdef const uint8_t[:, ::1] allowed
    cdef int n, n_tags, root, width
    cdef float[:, :, ::1] inside
    cdef double[::1] scales
    cdef float[::1] factors  # of the present cell's split points
    # What `forest` works with
    cdef float[:, :, ::1] mass
    cdef int32_t[:, :, ::1] numbers
    cdef float[:, ::1] sums
    cdef Edges nodes, edges  # a node is its start, end, symbol and layer

    def __init__(self, CoarseGrammar grammar, const float[:, ::1] emissions, masks, allowed):
        self.grammar, self.masks, self.allowed = grammar, masks, allowed
        self.n, self.n_tags = emissions.shape[0], grammar.n_tags
        self.root, self.width = grammar.root, grammar.width
        self.inside = np.zeros((len(masks), 2, self.width), np.float32)
        self.scales = np.full(len(masks), -np.inf)
        self.factors = np.zeros(self.n, np.float32)
        cdef float[:, ::1] pairs = np.zeros((self.width, grammar.columns), np.float32)
        cdef int i, j
        with nogil:
            for j in range(self.n):
                memcpy(&self.inside[cell(j, j + 1), BOTTOM, 0], &emissions[j, 0], 4 * self.n_tags)
                self.finish(cell(j, j + 1), 0)
                for i in reversed(range(j)):
                    if self.masks[cell(i, j + 1)] >= 0:
                        self.combine(i, j + 1, &pairs[0, 0])

    def __dealloc__(self):
        free(self.nodes.items)
        free(self.edges.items)

    cdef inline float* top(self, int i, int j) noexcept nogil:
        return &self.inside[cell(i, j), TOP, 0]

    cdef void combine(self, int i, int j, float* pairs) noexcept nogil:
        cdef double scale = -INFINITY
        cdef const Rule* rules = &self.grammar.by_tag.table[0]
        cdef const int64_t* firsts = &self.grammar.by_tag.firsts[0]
        cdef float* bottom = self.top(i, j) + self.width
        cdef const float* other
        cdef int64_t k, r, columns = self.grammar.columns
        cdef float p
        for k in range(i + 1, j):
            scale = max(scale, self.scales[cell(i, k)] + self.scales[cell(k, j)])
        if scale == -INFINITY:
            return
        self.set_factors(i, j, scale)
        memset(pairs, 0, 4 * (self.root - self.n_tags) * columns)
        for k in range(i + 1, j):
            if self.factors[k] > NEGLIGIBLE:
                add_outer(
                    pairs, columns, self.root - self.n_tags, columns, self.factors[k],
                    self.top(i, k) + self.n_tags, self.top(k, j) + self.n_tags,
                )
        for r in range(firsts[2 * self.n_tags], firsts[2 * self.n_tags + 1]):
            p = pairs[(rules[r].left - self.n_tags) * columns + rules[r].right - self.n_tags]
            bottom[rules[r].parent] += rules[r].weight * p
        # A tag can only be the first word or the last.
        for k in range(self.n_tags):
            p, other = self.factors[i + 1] * self.top(i, i + 1)[k], self.top(i + 1, j)
            for r in range(firsts[k], firsts[k + (p > 0)]):
                bottom[rules[r].parent] += rules[r].weight * p * other[rules[r].right]
            p, other = self.factors[j - 1] * self.top(j - 1, j)[k], self.top(i, j - 1)
            for r in range(firsts[self.n_tags + k], firsts[self.n_tags + k + (p > 0)]):
                bottom[rules[r].parent] += rules[r].weight * p * other[rules[r].left]
        self.finish(cell(i, j), scale)

    cdef inline void set_factors(self, int i, int j, double scale) noexcept nogil:
        """What brings the product of the two cells at each split point to this scale."""
        cdef int k
        for k in range(i + 1, j):
            self.factors[k] = exp(self.scales[cell(i, k)] + self.scales[cell(k, j)] - scale)

    cdef void finish(self, int64_t c, double scale) noexcept nogil:
        """Apply the unary rules, and scale the cell so that its best top symbol has 1."""
        cdef float* top = &self.inside[c, TOP, 0]
        cdef const float* bottom = top + self.width
        cdef const Rule* rules = &self.grammar.by_child.table[0]
        cdef const int64_t* firsts = &self.grammar.by_child.firsts[0]
        cdef const uint8_t* allowed = &self.allowed[self.masks[c], 0]
        cdef float best = 0
        cdef int64_t a, r
        for a in range(self.root):
            if bottom[a]:
                for r in range(firsts[a], firsts[a + 1]):
                    top[rules[r].parent] += allowed[rules[r].number] * rules[r].weight * bottom[a]
        for a in range(self.root):
            best = max(best, top[a])
        if best > 1e-35:
            self.scales[c] = scale + log(best)
            for a in range(2 * self.width):
                top[a] = top[a] / best * (top[a] > NEGLIGIBLE * best)
        else:
            memset(top, 0, 8 * self.width)

    def forest(self, float threshold):
        """Return the nodes and the edges whose posterior is above the threshold."""
        self.mass = np.zeros_like(self.inside)
        self.numbers = np.zeros_like(self.inside, np.int32)
        self.sums = np.zeros((2, self.width), np.float32)
        self.nodes.size = self.edges.size = 0
        cdef const Rule* rules = &self.grammar.by_parent.table[0]
        cdef const int64_t* firsts = &self.grammar.by_parent.firsts[2 * self.root]
        cdef int i, j, r
        cdef float p, total = 0
        with nogil:
            append(&self.nodes, 0, self.n, self.root, TOP)
            for r in range(firsts[0], firsts[1]):
                total += rules[r].weight * self.top(0, self.n)[rules[r].right]
            for r in range(firsts[0], firsts[1]):
                p = rules[r].weight * self.top(0, self.n)[rules[r].right]
                if p > threshold * total:
                    i = self.reach(0, self.n, TOP, rules[r].right, p / total)
                    append(&self.edges, 0, rules[r].number, -1, i)
            for j in reversed(range(1, self.n + 1)):
                for i in range(j):
                    if self.expand_unary(i, j, threshold) and j - i > 1:
                        self.expand_binary(i, j, threshold)
        return to_array(&self.nodes), to_array(&self.edges)

    cdef inline int reach(self, int i, int j, int layer, int symbol, float p) except -1 nogil:
        """Add to a node's posterior, and return its number."""
        cdef int32_t* number = &self.numbers[cell(i, j), layer, symbol]
        if number[0] == 0:
            number[0] = self.nodes.size
            append(&self.nodes, i, j, symbol, layer)
        self.mass[cell(i, j), layer, symbol] += p
        return number[0]

    cdef int expand_unary(self, int i, int j, float threshold) except -1 nogil:
        """Return whether any edge was made."""
        cdef const Rule* rules = &self.grammar.by_parent.table[0]
        cdef const int64_t* firsts = &self.grammar.by_parent.firsts[0]
        cdef int64_t a, r, c = cell(i, j), before = self.edges.size
        cdef float outside, p
        cdef int below
        for a in range(self.root):
            if self.mass[c, TOP, a] > WORTHY * threshold:
                outside = self.mass[c, TOP, a] / self.inside[c, TOP, a]
                for r in range(firsts[2 * a + TOP], firsts[2 * a + TOP + 1]):
                    p = outside * rules[r].weight * self.inside[c, BOTTOM, rules[r].right]
                    if p > threshold and self.allowed[self.masks[c], rules[r].number]:
                        below = self.reach(i, j, BOTTOM, rules[r].right, p)
                        append(&self.edges, self.numbers[c, TOP, a], rules[r].number, -1, below)
        return self.edges.size > before

    cdef int expand_binary(self, int i, int j, float threshold) except -1 nogil:
        cdef const Rule* rules = &self.grammar.by_parent.table[0]
        cdef const int64_t* firsts = &self.grammar.by_parent.firsts[0]
        cdef float* lefts = &self.sums[0, 0]
        cdef float* rights = &self.sums[1, 0]
        cdef int64_t a, r, c = cell(i, j)
        cdef int k, first, last, left, right
        cdef float outside, p
        cdef Rule rule
        # The sums of the cells on each side give a bound that rules out most rules at once.
        self.set_factors(i, j, self.scales[c])
        memset(lefts, 0, 8 * self.width)
        for k in range(i + 1, j):
            p = sqrt(self.factors[k])
            add_rows(self.top(i, k), 0, 1, self.width, 1, &p, lefts)
            add_rows(self.top(k, j), 0, 1, self.width, 1, &p, rights)
        for a in range(self.n_tags, self.root):
            if self.mass[c, BOTTOM, a] <= WORTHY * threshold:
                continue
            outside = self.mass[c, BOTTOM, a] / self.inside[c, BOTTOM, a]
            for r in range(firsts[2 * a + BOTTOM], firsts[2 * a + BOTTOM + 1]):
                rule = rules[r]
                if outside * rule.weight * lefts[rule.left] * rights[rule.right] <= threshold:
                    continue
                first = j - 1 if rule.right < self.n_tags else i + 1
                last = i + 1 if rule.left < self.n_tags else j - 1
                for k in range(first, last + 1):
                    p = self.top(i, k)[rule.left] * self.top(k, j)[rule.right]
                    p *= self.factors[k] * (outside * rule.weight)
                    if p > threshold:
                        left = self.reach(i, k, TOP, rule.left, p)
                        right = self.reach(k, j, TOP, rule.right, p)
                        append(&self.edges, self.numbers[c, BOTTOM, a], rule.number, left, right)
        return 0
