"""CKY on a sparse chart, for any grammar whose rules have at most two children. Log space.

    value[i, j, A] = max, or sum, over
        k and A -> B C  of  p(A -> B C) value[i, k, B] value[k, j, C]     for i < k < j
        A -> B          of  p(A -> B) value[i, j, B]

The second line is applied until nothing changes, so unary cycles are allowed. grammar.py folds
the symbols that derive nothing into those unary steps. O(n^3 R) for n words and R rules at
worst, but only the rules of the symbols in a cell are tried.

An item is a symbol over a span. A cell's items lie together in order of their symbols, and a bit
for each symbol finds them. Back pointers are not kept: `expand` finds an item's edges again.
"""

cimport cython
from libc.math cimport INFINITY, exp, log1p
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free

from ..native._bits cimport popcount
from ..native._memory cimport resized
from ._edges cimport Edge, Edges, append, cell, to_array

import numpy as np

cdef double UNNOTICED = 36  # adding a term this far below a sum does not change it
cdef double NO_MASS = 1e-14


cdef struct Item:
    double value
    double outer  # the value for rules over longer spans, which is -inf if a mask forbids it
    int32_t start, end, symbol


cdef struct Word:
    uint64_t bits  # which of 64 symbols have an item
    int64_t first  # the first of those items


cdef inline int64_t find(const Word* words, int symbol) noexcept nogil:
    cdef Word word = words[symbol >> 6]
    cdef uint64_t bit = 1ULL << (symbol & 63)
    return word.first + popcount(word.bits & (bit - 1)) if word.bits & bit else -1


cdef inline double log_add(double a, double b) noexcept nogil:
    if a < b:
        a, b = b, a
    return a + log1p(exp(b - a)) if b > a - UNNOTICED else a


@cython.final
cdef class Table:
    """Rows of symbols with a weight each, grouped by the first column."""

    cdef const int64_t[::1] firsts
    cdef const int32_t[:, ::1] symbols
    cdef const double[::1] weights

    def __init__(self, symbols, weights, int n_symbols):
        order = np.argsort(symbols[:, 0], kind="stable")
        self.firsts = symbols[order, 0].searchsorted(np.arange(n_symbols + 1)).astype(np.int64)
        self.symbols, self.weights = symbols[order].astype(np.int32), weights[order]


@cython.final
cdef class Chart:
    """The arguments are those that `Grammar.chart` checks. Item `root` is the last."""

    cdef Table rules  # parent, left, right
    cdef Table binary  # twice the left child, plus 1 if the right is always one word; right; parent
    cdef Table unary  # child, parent
    cdef bint total
    cdef int n, top, n_words
    cdef Item* items
    cdef int64_t size, capacity
    cdef readonly int64_t root
    cdef Word* words
    cdef int64_t n_rows
    cdef int64_t[:, ::1] cells  # its row of words, its first item and its last; then the empty one
    # The cell that is being filled
    cdef double[::1] values, pending
    cdef uint64_t[::1] present
    cdef int32_t[::1] queue

    def __init__(
        self, Table rules, Table binary, Table unary, bint total, const double[::1] empty,
        const int32_t[:, ::1] tags, const double[:, ::1] emissions,
        const int32_t[::1] masks, const uint8_t[:, ::1] allowed,
    ):
        self.rules, self.binary, self.unary, self.total = rules, binary, unary, total
        self.n, self.top = tags.shape[0], empty.shape[0] - 1
        self.n_words = self.top // 64 + 1
        self.cells = np.zeros((masks.shape[0] + 1, 3), np.int64)
        self.values, self.pending = np.full((2, self.top + 1), -np.inf)
        self.present = np.zeros(self.n_words, np.uint64)
        self.queue = np.zeros(self.top + 2, np.int32)
        cdef int i, j, a
        with nogil:
            self.store(0, 0, 0, NULL)  # row 0, for the cells without items
            for a in range(self.top):
                self.offer(a, empty[a])
            self.store(masks.shape[0], 0, 0, NULL)
            for j in range(1, self.n + 1):
                for i in reversed(range(j)):
                    if masks[cell(i, j)] < 0:
                        continue
                    if i == j - 1:
                        for a in range(tags.shape[1]):
                            self.offer(tags[i, a], emissions[i, a])
                    self.combine(i, j)
                    self.close()
                    self.store(cell(i, j), i, j, &allowed[masks[cell(i, j)], 0])
            self.finish()

    def __dealloc__(self):
        free(self.items)
        free(self.words)

    cdef inline const Word* row(self, int i, int j) noexcept nogil:
        cdef int64_t c = cell(i, j) if i < j else self.cells.shape[0] - 1
        return self.words + self.cells[c, 0] * self.n_words

    cdef inline bint offer(self, int symbol, double value) noexcept nogil:
        """Count one more way to make a symbol here. Return whether its value has changed."""
        cdef double old = self.values[symbol]
        if value <= (old - UNNOTICED if self.total else old):
            return False
        self.values[symbol] = log_add(old, value) if self.total else value
        self.present[symbol >> 6] |= 1ULL << (symbol & 63)
        return True

    cdef void combine(self, int i, int j) noexcept nogil:
        cdef const int32_t* symbols = &self.binary.symbols[0, 0]
        cdef const double* weights = &self.binary.weights[0]
        cdef const int64_t* firsts = &self.binary.firsts[0]
        cdef const Word* after
        cdef int64_t item, r, right, first
        cdef Item left
        cdef int k
        for k in range(i + 1, j):
            after = self.row(k, j)
            if after == self.words:
                continue
            for item in range(self.cells[cell(i, k), 1], self.cells[cell(i, k), 2]):
                left = self.items[item]
                if left.outer == -INFINITY:
                    continue
                first = 2 * left.symbol
                for r in range(firsts[first], firsts[first + 1 + (k == j - 1)]):
                    right = find(after, symbols[3 * r + 1])
                    if right >= 0:
                        self.offer(
                            symbols[3 * r + 2], weights[r] + left.outer + self.items[right].outer
                        )

    cdef void close(self) noexcept nogil:
        """Pass what each symbol has gained on to its unary parents, until none gains."""
        cdef int n = self.queue.shape[0], first = 0, last = self.list_present(), child, parent
        cdef int64_t r
        cdef double gain, value
        for r in range(last):
            self.pending[self.queue[r]] = self.values[self.queue[r]]
        while first != last:
            child, first = self.queue[first], (first + 1) % n
            gain, self.pending[child] = self.pending[child], -INFINITY
            for r in range(self.unary.firsts[child], self.unary.firsts[child + 1]):
                parent, value = self.unary.symbols[r, 1], gain + self.unary.weights[r]
                if self.offer(parent, value):
                    if self.pending[parent] == -INFINITY:
                        self.queue[last], last = parent, (last + 1) % n
                    elif self.total:
                        value = log_add(self.pending[parent], value)
                    self.pending[parent] = value

    cdef int list_present(self) noexcept nogil:
        """Put the cell's symbols in the queue, and return their number."""
        cdef int w, count = 0
        cdef uint64_t bits
        for w in range(self.n_words):
            bits = self.present[w]
            while bits:
                self.queue[count] = 64 * w + popcount(~bits & (bits - 1))
                count, bits = count + 1, bits & (bits - 1)
        return count

    cdef int store(self, int64_t c, int i, int j, const uint8_t* allowed) except -1 nogil:
        """Move the cell's symbols into the chart."""
        cdef int w, symbol, count = self.list_present()
        cdef int64_t first = self.size
        cdef double value, outer
        if count == 0 and self.n_rows:
            return 0
        if self.n_rows & (self.n_rows - 1) == 0:
            self.words = <Word*>resized(
                self.words, (2 * self.n_rows + 1) * self.n_words * sizeof(Word)
            )
        self.cells[c, 0], self.cells[c, 1], self.cells[c, 2] = self.n_rows, first, first + count
        for w in range(self.n_words):
            self.words[self.n_rows * self.n_words + w] = Word(self.present[w], first)
            first += popcount(self.present[w])
            self.present[w] = 0
        self.n_rows += 1
        for w in range(count):
            symbol = self.queue[w]
            value, self.values[symbol] = self.values[symbol], -INFINITY
            outer = value if not allowed or allowed[symbol] else -INFINITY
            self.add(Item(value, outer, i, j, symbol))
        return 0

    cdef int add(self, Item item) except -1 nogil:
        if self.size == self.capacity:
            self.capacity = 2 * self.capacity + 1024
            self.items = <Item*>resized(self.items, self.capacity * sizeof(Item))
        self.items[self.size] = item
        self.size += 1
        return 0

    cdef int finish(self) except -1 nogil:
        cdef int64_t r, child
        for r in range(self.rules.firsts[self.top], self.rules.firsts[self.top + 1]):
            child = find(self.row(0, self.n), self.rules.symbols[r, 2])
            if child >= 0:
                self.offer(self.top, self.rules.weights[r] + self.items[child].outer)
        self.root = self.size
        return self.add(Item(self.values[self.top], self.values[self.top], 0, self.n, self.top))

    cdef int expand(self, int64_t head, double beam, Edges* edges) except -1 nogil:
        """Append the item's edges that lose no more than `beam`."""
        cdef Item item = self.items[head]
        cdef int64_t r, left, right
        cdef int b, c, k, before = -2
        cdef int first = item.start, last = item.end
        cdef Edge edge
        for r in range(self.rules.firsts[item.symbol], self.rules.firsts[item.symbol + 1]):
            b, c = self.rules.symbols[r, 1], self.rules.symbols[r, 2]
            if b != before:  # bound the split points by how far the left child reaches
                before, first, last = b, item.start, item.end if b >= 0 else item.start
                while b >= 0 and first <= last and find(self.row(item.start, first), b) < 0:
                    first += 1
                while first < last and find(self.row(item.start, last), b) < 0:
                    last -= 1
            for k in range(first, last + 1):
                right = find(self.row(k, item.end), c) if c >= 0 else -1
                if right < 0 and (c >= 0 or k < item.end):
                    continue
                left = find(self.row(item.start, k), b) if b >= 0 else -1
                edge = Edge(head, r, left, right)
                if (left >= 0 or b < 0) and self.loss(edge) <= min(beam, 1e300):
                    append(edges, head, r, left, right)
        return 0

    cdef inline double loss(self, Edge edge) noexcept nogil:
        """How far the edge's value is below that of its head."""
        return self.items[edge.head].value - (
            self.rules.weights[edge.rule] + self.part(edge.head, edge.left)
            + self.part(edge.head, edge.right)
        )

    cdef inline double part(self, int64_t head, int64_t child) noexcept nogil:
        if child < 0:
            return 0
        cdef const Item* item = self.items + child
        cdef bint same = item.start == self.items[head].start and item.end == self.items[head].end
        return item.value if same and head != self.root else item.outer

    @property
    def value(self):
        """That of the whole sentence."""
        return self.items[self.root].value

    def describe(self, const int32_t[::1] items):
        """Return int32[items, 3]: the start, end and symbol of each."""
        result = np.empty((items.shape[0], 3), np.int32)
        cdef int32_t[:, ::1] out = result
        cdef int64_t i
        for i in range(items.shape[0]):
            if not 0 <= items[i] < self.size:
                raise IndexError(items[i])
            out[i, 0], out[i, 1] = self.items[items[i]].start, self.items[items[i]].end
            out[i, 2] = self.items[items[i]].symbol
        return result

    def item_values(self):
        """Return the value of each item."""
        cdef double[::1] result = np.empty(self.size)
        cdef int64_t i
        for i in range(self.size):
            result[i] = self.items[i].value
        return np.asarray(result)

    def edges(self, int64_t item):
        """Return an item's edges as int32[E, 4], and the loss of each."""
        cdef Edges edges = Edges(NULL, 0, 0)
        cdef double[::1] losses
        cdef int64_t e
        try:
            if 0 <= item < self.size:
                self.expand(item, INFINITY, &edges)
            losses = np.empty(edges.size)
            for e in range(edges.size):
                losses[e] = self.loss(edges.items[e])
            return to_array(&edges), np.asarray(losses)
        finally:
            free(edges.items)

    def forest(self, double beam):
        """Return the edges of the derivations within `beam` of the best, parents first.

        In this grammar a unary rule's parent must have a higher number than its child.
        """
        cdef double[::1] slack = np.full(self.size + 1, -1.0)
        cdef double* room = &slack[1]  # so that a missing child has a place
        cdef Edges edges = Edges(NULL, 0, 0)
        cdef int64_t item, e, first
        cdef Edge edge
        room[self.root] = beam
        try:
            with nogil:
                for item in reversed(range(self.size)):
                    first = edges.size
                    if room[item] >= 0:
                        self.expand(item, room[item], &edges)
                    for e in range(first, edges.size):
                        edge = edges.items[e]
                        room[edge.left] = max(room[edge.left], room[item] - self.loss(edge))
                        room[edge.right] = max(room[edge.right], room[item] - self.loss(edge))
            return to_array(&edges)
        finally:
            free(edges.items)

    def expectations(self):
        """Return how often each item is in a parse, on average. The chart must hold sums.

        The root's 1 is handed down from item to item, around a cycle until little is left.
        """
        result = np.zeros(self.size)
        cdef double[::1] counts = result, pending = np.zeros(self.size + 1)
        cdef double* mass = &pending[1]
        cdef Edges edges = Edges(NULL, 0, 0)
        cdef int64_t item = self.root, again = -1, e
        cdef double arrived, share
        cdef Edge edge
        mass[self.root] = 1
        try:
            with nogil:
                while item >= 0 and self.items[item].start < self.items[item].end:
                    arrived, mass[item], edges.size = mass[item], 0, 0
                    counts[item] += arrived
                    if arrived > NO_MASS:
                        self.expand(item, UNNOTICED, &edges)
                    for e in range(edges.size):
                        edge = edges.items[e]
                        share = arrived * exp(-self.loss(edge))
                        mass[edge.left] += share
                        mass[edge.right] += share
                        if max(edge.left, edge.right) >= item:
                            again = max(again, edge.left, edge.right)
                    if again >= 0 and (item == 0 or not self.same_span(item, item - 1)):
                        item, again = again, -1
                    else:
                        item -= 1
            return result
        finally:
            free(edges.items)

    cdef inline bint same_span(self, int64_t a, int64_t b) noexcept nogil:
        return self.items[a].start == self.items[b].start and self.items[a].end == self.items[b].end
