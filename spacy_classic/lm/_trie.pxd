from libc.stdint cimport int32_t


cdef enum:
    UNK, BOS, EOS

cdef struct Node:
    float prob
    float backoff
    int32_t first
    int32_t shorter

cdef struct Trie:
    const int32_t* words
    const Node* nodes


cdef inline int32_t child(Trie trie, int32_t node, int32_t word) noexcept nogil:
    """The n-gram that is this one followed by the word, or -1."""
    cdef int32_t low = trie.nodes[node].first, size = trie.nodes[node + 1].first - low, half
    while size > 1:
        half = size >> 1
        low += half if trie.words[low + half] <= word else 0
        size -= half
    return low if size and trie.words[low] == word else -1


cdef inline float extend(Trie trie, int32_t* state, int32_t word) noexcept nogil:
    """Move to the longest n-gram that ends in the word, and give the word's log10 probability."""
    cdef int32_t node = state[0], found
    cdef float backoff = 0
    while node >= 0 and (found := child(trie, node, word)) < 0:
        backoff += trie.nodes[node].backoff
        node = trie.nodes[node].shorter
    state[0] = word if node < 0 else found
    return backoff + trie.nodes[state[0]].prob


cdef inline float step(Trie trie, int32_t* state, int32_t word) noexcept nogil:
    """As `extend`, and then forget the words that can make no difference to what follows."""
    cdef float prob = extend(trie, state, word)
    cdef int32_t node = state[0]
    while (
        node >= 0
        and trie.nodes[node].first == trie.nodes[node + 1].first
        and trie.nodes[node].backoff == 0
    ):
        node = trie.nodes[node].shorter
    state[0] = node
    return prob
