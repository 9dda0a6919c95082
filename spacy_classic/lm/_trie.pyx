"""Walking the trie that trie.py describes. A state is a node, or -1 for no context."""

import numpy as np

from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.math cimport isnan

from ..native._vector cimport prefetch


cdef enum:
    TOGETHER = 256
    AHEAD = 8  # how many contexts early their suffixes' memory is fetched
    LARGEST = 1_000_000  # no log10 is near it, and NaN is not below it

cdef struct Lookup:  # of the word at a place of the text, among `size` n-grams from `low`
    int32_t place, word, context, low, size


def encode_lines(sentences, vocabulary, bint grow):
    """Return the ids of the sentences' words, with BOS and EOS, as the bytes of int32s."""
    if not isinstance(vocabulary, dict):
        raise TypeError("the vocabulary must be a dict")
    cdef Py_ssize_t size, start, end, n = 0
    cdef const char* line
    cdef int32_t number
    cdef bytearray result = bytearray(4 * sum([len(s) // 2 + 3 for s in sentences]))
    cdef int32_t* text = <int32_t*><char*>result
    for sentence in sentences:
        line = PyUnicode_AsUTF8AndSize(sentence, &size)
        text[n], start = BOS, 0
        n += 1
        for end in range(size + 1):
            if end < size and line[end] != 32 and not 9 <= line[end] <= 13:
                continue
            if start < end:
                word = line[start:end]
                if grow:
                    number = (<dict>vocabulary).setdefault(word, len(<dict>vocabulary))
                else:
                    number = (<dict>vocabulary).get(word, UNK)
                text[n] = number
                n += number != BOS and number != EOS
            start = end + 1
        text[n] = EOS
        n += 1
    del result[4 * n:]
    return result


def score(const int32_t[::1] words, const int32_t[:, ::1] nodes, const int32_t[::1] text):
    """Return each word's log10 probability. BOS starts afresh, and costs nothing.

    All the bigrams are looked up, then the trigrams that these make possible, and so on. The
    lookups of one length do not depend on each other, so their waits for memory overlap.
    """
    cdef Trie trie = Trie(&words[0], <const Node*>&nodes[0, 0])
    cdef Py_ssize_t i, k, n = 0, n_next, size = text.shape[0]
    cdef Lookup lookup
    result = np.zeros(size, np.float32)
    cdef float[::1] probs = result
    cdef int32_t[:, ::1] space = np.empty((size + 1, sizeof(Lookup) // 4), np.int32)
    cdef Lookup* lookups = <Lookup*>&space[0, 0]
    with nogil:
        for i in range(size):
            if text[i] != BOS:
                probs[i] = trie.nodes[text[i]].prob
                if i:
                    lookups[n] = Lookup(i, text[i], text[i - 1], 0, 0)
                    n += 1
        while n:
            for k in range((n + TOGETHER - 1) // TOGETHER):
                narrow(trie, lookups + k * TOGETHER, min(n - k * TOGETHER, TOGETHER))
            n_next = 0
            for k in range(n):
                lookup = lookups[k]
                if not lookup.size:
                    probs[lookup.place] += trie.nodes[lookup.context].backoff
                    continue
                probs[lookup.place] = trie.nodes[lookup.low].prob
                i = lookup.place + 1
                if i < size and text[i] != BOS:
                    lookups[n_next] = Lookup(i, text[i], lookup.low, 0, 0)
                    n_next += 1
            n = n_next
    return result


cdef void narrow(Trie trie, Lookup* lookups, int n) noexcept nogil:
    """Binary searches, a step of each in turn. One that fails ends with a size of 0."""
    cdef Lookup* waiting[TOGETHER]
    cdef Lookup* lookup
    cdef int k, n_waiting = 0, n_next
    cdef int32_t half
    for k in range(n):
        lookup = waiting[n_waiting] = &lookups[k]
        lookup.low = trie.nodes[lookup.context].first
        lookup.size = trie.nodes[lookup.context + 1].first - lookup.low
        n_waiting += lookup.size > 1
    while n_waiting:
        n_next = 0
        for k in range(n_waiting):
            lookup = waiting[n_next] = waiting[k]
            half = lookup.size >> 1
            lookup.low += half * (trie.words[lookup.low + half] <= lookup.word)
            lookup.size -= half
            n_next += lookup.size > 1
        n_waiting = n_next
    for k in range(n):
        lookups[k].size &= trie.words[lookups[k].low * lookups[k].size] == lookups[k].word


def last_state(const int32_t[::1] words, const int32_t[:, ::1] nodes, const int32_t[::1] text):
    """Return the node that is the context after the text, or -1."""
    cdef Trie trie = Trie(&words[0], <const Node*>&nodes[0, 0])
    cdef int32_t state = -1
    cdef Py_ssize_t i
    for i in range(text.shape[0]):
        step(trie, &state, text[i])
    return state


def link(const int32_t[::1] words, int32_t[:, ::1] table):
    """Set `shorter`, and give an n-gram whose probability is NaN the one of backing off."""
    cdef Node* nodes = <Node*>&table[0, 0]
    cdef Trie trie = Trie(&words[0], nodes)
    cdef int32_t context, node, state
    cdef float prob
    with nogil:
        for context in range(words.shape[0]):
            if nodes[context].first == words.shape[0]:  # nothing continues the later n-grams
                break
            if context < words.shape[0] - 2 * AHEAD:
                prefetch(&nodes[max(nodes[context + 2 * AHEAD].shorter, 0)])
                prefetch(trie.words + nodes[max(nodes[context + AHEAD].shorter, 0)].first)
            for node in range(nodes[context].first, nodes[context + 1].first):
                state = nodes[context].shorter
                prob = extend(trie, &state, words[node])
                nodes[node].shorter = state
                if isnan(nodes[node].prob):
                    nodes[node].prob = nodes[context].backoff + prob


def is_sound(const int32_t[::1] words, const int32_t[:, ::1] table, int32_t n_words):
    """Say whether every walk stays inside the arrays, and ends with a number."""
    cdef const Node* nodes = <const Node*>&table[0, 0]
    cdef int32_t i, n = words.shape[0]
    cdef bint sound = nodes[0].first == n_words and nodes[n].first == n
    with nogil:
        for i in range(n):
            sound &= i < nodes[i].first <= nodes[i + 1].first
            sound &= nodes[i].prob < LARGEST and nodes[i].backoff < LARGEST
            sound &= -1 <= nodes[i].shorter < i and 0 <= words[i] < n_words
    return sound
