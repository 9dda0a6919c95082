"""The loops over the tokens of a batch. batch.py and boundaries.py say what they are for."""

from libc.stdint cimport int8_t, int64_t, uint8_t, uint64_t

import numpy as np

cpdef enum Kind:
    WORD, LOWER, STOP, WIDE_STOP, CLOSER, QUOTE, COMMA, BULLET, SPACE, LINE_BREAK, BLANK_LINE


def find_words(const uint64_t[:, :] table, const int8_t[::1] kinds, list doc_offsets):
    """Find the tokens that are not whitespace. The table has SPACY and SENT_START in rows 1 and 2.

    Return int64[2, words], with each word's place and the number of its Doc, and int8[5, words]:
    its kind; whether whitespace follows; the line breaks before it, up to 2, which a Doc's first
    has; its SENT_START, which is 1 if that of the whitespace before is; and whether it is a first.
    """
    cdef int64_t d, t, end, n = 0
    cdef int breaks, start
    cdef bint is_first
    for t in range(kinds.shape[0]):
        n += kinds[t] < SPACE
    result = np.empty((2, n), np.int64), np.empty((5, n), np.int8)
    cdef int64_t[:, ::1] places = result[0]
    cdef int8_t[:, ::1] marks = result[1]
    n = t = 0
    for d in range(len(doc_offsets) - 1):
        end, breaks, start, is_first = doc_offsets[d + 1], 2, 1, True
        while t < end:
            if kinds[t] >= SPACE:
                breaks, start = min(breaks + kinds[t] - SPACE, 2), start | (table[2, t] == 1)
            else:
                places[0, n], places[1, n], marks[0, n] = t, d, kinds[t]
                marks[1, n] = table[1, t] != 0 or t + 1 == end or kinds[t + 1] >= SPACE
                marks[2, n], marks[3, n] = breaks, start or <int8_t>table[2, t]
                marks[4, n] = is_first
                n, breaks, start, is_first = n + 1, 0, 0, False
            t += 1
    return result


def sentence_starts(const int8_t[::1] kinds, const uint8_t[::1] spaced, const int8_t[::1] layout):
    """Say which words start a sentence. `spaced` says which words whitespace follows.

    `layout` is 1 where one must start, as at the first word, and -1 where none may.
    """
    result = np.empty(kinds.shape[0], bool)
    cdef uint8_t[::1] starts = result
    cdef int64_t t
    cdef int kind, before = WORD  # that of the last word that is not a closing mark
    cdef bint is_apart = True, closes = False, ended, goes_on
    for t in range(kinds.shape[0]):
        kind = kinds[t]
        ended = before == STOP and is_apart or before == WIDE_STOP
        goes_on = kind == STOP or kind == WIDE_STOP or kind == COMMA
        goes_on |= kind == LOWER and closes  # "Why?" she asked.
        closes = layout[t] <= 0 and (
            kind == CLOSER or kind == QUOTE and (spaced[t] or not is_apart)
        )
        starts[t] = layout[t] > 0 if layout[t] else ended and not (goes_on or closes)
        before, is_apart = before if closes else kind, spaced[t]
    return result


def fill_group(group, span, const uint64_t[:, :] rows):
    """Append to a SpanGroup a span for each row: its tokens' edges, its characters', and its label.

    A group copies what it is given, so one Span serves for all. Making each is far dearer.
    """
    cdef int64_t i
    append = group.append
    for i in range(rows.shape[0]):
        span.start, span.end, span.label = rows[i, 0], rows[i, 1], rows[i, 4]
        span.start_char, span.end_char = rows[i, 2], rows[i, 3]
        append(span)


def chosen_ids(strings, texts, const int64_t[:] chosen):
    """Return the id of texts[i] for each chosen i, which may count from the end.

    Only the texts that are chosen are added to the StringStore.
    """
    cdef int64_t t, i, n = len(texts)
    result = np.zeros(chosen.shape[0] + n, np.uint64)
    cdef uint64_t[::1] ids = result  # those of the texts come after the result
    cdef uint64_t* known = &ids[0] + chosen.shape[0]
    add = strings.add
    for t in range(chosen.shape[0]):
        i = chosen[t] + n * (chosen[t] < 0)
        if not 0 <= i < n:
            raise IndexError("there is no such text")
        if not known[i]:
            known[i] = add(texts[i])
        ids[t] = known[i]
    return result[: chosen.shape[0]]
