"""Three transition systems (Nivre 2003, 2004; Kuhlmann, Gómez-Rodríguez and Satta 2011).

s0 and s1 are the top two words of the stack, and b0 is the first of the buffer.

              arc-standard        arc-eager                    arc-hybrid
    SHIFT     push b0             push b0                      push b0
    LEFT      s1 <- s0, pop s1    s0 <- b0, pop s0             s0 <- b0, pop s0
    RIGHT     s1 -> s0, pop s0    s0 -> b0, push b0            s1 -> s0, pop s0
    REDUCE                        pop s0, which has a head

Words are numbered 1 to n, and 0 is no word. The last word left on the stack is the root, so any run
of legal moves has 2n - 1 of them and makes one tree. If arc-eager's buffer ends while words on the
stack have no head, its RIGHT works as the others' does.

A node is a word with what has been built around it, and is never changed: a move makes at most
two new ones. So a state is a few numbers, and a beam copies it in constant time.
"""

from libc.stdint cimport int32_t, uint32_t


cdef enum:
    SHIFT, LEFT, RIGHT, REDUCE, N_MOVES

cdef enum:
    STANDARD, EAGER, HYBRID

cdef enum:  # a node's attributes. The machine fills in the distance.
    RELATION, N_LEFT, N_RIGHT, LEFT_RELATIONS, RIGHT_RELATIONS, DISTANCE, N_CHANGING


cdef struct Node:
    int32_t word, head
    int32_t start  # the first word of the subtree so far
    int32_t below  # the next node down the stack
    int32_t[2] outer, inner  # on each side, the nodes of the outermost child and the next one in
    uint32_t[5] attributes


cdef struct State:
    int32_t top, front  # the nodes of s0 and b0
    int32_t depth
    int32_t child, head  # the arc that the last move made, or 0


cdef struct Sentence:
    int system, n
    Node* nodes  # node i is word i by itself, up to n + 1, and the rest are made by moves
    int32_t n_nodes
    int32_t* gold  # each word's head, with n + 1 for the root and 0 where it is not known
    int32_t* last_child  # each word's last gold child


cdef inline State begin(Sentence* s, const int32_t* gold_heads, int n) noexcept nogil:
    """gold_heads[i] is the head of word i + 1."""
    cdef int i
    s.n, s.n_nodes = n, n + 2
    for i in range(n + 2):
        s.nodes[i] = Node(i, 0, i, 0, [0, 0], [0, 0], [0, 0, 0, 0, 0])
        s.gold[i] = s.last_child[i] = 0
    for i in range(1, n + 1):
        s.gold[i] = gold_heads[i - 1]
        s.last_child[s.gold[i]] = i
    return State(0, 1, 0, 0, 0)


cdef inline bint is_legal(const Sentence* s, const State* state, int move) noexcept nogil:
    cdef bint has_buffer = s.nodes[state.front].word <= s.n
    cdef bint has_head = s.nodes[state.top].head != 0
    if move == SHIFT:
        return has_buffer
    if move == REDUCE:
        return has_head
    if move == LEFT:
        if s.system == STANDARD:
            return state.depth >= 2
        return has_buffer and state.depth >= 1 and not has_head
    if s.system == EAGER and has_buffer:
        return state.depth >= 1
    return state.depth >= 2 and not has_head


cdef inline (int, int) arc(const Sentence* s, const State* state, int move) noexcept nogil:
    """The nodes of the child and the head that a legal LEFT or RIGHT joins."""
    cdef int s0 = state.top, s1 = s.nodes[s0].below, b0 = state.front
    if move == LEFT:
        return (s1, s0) if s.system == STANDARD else (s0, b0)
    return (b0, s0) if s.system == EAGER and s.nodes[b0].word <= s.n else (s0, s1)


cdef inline int copied(Sentence* s, int node) noexcept nogil:
    s.nodes[s.n_nodes] = s.nodes[node]
    s.n_nodes += 1
    return s.n_nodes - 1


cdef inline State apply(Sentence* s, State state, int move, int relation) noexcept nogil:
    cdef Node* nodes = s.nodes
    cdef int child, head, old_child, old_head
    state.child = state.head = 0
    if move == SHIFT:
        child = copied(s, state.front)
        nodes[child].below = state.top
        return State(child, nodes[child].word + 1, state.depth + 1, 0, 0)
    if move == REDUCE:  # the head learns what has become of its child
        head = copied(s, nodes[state.top].below)
        nodes[head].outer[1] = state.top
        return State(head, state.front, state.depth - 1, 0, 0)
    old_child, old_head = arc(s, &state, move)
    child, head = copied(s, old_child), copied(s, old_head)
    attach(nodes, child, head, relation)
    state.child, state.head = nodes[child].word, nodes[head].word
    if old_child == state.front:
        nodes[child].below = head
        state.top, state.front, state.depth = child, nodes[child].word + 1, state.depth + 1
    elif old_head == state.front:
        state.top, state.front, state.depth = nodes[child].below, head, state.depth - 1
    else:
        nodes[head].below = nodes[child].below if move == LEFT else nodes[head].below
        state.top, state.depth = head, state.depth - 1
    return state


cdef inline void attach(Node* nodes, int child, int head, int relation) noexcept nogil:
    cdef Node* node = &nodes[head]
    cdef int side = nodes[child].word > node.word
    nodes[child].head, nodes[child].attributes[<int>RELATION] = node.word, relation + 1
    node.inner[side], node.outer[side] = node.outer[side], child
    node.start = min(node.start, nodes[child].start)
    node.attributes[N_LEFT + side] = min(<int>node.attributes[N_LEFT + side] + 1, 5)
    node.attributes[LEFT_RELATIONS + side] |= 1u << min(relation, 31)
