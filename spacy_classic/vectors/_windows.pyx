"""The examples that windows over a text give.

`words` are int32 rows, with -1 between texts. Word i sees `widths[i]` words to either side, as far
as its text goes. Time and memory are linear in the words that are seen.
"""

from libc.stdint cimport int32_t, int64_t, uint8_t

import numpy as np


cdef inline (int64_t, int64_t) window(
    const int32_t* words, int64_t n, int64_t i, int64_t width, int64_t* text
) noexcept nogil:
    """Return the first place and the end. `text` keeps those of the last word's text."""
    if i >= text[1]:
        text[0] = text[1] = i
        while text[1] < n and words[text[1]] >= 0:
            text[1] += 1
    return max(text[0], i - width), min(text[1], i + width + 1)


def window_pairs(
    const int32_t[::1] words, const int32_t[::1] widths, const uint8_t[::1] parts, int P
):
    """Return int32[pairs, 2] of each word with each of its contexts, and where each stratum starts.

    The pair (w, c) lies in the stratum parts[w] P + parts[c].
    """
    cdef int64_t n = words.shape[0], i, k, first, end
    cdef int64_t text[2]
    cdef int64_t* places
    cdef int64_t[::1] cursors = np.zeros(P * P, np.int64)
    cdef int32_t[:, ::1] out
    cdef bint is_filling
    for is_filling in (False, True):
        if is_filling:
            offsets = np.append(0, np.cumsum(cursors))
            out, cursors = np.empty((offsets[P * P], 2), np.int32), offsets.copy()
        with nogil:
            text[1] = 0
            for i in range(n):
                if words[i] < 0:
                    continue
                first, end = window(&words[0], n, i, widths[i], text)
                places = &cursors[parts[words[i]] * P]
                for k in range(first, end - 1):
                    k += k >= i
                    if is_filling:
                        out[places[parts[words[k]]], 0] = words[i]
                        out[places[parts[words[k]]], 1] = words[k]
                    places[parts[words[k]]] += 1
    return np.asarray(out), offsets


def window_bags(
    const int32_t[::1] words, const int32_t[::1] widths, const int32_t[::1] documents
):
    """Return examples of a bag and the word in its middle, and the bags' starts and rows.

    A bag has the word's contexts, and unless `documents` is None, also the row documents[i].
    """
    cdef int64_t n = words.shape[0], i, k, first, end, size = 0, count = 0
    cdef int64_t text[2]
    cdef int32_t[:, ::1] examples = np.empty((n, 2), np.int32)
    cdef int64_t[::1] starts = np.zeros(n + 1, np.int64)
    cdef int32_t[::1] rows = np.empty(2 * np.sum(widths, dtype=np.int64) + n, np.int32)
    with nogil:
        text[1] = 0
        for i in range(n):
            if words[i] < 0:
                continue
            if documents is not None:
                rows[size] = documents[i]
                size += 1
            first, end = window(&words[0], n, i, widths[i], text)
            for k in range(first, end - 1):
                rows[size] = words[k + (k >= i)]
                size += 1
            if size > starts[count]:
                examples[count, 0], examples[count, 1] = count, words[i]
                count += 1
                starts[count] = size
    return np.asarray(examples)[:count], np.asarray(starts)[:count + 1], np.asarray(rows)[:size]
