"""What each move costs: how many gold arcs it puts out of reach. Heads may be unknown.

For arc-hybrid and arc-eager that is exact in any state, so the oracle is dynamic (Goldberg and
Nivre 2013). In arc-standard the arcs cannot be taken one by one, and the oracle is static: it is
right while nothing has gone wrong, and it builds each arc as early as it can.
"""

from ._systems cimport EAGER, HYBRID, LEFT, REDUCE, RIGHT, SHIFT, Sentence, State, arc, is_legal


cdef inline int cost(const Sentence* s, const State* state, int move) noexcept nogil:
    """The move must be legal."""
    if s.system == HYBRID:
        return hybrid_cost(s, state, move)
    if s.system == EAGER:
        return eager_cost(s, state, move)
    return standard_cost(s, state, move)


cdef inline int hybrid_cost(const Sentence* s, const State* state, int move) noexcept nogil:
    cdef int s0 = s.nodes[state.top].word, b0 = s.nodes[state.front].word
    cdef int s1 = s.nodes[s.nodes[state.top].below].word, gold = s.gold[s0]
    if move == SHIFT:
        return children_on_stack(s, state, b0) + (s.gold[b0] != s0 and head_behind(s, state, b0))
    if gold == s.n + 1:
        return children_in_buffer(s, state, s0) + (state.depth == 1)
    if gold == 0 or gold == (b0 if move == LEFT else s1):
        return children_in_buffer(s, state, s0)
    return children_in_buffer(s, state, s0) + (gold >= b0 or gold == s1)


cdef inline int eager_cost(const Sentence* s, const State* state, int move) noexcept nogil:
    cdef int s0 = s.nodes[state.top].word, b0 = s.nodes[state.front].word
    cdef bint loses_head
    if b0 > s.n:
        return 0
    if move == REDUCE:
        return children_in_buffer(s, state, s0)
    if move == LEFT:
        loses_head = state.depth == 1 if s.gold[s0] == s.n + 1 else s.gold[s0] > b0
        return children_in_buffer(s, state, s0) + loses_head
    loses_head = head_behind(s, state, b0)
    if move == RIGHT:
        loses_head = s.gold[b0] != s0 and (loses_head or s.gold[b0] > b0)
    return children_on_stack(s, state, b0) + loses_head


cdef inline int standard_cost(const Sentence* s, const State* state, int move) noexcept nogil:
    cdef int child, head, node = state.top
    if move == SHIFT:  # an arc between two words of the stack may not wait if it need not
        if not is_legal(s, state, LEFT):
            return 0
        while node and not children_on_stack(s, state, s.nodes[node].word):
            node = s.nodes[node].below
        return node and not (standard_cost(s, state, LEFT) and standard_cost(s, state, RIGHT))
    child, head = arc(s, state, move)
    child, head = s.nodes[child].word, s.nodes[head].word
    return (
        children_in_buffer(s, state, child)
        + children_on_stack(s, state, child)
        + (s.gold[child] != 0 and s.gold[child] != head)
    )


cdef inline int children_in_buffer(const Sentence* s, const State* state, int word) noexcept nogil:
    cdef int child, count = 0
    for child in range(s.nodes[state.front].word, s.last_child[word] + 1):
        count += s.gold[child] == word
    return count


cdef inline int children_on_stack(const Sentence* s, const State* state, int word) noexcept nogil:
    """Those that have no head yet."""
    cdef int node = state.top if s.last_child[word] else 0, count = 0
    while node:
        count += s.gold[s.nodes[node].word] == word and s.nodes[node].head == 0
        node = s.nodes[node].below
    return count


cdef inline bint head_behind(const Sentence* s, const State* state, int word) noexcept nogil:
    """Whether a word's gold head is on the stack, or it is the root and the stack is in its way."""
    cdef int node = state.top, gold = s.gold[word]
    if gold == s.n + 1:
        return state.depth > 0
    while gold and s.nodes[node].word > gold:
        node = s.nodes[node].below
    return gold != 0 and s.nodes[node].word == gold
