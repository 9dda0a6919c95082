"""The k best passages for weighted terms, by MaxScore (Turtle and Flood 1995).

A term adds at most its weight. Once k passages are known, the lightest terms cannot lift another
above them by themselves, so they are only looked up for the passages that the rest have. Those
rest are added up a window of passages at a time, in a table that fits the cache.
"""

cimport cython
from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t
from libc.stdlib cimport free
from libc.string cimport memset

from ..native._memory cimport resized

cdef enum:
    WINDOW = 4096
    SEARCH = 12  # a search costs as much as scanning so many postings

cdef double SLACK = 1.000001  # for rounding, so that a bound is one


cdef struct Postings:
    const int32_t* at
    const int32_t* end
    double weight, bound  # the bound is the sum of the weights up to this term's


@cython.final
cdef class Ranker:
    def __init__(self, segments, norms, idf, bint is_bm25):
        """Each segment comes as its checked state, with the arrays `own` and `shared`."""
        cdef const int64_t[::1] offsets, content_offsets
        cdef const int32_t[::1] passages, contents, own, shared
        cdef const uint8_t[::1] counts, content_counts
        cdef int32_t first = 0
        self.norms, self.idf, self.is_bm25, self.arrays = norms, idf, is_bm25, segments
        self.parts = <Part*>resized(self.parts, len(segments) * sizeof(Part))
        for state, own, shared in segments:
            offsets, passages, counts = state["offsets"], state["passages"], state["counts"]
            content_offsets, contents = state["content_offsets"], state["contents"]
            content_counts = state["content_counts"]
            self.parts[self.n_parts] = Part(
                &offsets[0], &passages[0], &counts[0],
                &content_offsets[0], &contents[0], &content_counts[0],
                &own[0], &shared[0], first, content_offsets.shape[0] - 1,
            )
            first += self.parts[self.n_parts].size
            self.n_parts += 1

    def __dealloc__(self):
        free(self.parts)

    def best(self, dict weights, int k):
        """Return (passage, score) pairs, the best first. The earlier passage wins a tie."""
        cdef int i, s, n, size = 0
        cdef int32_t term
        cdef double weight, bound
        cdef const Part* part
        cdef list terms = sorted([(weight, term) for term, weight in weights.items() if weight > 0])
        k = min(k, self.norms.shape[0])
        if k < 1 or not terms:
            return []
        cdef Postings* lists = <Postings*>resized(
            NULL, len(terms) * sizeof(Postings) + k * sizeof(Scored)
        )
        cdef Scored* best = <Scored*>(lists + len(terms))
        try:
            for s in range(self.n_parts):
                part, n, bound = &self.parts[s], 0, 0
                for weight, term in terms:
                    if not 0 <= term < self.idf.shape[0]:
                        raise IndexError("there is no such term")
                    if (i := part.own[term]) >= 0:
                        bound += weight * SLACK
                        lists[n].at = part.passages + part.offsets[i]
                        lists[n].end = part.passages + part.offsets[i + 1]
                        lists[n].weight, lists[n].bound, n = weight, bound, n + 1
                with nogil:
                    size = self.search(part, lists, n, best, size, k)
            for i in range(size - 1, 0, -1):
                best[0], best[i] = best[i], best[0]
                sink(best, i)
            return [(best[i].passage, best[i].score) for i in range(size)]
        finally:
            free(lists)

    cdef int search(
        self, const Part* part, void* postings, int n, Scored* best, int size, int k
    ) noexcept nogil:
        """Bring one segment's passages into a heap with the worst on top, and return its size."""
        cdef Postings* lists = <Postings*>postings
        cdef const float* norms = &self.norms[part.first]
        cdef double[WINDOW] sums
        cdef int32_t[WINDOW + 1] touched
        cdef int32_t start
        cdef int i, t, light = 0, n_touched
        cdef double least = best[0].score if size == k else 0
        memset(sums, 0, sizeof(sums))
        while True:
            while light < n and lists[light].bound < least:
                light += 1
            start, n_touched = INT32_MAX, 0
            for t in range(light, n):
                start = min(start, lists[t].at[0]) if lists[t].at < lists[t].end else start
            if start == INT32_MAX:
                return size
            for t in range(light, n):
                n_touched = add_all(
                    &lists[t], part, norms, self.is_bm25, start, sums, touched, n_touched
                )
            for t in range(light - 1, -1, -1):
                n_touched = keep_from(least - lists[t].bound, sums, touched, n_touched)
                if n_touched:
                    add_some(&lists[t], part, norms, self.is_bm25, start, sums, touched, n_touched)
            for i in range(keep_from(least / SLACK, sums, touched, n_touched)):
                t = touched[i]
                size = offer(best, size, k, Scored(sums[t], part.first + start + t))
                sums[t], least = 0, best[0].score if size == k else 0


cdef inline int add_all(
    Postings* term, const Part* part, const float* norms, bint is_bm25,
    int32_t start, double* sums, int32_t* touched, int n,
) noexcept nogil:
    """Add a term to the window that begins at `start`, and return how many sums are now above 0."""
    cdef const int32_t* at = term.at
    cdef const int32_t* end = term.end
    cdef const uint8_t* count = part.counts + (at - part.passages)
    cdef double old, gain, weight = term.weight
    cdef unsigned i
    while at < end and (i := at[0] - start) < WINDOW:
        old, gain = sums[i], weight * worth(is_bm25, count[0], norms[at[0]])
        sums[i], touched[n] = old + gain, i
        n, at, count = n + ((old == 0) & (gain > 0)), at + 1, count + 1
    term.at = at
    return n


cdef inline void add_some(
    Postings* term, const Part* part, const float* norms, bint is_bm25,
    int32_t start, double* sums, const int32_t* touched, int n,
) noexcept nogil:
    """Add a term to the n passages that still have a chance: by a search for each, or a scan."""
    cdef const int32_t* first = gallop(term.at, term.end, start)
    cdef const int32_t* at = first
    cdef unsigned i
    term.at = first
    if term.end - first > SEARCH * n and first[SEARCH * n] - start < WINDOW:
        for i in range(<unsigned>n):
            at = gallop(first, term.end, start + touched[i])
            if at < term.end and at[0] == start + touched[i]:
                sums[touched[i]] += term.weight * worth(
                    is_bm25, part.counts[at - part.passages], norms[at[0]]
                )
        return
    while at < term.end and (i := at[0] - start) < WINDOW:
        if sums[i] != 0:
            sums[i] += term.weight * worth(is_bm25, part.counts[at - part.passages], norms[at[0]])
        at += 1
    term.at = at


cdef inline int keep_from(double least, double* sums, int32_t* touched, int n) noexcept nogil:
    """Clear the sums that are lower, and return how many are left."""
    cdef int i, n_kept = 0
    cdef int32_t place
    cdef bint is_kept
    for i in range(n):
        place = touched[n_kept] = touched[i]
        is_kept = sums[place] >= least
        sums[place] *= is_kept
        n_kept += is_kept
    return n_kept


cdef inline const int32_t* gallop(
    const int32_t* at, const int32_t* end, int32_t passage
) noexcept nogil:
    """The first place that has this passage or a later one."""
    cdef int64_t n = 16, half
    while at + n < end and at[n - 1] < passage:
        at, n = at + n, 2 * n
    n = min(n, end - at)
    while n > 1:
        half = n // 2
        at, n = at + half * (at[half - 1] < passage), n - half
    return at + (n > 0 and at[0] < passage)


cdef inline bint is_worse(Scored a, Scored b) noexcept nogil:
    return a.score < b.score or (a.score == b.score and a.passage > b.passage)


cdef inline int offer(Scored* heap, int size, int k, Scored new) noexcept nogil:
    cdef int i = size
    if size == k:
        if is_worse(heap[0], new):
            heap[0] = new
            sink(heap, size)
        return size
    while i and is_worse(new, heap[(i - 1) // 2]):
        heap[i], i = heap[(i - 1) // 2], (i - 1) // 2
    heap[i] = new
    return size + 1


cdef inline void sink(Scored* heap, int size) noexcept nogil:
    cdef int i = 0, child = 1
    cdef Scored top = heap[0]
    while child < size:
        child += child + 1 < size and is_worse(heap[child + 1], heap[child])
        if not is_worse(heap[child], top):
            break
        heap[i], i, child = heap[child], child, 2 * child + 1
    heap[i] = top
