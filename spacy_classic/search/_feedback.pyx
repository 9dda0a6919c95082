"""Ranking the best passages again, by what they have in common.

The first few are taken to be relevant, and their weightiest terms are added to the query (Rocchio
1971). Then each score moves toward those of the most similar passages (Diaz 2005), by the cosine of
their TF-IDF vectors. Time is that of the pairs of passages that share each term.
"""

from libc.math cimport log1pf, sqrtf
from libc.stdint cimport int32_t, int64_t, uint32_t
from libc.stdlib cimport free
from libc.string cimport memset

from ..native._memory cimport resized
from ._ranking cimport Part, Ranker, worth

cdef enum:
    MOST = 64  # passages
    RELEVANT = 10
    ADDED = 15  # terms
    NEIGHBOURS = 5

DEPTH = MOST
cdef float FEEDBACK = 0.4, SMOOTHING = 0.38  # their shares of a score
cdef float SELF = 0.1  # a passage is its own neighbour at this cosine, so faint ones count little
cdef float[256] LOGS
LOGS[:] = [log1pf(count) for count in range(256)]


cdef struct Entry:  # a term of a passage
    int32_t term, row
    int32_t earlier, first  # the entries of the same term
    float weight, worth
    float total  # on a term's first entry, its weight in the relevant passages


def rerank(Ranker ranker, list best):
    """Return the added terms' weights, and (passage, score, own, added) rows, in their old order.

    A score is `own` times the old one, `added` times what the added terms give, and a remainder.
    """
    cdef int i, j, row, n_rows = len(best), n = 0, n_slots = 16
    cdef const Part* part
    cdef const Part* parts[MOST]
    cdef int32_t[MOST] passages
    cdef int[MOST + 1] ends
    cdef float[MOST] old, gained, mixed, kept, new
    cdef int[ADDED] chosen
    cdef float[MOST][MOST] cosines
    cdef float most = 1e-30
    if not 0 < n_rows <= MOST:
        raise ValueError("there are too few passages, or too many")
    for row in range(n_rows):
        passages[row], old[row] = best[row]
        if not 0 <= passages[row] < ranker.norms.shape[0]:
            raise IndexError("there is no such passage")
        part = ranker.parts
        while passages[row] >= part.first + part.size:
            part += 1
        i, parts[row], ends[row] = passages[row] - part.first, part, n
        n += part.content_offsets[i + 1] - part.content_offsets[i]
    ends[n_rows] = n
    while n_slots < 2 * n:
        n_slots *= 2
    cdef Entry* entries = <Entry*>resized(NULL, n * sizeof(Entry) + n_slots * sizeof(int32_t))
    try:
        with nogil:
            memset(entries + n, 255, n_slots * sizeof(int32_t))
            memset(cosines, 0, sizeof(cosines))
            for row in range(n_rows):
                read(ranker, parts[row], passages[row], row, entries + ends[row])
            link(entries, n, <int32_t*>(entries + n), n_slots - 1, cosines)
            for i in range(ends[min(n_rows, RELEVANT)]):
                entries[entries[i].first].total += (
                    entries[i].weight * (old[entries[i].row] / old[0]) ** 2
                )
            j = choose(ranker, entries, ends[min(n_rows, RELEVANT)], chosen)
            for row in range(n_rows):
                gained[row] = 0
                for i in range(ends[row], ends[row + 1]):
                    gained[row] += entries[entries[i].first].total * entries[i].worth
                most = max(most, gained[row])
            for row in range(n_rows):
                mixed[row] = (1 - FEEDBACK) * old[row] + FEEDBACK * old[0] * gained[row] / most
            for row in range(n_rows):
                new[row] = smoothed(cosines, mixed, row, n_rows, &kept[row])
        most /= old[0]
        weights = {entries[chosen[i]].term: entries[chosen[i]].total / most for i in range(j)}
    finally:
        free(entries)
    return weights, [
        (passages[i], new[i], kept[i] * (1 - FEEDBACK), kept[i] * FEEDBACK) for i in range(n_rows)
    ]


cdef void read(
    Ranker ranker, const Part* part, int32_t passage, int row, Entry* entries
) noexcept nogil:
    """Write a passage's entries, whose weights make a vector of length 1."""
    cdef int64_t i, start = part.content_offsets[passage - part.first]
    cdef int64_t n = part.content_offsets[passage - part.first + 1] - start
    cdef int count
    cdef float squares = 1e-30
    for i in range(n):
        count = part.content_counts[start + i]
        entries[i].term = part.shared[part.contents[start + i]]
        entries[i].row, entries[i].total = row, 0
        entries[i].weight = LOGS[count] * ranker.idf[entries[i].term]
        entries[i].worth = worth(ranker.is_bm25, count, ranker.norms[passage])
        squares += entries[i].weight * entries[i].weight
    squares = 1 / sqrtf(squares)
    for i in range(n):
        entries[i].weight *= squares


cdef void link(
    Entry* entries, int n, int32_t* slots, uint32_t mask, float[MOST]* cosines
) noexcept nogil:
    """Chain each term's entries, and add to the cosine of each row with each earlier one."""
    cdef int i, other
    cdef uint32_t slot
    for i in range(n):
        slot = (<uint32_t>entries[i].term * 2654435761u >> 8) & mask
        while slots[slot] >= 0 and entries[slots[slot]].term != entries[i].term:
            slot = (slot + 1) & mask
        other = entries[i].earlier = slots[slot]
        entries[i].first, slots[slot] = entries[other].first if other >= 0 else i, i
        while other >= 0:
            cosines[entries[i].row][entries[other].row] += entries[i].weight * entries[other].weight
            other = entries[other].earlier


cdef int choose(Ranker ranker, Entry* entries, int n, int* chosen) noexcept nogil:
    """Leave a total only on the weightiest terms, as a query weighs them. Return their number."""
    cdef float[ADDED] totals
    cdef int i, size = 0
    for i in range(n):
        size = insert(totals, chosen, size, ADDED, entries[i].total, i)
        entries[i].total = 0
    for i in range(size):
        entries[chosen[i]].total = totals[i] * ranker.idf[entries[chosen[i]].term]
    return size


cdef float smoothed(
    float[MOST]* cosines, float* scores, int row, int n, float* kept
) noexcept nogil:
    """Return a row's new score, and set the factor that it has of its old one."""
    cdef float[NEIGHBOURS] near
    cdef int[NEIGHBOURS] rows
    cdef int i, size = 0
    cdef float total = SELF, theirs = 0
    for i in range(n):
        if i != row:
            size = insert(near, rows, size, NEIGHBOURS, cosines[max(i, row)][min(i, row)], i)
    for i in range(size):
        total, theirs = total + near[i], theirs + near[i] * scores[rows[i]]
    kept[0] = 1 - SMOOTHING + SMOOTHING * SELF / total
    return kept[0] * scores[row] + SMOOTHING * theirs / total


cdef inline int insert(
    float* values, int* items, int size, int k, float value, int item
) noexcept nogil:
    """Keep the k greatest values above 0 in falling order, and return how many there are."""
    if value <= (values[k - 1] if size == k else 0):
        return size
    cdef int i = min(size, k - 1)
    while i and values[i - 1] < value:
        values[i], items[i], i = values[i - 1], items[i - 1], i - 1
    values[i], items[i] = value, item
    return min(size + 1, k)
