"""Inside-outside with a small grammar, to find the edges worth refining.

skeleton.py describes the grammar and its two layers. For n words, S symbols and R rules:

    bottom[i, j, A] = sum over k and A -> B C of  p(A -> B C) top[i, k, B] top[k, j, C]
    top[i, j, A]    = sum over A -> B of          p(A -> B) bottom[i, j, B]

bottom[i, j, A] is then multiplied by begins[i, A] ends[j - 1, A], and left out where that is below
a floor. Only a cell that has some symbol left takes any time or memory. The sum over k is taken
first, as outer products, so the cost is O(n^3 S^2 + n^2 R) at worst.

Values are probabilities, and each cell has a scale in log space. The outside pass hands each node's
posterior down to its edges, and follows only those above the threshold.
"""

cimport cython
from libc.math cimport expf, logf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from ._edges cimport Edges, append, cell, to_array
from ..native._memory cimport resized
from ..native._products cimport add_scaled

import numpy as np

cdef float NEGLIGIBLE = 1e-16  # beside a cell's best. Products of two must not be subnormal.
cdef float WORTHY = 5  # a node below so many thresholds seldom has an edge, and is left a dead end

cdef enum:
    TOP, BOTTOM

cdef struct Rule:
    int32_t number, parent, left, right  # the child of a unary rule is `right`, even if it stays
    float weight

cdef struct Cell:  # each is followed by the arrays below, which have a place for each symbol
    float scale
    int32_t n_symbols  # in the top layer
    int32_t low, high  # those that can be a right child lie between these multiples of 8
    bint is_reached  # by the outside pass

cdef enum:  # the inside values, posteriors and nodes of both layers; and a list of the top symbols
    INSIDE = 0
    MASS = 2
    NODES = 4
    SYMBOLS = 6
    N_ARRAYS

cdef struct Split:
    Cell* left
    Cell* right
    int point
    float factor  # which brings the product of the two to the scale of the cell that they make


@cython.final
cdef class Rules:
    """Some of the rules, grouped by a key."""

    cdef const Rule[::1] table
    cdef const int32_t[::1] firsts

    def __init__(self, rules, weights, chosen, keys, int n_keys):
        numbers = np.flatnonzero(chosen & (weights > 0))
        (parents, left, right), keys = rules[numbers].T, keys[numbers]
        order = np.lexsort((right, left, keys))
        columns = [numbers.astype(np.int32), parents, left, np.where(right < 0, parents, right)]
        self.table = np.rec.fromarrays([*columns, weights[numbers]])[order]
        self.firsts = keys[order].searchsorted(np.arange(n_keys + 1)).astype(np.int32)


@cython.final
cdef class CoarseGrammar:
    """The rules in the orders that the chart needs. `Skeleton` has checked them."""

    cdef Rules binary  # by the parent and the left child
    cdef Rules by_parent, by_child  # the unary ones
    cdef const uint8_t[::1] can_be_right
    cdef int n_tags, root, width

    def __init__(self, rules, weights, int n_tags):
        parents, left, right = rules.T
        self.n_tags, self.root = n_tags, parents.max()
        self.width = self.root // 8 * 8 + 8
        self.can_be_right = np.isin(np.arange(self.root), right[left >= 0])
        keys = (parents - n_tags) * self.root + left
        self.binary = Rules(rules, weights, left >= 0, keys, (self.root - n_tags) * self.root)
        self.by_parent = Rules(rules, weights, left < 0, parents, self.root + 1)
        keys = np.where(right < 0, parents, right)
        self.by_child = Rules(rules, weights, (left < 0) & (parents < self.root), keys, self.root)


@cython.final
cdef class CoarseChart:
    """The chart of each of some sentences in turn. `Skeleton.forest` checks the arguments."""

    cdef CoarseGrammar grammar
    cdef const float[:, ::1] emissions, begins, ends
    cdef const int32_t[::1] masks
    cdef const uint8_t[:, ::1] allowed
    cdef float floor, threshold
    cdef int n_tags, root, width
    cdef Edges nodes, edges  # a node is its start, end, symbol and layer
    # The present sentence
    cdef int first, n
    cdef int32_t* places  # of each span's Cell among those in `memory`, or -1
    cdef char* memory
    cdef int64_t n_cells, room, cell_size
    # The present cell
    cdef Split* splits
    cdef float[:, ::1] pairs
    cdef int32_t[:, ::1] lists  # its parents, its left children, their flags, its start's parents

    def __init__(self, CoarseGrammar grammar, emissions, begins, ends, float floor, masks, allowed):
        self.grammar, self.emissions, self.begins, self.ends = grammar, emissions, begins, ends
        self.floor, self.masks, self.allowed = floor, masks, allowed
        self.n_tags, self.root, self.width = grammar.n_tags, grammar.root, grammar.width
        self.cell_size = 32 + 4 * N_ARRAYS * self.width
        self.pairs = np.empty((self.width, self.width), np.float32)
        self.lists = np.zeros((4, self.width), np.int32)

    def __dealloc__(self):
        free(self.nodes.items)
        free(self.edges.items)
        free(self.places)
        free(self.memory)
        free(self.splits)

    def forest(self, const int64_t[::1] offsets, int longest, float threshold):
        """Return the nodes and the edges whose posterior is above the threshold.

        The first nodes are the sentences' roots, and words are counted among all of them.
        """
        cdef int s
        self.threshold = threshold
        with nogil:
            for s in range(offsets.shape[0] - 1):
                append(&self.nodes, offsets[s], offsets[s + 1], self.root, TOP)
            for s in range(offsets.shape[0] - 1):
                self.first, self.n = offsets[s], offsets[s + 1] - offsets[s]
                if self.n <= longest:
                    self.fill()
                    self.expand(s)
        return to_array(&self.nodes), to_array(&self.edges)

    cdef inline Cell* at(self, int i, int j) noexcept nogil:
        cdef int64_t place = self.places[cell(i, j)]
        return <Cell*>(self.memory + place * self.cell_size) if place >= 0 else NULL

    cdef inline float* array(self, Cell* c, int which) noexcept nogil:
        return <float*>(<char*>c + 32) + which * self.width

    cdef inline const uint8_t* mask(self, int i, int j) noexcept nogil:
        """Which rules a span allows, or NULL for all."""
        if self.masks is None:
            return NULL
        return &self.allowed[self.masks[cell(i, j)], 0]

    cdef int fill(self) except -1 nogil:
        cdef int i, j, a, n_hopeful, n_parents, n = self.n, first = self.first
        cdef int32_t* parents = &self.lists[0, 0]
        cdef int32_t* hopeful = &self.lists[3, 0]
        cdef const float* ends
        cdef Cell* c
        self.places = <int32_t*>resized(self.places, 2 * <int64_t>n * (n + 1))
        self.splits = <Split*>resized(self.splits, n * sizeof(Split))
        self.n_cells = 0
        memset(self.places, 255, 2 * <int64_t>n * (n + 1))
        for i in reversed(range(n)):
            c = self.blank()
            memcpy(self.array(c, INSIDE + BOTTOM), &self.emissions[first + i, 0], 4 * self.n_tags)
            self.finish(c, i, i + 1, 0)
            n_hopeful = 0
            for a in range(self.root - self.n_tags):
                hopeful[n_hopeful] = a
                n_hopeful += self.begins[first + i, a] > self.floor
            for j in range(i + 2, n + 1 if n_hopeful else 0):
                n_parents, ends = 0, &self.ends[first + j - 1, 0]
                for a in hopeful[:n_hopeful]:
                    parents[n_parents] = a
                    n_parents += self.begins[first + i, a] * ends[a] > self.floor
                if n_parents and (self.masks is None or self.masks[cell(i, j)] >= 0):
                    self.combine(i, j, n_parents)
        return 0

    cdef Cell* blank(self) except NULL nogil:
        """The next Cell, which is kept only if `finish` finds a symbol in it."""
        if self.n_cells == self.room:
            self.room = 2 * self.room + 32
            self.memory = <char*>resized(self.memory, self.room * self.cell_size)
        cdef Cell* c = <Cell*>(self.memory + self.n_cells * self.cell_size)
        memset(c, 0, 32 + 8 * self.width)
        return c

    cdef int list_splits(self, int i, int j, float* scale, bint is_scaled) noexcept nogil:
        """Return how many ways make a span. Unless it `is_scaled`, the largest sets its scale."""
        cdef int k, n = 0
        cdef Split* splits = self.splits
        for k in range(i + 1, j):
            if self.places[cell(i, k)] | self.places[cell(k, j)] >= 0 and self.at(k, j).high:
                splits[n].left, splits[n].right = self.at(i, k), self.at(k, j)
                splits[n].factor = splits[n].left.scale + splits[n].right.scale
                if not is_scaled and (n == 0 or splits[n].factor > scale[0]):
                    scale[0] = splits[n].factor
                splits[n].point = k
                n += 1
        for k in range(n):
            splits[k].factor = expf(splits[k].factor - scale[0])
        return n

    cdef int combine(self, int i, int j, int n_parents) except -1 nogil:
        cdef Cell* c = self.blank()
        cdef const Rule* rules = &self.grammar.binary.table[0]
        cdef const int32_t* firsts
        cdef int32_t* lefts = &self.lists[1, 0]
        cdef int32_t* is_left = &self.lists[2, 0]
        cdef const float* row
        cdef int a, b, r, n_lefts = 0, width = self.width
        cdef float total
        cdef Split split
        for split in self.splits[: self.list_splits(i, j, &c.scale, False)]:
            if split.factor <= NEGLIGIBLE:
                continue
            for b in (<int32_t*>self.array(split.left, SYMBOLS))[: split.left.n_symbols]:
                if not is_left[b]:
                    lefts[n_lefts], is_left[b] = b, 1 if self.has_rule(b, n_parents) else -1
                    n_lefts += 1
                    if is_left[b] > 0:
                        memset(&self.pairs[b, 0], 0, 4 * width)
                if is_left[b] > 0:
                    self.add_right(&self.pairs[b, 0], split, self.array(split.left, INSIDE)[b])
        for a in (&self.lists[0, 0])[:n_parents]:
            total, firsts = 0, &self.grammar.binary.firsts[a * self.root]
            for b in lefts[:n_lefts]:
                row = &self.pairs[b, 0]
                for r in range(firsts[b], firsts[b + 1]):
                    total += rules[r].weight * row[rules[r].right]
            self.array(c, INSIDE + BOTTOM)[self.n_tags + a] = total * self.weight(i, j, a)
        for b in lefts[:n_lefts]:
            is_left[b] = 0
        if n_lefts:
            self.finish(c, i, j, n_parents)
        return 0

    cdef inline bint has_rule(self, int left, int n_parents) noexcept nogil:
        cdef const int32_t* firsts = &self.grammar.binary.firsts[left]
        cdef int a, n = 0
        for a in (&self.lists[0, 0])[:n_parents]:
            n += firsts[a * self.root + 1] - firsts[a * self.root]
        return n > 0

    cdef inline void add_right(self, float* sums, Split split, float p) noexcept nogil:
        """Add the top layer of a split's right cell, times p and the split's factor."""
        cdef const float* top = self.array(split.right, INSIDE)
        cdef int low = split.right.low
        add_scaled(sums + low, p * split.factor, top + low, split.right.high - low)

    cdef inline float weight(self, int i, int j, int a) noexcept nogil:
        return self.begins[self.first + i, a] * self.ends[self.first + j - 1, a]

    cdef void finish(self, Cell* c, int i, int j, int n_parents) noexcept nogil:
        """Apply the unary rules, and scale the cell so that its best top symbol has 1.

        Its bottom symbols are so many of the listed parents or, with none, the tags.
        """
        cdef float* top = self.array(c, INSIDE)
        cdef float* bottom = top + self.width
        cdef int32_t* symbols = <int32_t*>self.array(c, SYMBOLS)
        cdef const Rule* rules = &self.grammar.by_child.table[0]
        cdef const int32_t* firsts = &self.grammar.by_child.firsts[0]
        cdef const uint8_t* allowed = self.mask(i, j)
        cdef const int32_t* parents = &self.lists[0, 0]
        cdef float best = 0, p
        cdef int m, a, r, n = 0
        for m in range(n_parents or self.n_tags):
            a = self.n_tags + parents[m] if n_parents else m
            for r in range(firsts[a], firsts[a + 1] if bottom[a] else 0):
                p = rules[r].weight * bottom[a] if not allowed or allowed[rules[r].number] else 0
                symbols[n] = rules[r].parent
                n += (top[rules[r].parent] == 0) & (p > 0)
                top[rules[r].parent] += p
        for a in symbols[:n]:
            best = max(best, top[a])
        if best > 1e-35:
            c.scale, p = c.scale + logf(best), 1 / best
            for m in range(n_parents or self.n_tags):
                bottom[self.n_tags + parents[m] if n_parents else m] *= p
            for a in symbols[:n]:
                top[a] *= p * (top[a] > NEGLIGIBLE * best)
                if self.grammar.can_be_right[a]:
                    c.low = min(c.low, a // 8 * 8) if c.high else a // 8 * 8
                    c.high = max(c.high, a // 8 * 8 + 8)
            c.n_symbols, self.places[cell(i, j)] = n, self.n_cells
            self.n_cells += 1

    cdef int expand(self, int root) except -1 nogil:
        cdef const Rule* rules = &self.grammar.by_parent.table[0]
        cdef const int32_t* firsts = &self.grammar.by_parent.firsts[self.root]
        cdef Cell* c = self.at(0, self.n)
        cdef int i, j, r
        cdef float p, total = 0
        if not c:
            return 0
        for r in range(firsts[0], firsts[1]):
            total += rules[r].weight * self.array(c, INSIDE)[rules[r].right]
        for r in range(firsts[0], firsts[1]):
            p = rules[r].weight * self.array(c, INSIDE)[rules[r].right]
            if p > self.threshold * total:
                i = self.reach(c, 0, self.n, TOP, rules[r].right, p / total)
                append(&self.edges, root, rules[r].number, -1, i)
        for j in reversed(range(1, self.n + 1)):
            for i in range(j):
                c = self.at(i, j)
                if c != NULL and c.is_reached and self.expand_unary(c, i, j) and j - i > 1:
                    self.expand_binary(c, i, j)
        return 0

    cdef inline int reach(
        self, Cell* c, int i, int j, int layer, int symbol, float p
    ) except -1 nogil:
        """Add to a node's posterior, and return its number."""
        if not c.is_reached:
            memset(self.array(c, MASS), 0, 16 * self.width)
            c.is_reached = True
        cdef int32_t* number = <int32_t*>self.array(c, NODES + layer) + symbol
        if number[0] == 0:
            number[0] = self.nodes.size
            append(&self.nodes, self.first + i, self.first + j, symbol, layer)
        self.array(c, MASS + layer)[symbol] += p
        return number[0]

    cdef int expand_unary(self, Cell* c, int i, int j) except -1 nogil:
        """Return whether any edge was made."""
        cdef const Rule* rules = &self.grammar.by_parent.table[0]
        cdef const int32_t* firsts = &self.grammar.by_parent.firsts[0]
        cdef const uint8_t* allowed = self.mask(i, j)
        cdef int64_t before = self.edges.size
        cdef float outside, p
        cdef int a, r, head, below
        for a in (<int32_t*>self.array(c, SYMBOLS))[: c.n_symbols]:
            if self.array(c, MASS)[a] > WORTHY * self.threshold:
                outside = self.array(c, MASS)[a] / self.array(c, INSIDE)[a]
                head = (<int32_t*>self.array(c, NODES))[a]
                for r in range(firsts[a], firsts[a + 1]):
                    p = outside * rules[r].weight * self.array(c, INSIDE + BOTTOM)[rules[r].right]
                    if p > self.threshold and (not allowed or allowed[rules[r].number]):
                        below = self.reach(c, i, j, BOTTOM, rules[r].right, p)
                        append(&self.edges, head, rules[r].number, -1, below)
        return self.edges.size > before

    cdef int expand_binary(self, Cell* c, int i, int j) except -1 nogil:
        cdef const Rule* rules = &self.grammar.binary.table[0]
        cdef const int32_t* firsts
        cdef const float* mass = self.array(c, MASS + BOTTOM)
        cdef float* rights = &self.pairs[0, 0]
        cdef float* sums = &self.pairs[1, 0]
        cdef int32_t* lefts = &self.lists[1, 0]
        cdef int32_t* is_left = &self.lists[2, 0]
        cdef int a, b, r, head, left, right, n_lefts = 0
        cdef int n_splits = self.list_splits(i, j, &c.scale, True)
        cdef float outside, p
        cdef Split split
        # The sums of the cells on each side give a bound that rules out most rules at once.
        memset(rights, 0, 4 * self.width)
        for split in self.splits[:n_splits]:
            p = split.factor = sqrtf(split.factor)
            self.add_right(rights, split, 1)
            for b in (<int32_t*>self.array(split.left, SYMBOLS))[: split.left.n_symbols]:
                sums[b] = (sums[b] if is_left[b] else 0) + p * self.array(split.left, INSIDE)[b]
                lefts[n_lefts] = b
                n_lefts, is_left[b] = n_lefts + 1 - is_left[b], 1
        for b in lefts[:n_lefts]:
            is_left[b] = 0
        for a in range(self.n_tags, self.root):
            if mass[a] <= WORTHY * self.threshold:
                continue
            outside = mass[a] / self.array(c, INSIDE + BOTTOM)[a]
            outside *= self.weight(i, j, a - self.n_tags)
            head = (<int32_t*>self.array(c, NODES + BOTTOM))[a]
            firsts = &self.grammar.binary.firsts[(a - self.n_tags) * self.root]
            for b in lefts[:n_lefts]:
                for r in range(firsts[b], firsts[b + 1]):
                    p = outside * rules[r].weight * sums[b] * rights[rules[r].right]
                    if p <= self.threshold:
                        continue
                    for split in self.splits[:n_splits]:
                        p = self.array(split.left, INSIDE)[b]
                        p *= self.array(split.right, INSIDE)[rules[r].right]
                        p *= split.factor * (outside * rules[r].weight)
                        if p > self.threshold:
                            left = self.reach(split.left, i, split.point, TOP, b, p)
                            right = self.reach(split.right, split.point, j, TOP, rules[r].right, p)
                            append(&self.edges, head, rules[r].number, left, right)
        return 0
