"""The arc-hybrid transition system (Kuhlmann, Gómez-Rodríguez and Satta 2011), and its dynamic
oracle (Goldberg and Nivre 2013).

    SHIFT   move b0, the first word of the buffer, on to the stack
    LEFT    pop s0, the top of the stack, and make b0 its head
    RIGHT   pop s0, and make s1, the word beneath it, its head

Words are numbered 1 to n, and 0 is no word. The root, n + 1, waits at the end of the buffer for
the last word left on the stack, so any run of legal moves makes one tree with one root.
"""

from libc.stdint cimport int32_t


cdef enum:
    SHIFT = 0
    LEFT = 1
    RIGHT = 2


cdef struct Word:
    int32_t head
    int32_t left, left2, right, right2  # the outermost children so far, and the next ones in
    int32_t start  # the first word of the subtree so far
    int32_t gold_head  # 0 where it is not known
    int32_t last_gold_child
    int32_t waiting  # how many gold children are on the stack


cdef struct State:
    Word* words
    int32_t* stack  # stack[1:depth + 1], with stack[0] = 0
    int32_t depth, b0, n


cdef inline void begin(State* state, const int32_t* gold_heads, int n) noexcept nogil:
    """gold_heads[i] is the head of word i + 1."""
    cdef int i
    state.n, state.depth, state.b0 = n, 0, 1
    state.stack[0] = 0
    for i in range(n + 2):
        state.words[i] = Word(0, 0, 0, 0, 0, i, 0, 0, 0)
    for i in range(1, n + 1):
        state.words[i].gold_head = gold_heads[i - 1]
        state.words[gold_heads[i - 1]].last_gold_child = i


cdef inline bint is_final(const State* state) noexcept nogil:
    return state.b0 > state.n and state.depth <= 1


cdef inline bint is_legal(const State* state, int move) noexcept nogil:
    if move == RIGHT:
        return state.depth >= 2
    return state.b0 <= state.n and (move == SHIFT or state.depth >= 1)


cdef inline int head_after(const State* state, int move) noexcept nogil:
    """The head that LEFT or RIGHT would give to s0."""
    return state.b0 if move == LEFT else state.stack[state.depth - 1]


cdef inline void apply(State* state, int move) noexcept nogil:
    cdef int s0 = state.stack[state.depth]
    cdef Word* head
    if move == SHIFT:
        state.words[state.words[state.b0].gold_head].waiting += 1
        state.depth += 1
        state.stack[state.depth] = state.b0
        state.b0 += 1
        return
    state.words[s0].head = head_after(state, move)
    state.words[state.words[s0].gold_head].waiting -= 1
    state.depth -= 1
    head = &state.words[state.words[s0].head]
    if move == LEFT:
        head.left2, head.left, head.start = head.left, s0, state.words[s0].start
    else:
        head.right2, head.right = head.right, s0


cdef inline int cost(const State* state, int move) noexcept nogil:
    """How many gold arcs a legal move puts out of reach, each taken on its own."""
    cdef int s0 = state.stack[state.depth], b0 = state.b0, root = state.n + 1
    cdef int child, gold, lost = 0
    if move == SHIFT:
        gold = state.words[b0].gold_head
        if gold == root:
            return state.words[b0].waiting + (state.depth > 0)
        return state.words[b0].waiting + (0 < gold < s0 and state.words[gold].head == 0)
    for child in range(b0, state.words[s0].last_gold_child + 1):
        lost += state.words[child].gold_head == s0
    gold = state.words[s0].gold_head
    if gold == root:
        return lost + (state.depth == 1)
    if gold == 0 or gold == head_after(state, move):
        return lost
    return lost + (gold >= b0 or gold == state.stack[state.depth - 1])
