"""Which phrase of a sentence each opinion is cheapest to reach. opinions.py has the types.

The cost grows with the words, the clause breaks and, where there is a parse, the arcs between.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t

import numpy as np

cdef enum:
    WINDOW = 25  # words between an opinion and its aspect
    MOST_ARCS = 5

cdef enum:  # the kinds of word
    OTHER, ADJ, VERB, ADP, BREAK, BEFORE_NOUN

cdef dict KINDS = {"ADJ": ADJ, "VERB": VERB, "ADP": ADP}
KINDS |= dict.fromkeys(["CCONJ", "SCONJ", "PUNCT"], BREAK)
KINDS |= dict.fromkeys(["ADV", "DET", "NUM", "PRON"], BEFORE_NOUN)

cdef struct Word:
    int32_t kind, head, is_joiner  # the head is -1 with no parse; a joiner is a comma or a hyphen


def nearest(words, opinions, phrases, double reach):
    """Return for each opinion the number of its phrase, or -1 if all cost `reach`.

    Each starts with its two edges.
    """
    cdef int32_t[:, ::1] memory = np.empty((len(words) + 1, 3), np.int32)
    cdef Word* table = <Word*>&memory[0, 0]
    cdef int i, start, end, first, last, best, n = len(words)
    cdef double least, price
    cdef list result = [], edges = [(phrase[0], phrase[1]) for phrase in phrases]
    for i, (key, pos, head, _) in enumerate(words):
        table[i] = Word(KINDS.get(pos, 0), -1 if head is None else head, key in ",-")
        if table[i].head >= n:
            raise ValueError("a head is outside the sentence")
    for opinion in opinions:
        start, end, best, least = opinion[0], opinion[1], -1, reach
        for i, (first, last) in enumerate(edges):
            if not (0 <= start <= end <= n and end and 0 <= first < last <= n):
                raise ValueError("a phrase is outside the sentence")
            if start - WINDOW <= last < end + WINDOW:
                if (price := cost(table, start, end, first, last)) < least:
                    best, least = i, price
        result.append(best)
    return result


cdef double cost(const Word* words, int start, int end, int first, int last) noexcept:
    """That from the opinion start:end to the phrase first:last."""
    if start < last and first < end:
        return INFINITY
    cdef bint comes_first = end <= first, is_in_list = True
    cdef int i, kind = words[end - 1].kind, before = first - 1
    cdef double total = 0
    for i in range(end if comes_first else last, first if comes_first else start):
        total += 0.5 + 3 * (words[i].kind == BREAK)
        is_in_list &= words[i].kind == ADJ or words[i].is_joiner
    if comes_first and kind == ADJ and is_in_list:
        return 0
    while before >= 0 and (words[before].kind == ADJ or words[before].kind == BEFORE_NOUN):
        before -= 1
    if comes_first:  # an adjective's noun is mostly before it, and a verb's after it
        total += 2.5 * (kind != VERB)
    else:
        total += 2 * (kind == VERB) + 3 * (before >= 0 and words[before].kind == ADP)
    return total + 1.5 * (arcs_between(words, end - 1, last - 1) - 1)


cdef int arcs_between(const Word* words, int one, int other) noexcept:
    """It is 1 with no parse."""
    cdef int up, down, word, fewest = MOST_ARCS
    if words[one].head < 0:
        return 1
    for up in range(MOST_ARCS):
        word = other
        for down in range(MOST_ARCS - up):
            fewest = min(fewest, up + down) if word == one else fewest
            word = max(words[word].head, 0)
        one = max(words[one].head, 0)
    return fewest
