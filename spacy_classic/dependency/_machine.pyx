"""The features, scores and right actions of a parser's states. _search.pyx steps through them.

    offsets     int64[S + 1]   sentence s is offsets[s]:offsets[s + 1]
    heads       int32[N]       counted from 1 in the sentence, with n + 1 for the root
    relations   int32[N]

Gold heads are 0, and gold relations -1, where they are not known. An action is a move with a
relation. features.py describes the places.
"""

from libc.math cimport INFINITY
from libc.stdint cimport INT32_MAX
from libc.stdlib cimport free
from libc.string cimport memset

from ..native._memory cimport resized
from ..native._products cimport add_rows
from ._oracles cimport cost
from ._systems cimport DISTANCE, LEFT, N_CHANGING, N_MOVES, RIGHT, Node, apply, arc, begin, is_legal

import numpy as np

cdef enum:  # steps from a place to another
    STACK, BUFFER, CHILD_LEFT, CHILD_LEFT2, CHILD_RIGHT, CHILD_RIGHT2, START, PREVIOUS, NEXT


cdef class Machine:
    """The working memory for parsing some sentences, for one thread. Subclasses score states."""

    def __init__(self, int system, actions, offsets, heads, relations, places=None, int n_keys=0):
        """actions[a] is (move, relation). places[p] is (step, depth or earlier place)."""
        self.actions, self.offsets = actions, offsets
        cdef int a
        for a in range(self.actions.shape[0]):
            if not self.ends[self.actions[a, 0]]:
                self.firsts[self.actions[a, 0]] = a
            self.ends[self.actions[a, 0]] = a + 1
        self.places = np.empty((0, 2), np.int32) if places is None else places
        self.gold_heads, self.gold_relations = heads, relations
        cdef int64_t s, longest = 0
        for s in range(self.offsets.shape[0] - 1):
            longest = max(longest, self.offsets[s + 1] - self.offsets[s])
        self.gold = np.empty((2, longest + 2), np.int32)
        self.sentence = Sentence(system, 0, NULL, 0, &self.gold[0, 0], &self.gold[1, 0])
        self.located = np.empty(self.places.shape[0] + 1, np.int32)
        self.distances = np.zeros(self.places.shape[0] + 1, np.uint32)
        self.keys = np.zeros(n_keys, np.uint32)
        self.scores, self.right_scores = np.zeros((2, len(actions) + 1), np.float32)[:, :-1]
        self.value = &self.scores[0] + <int>len(actions)
        self.costs = np.empty(len(actions), np.int32)

    def __dealloc__(self):
        free(self.sentence.nodes)

    def replay(self, actions):
        """Take these actions in the first sentence, and return what there is before and after each:
        the stack, b0, the child and head of the last arc, and the cost of each legal move.
        """
        cdef State state
        cdef int node, action
        self.start(0, 1, &state)
        result = []
        for action in [*actions, -1]:
            stack, node, costs = [], state.top, {}
            while node:
                stack.insert(0, self.sentence.nodes[node].word)
                node = self.sentence.nodes[node].below
            for move in range(N_MOVES):
                if is_legal(&self.sentence, &state, move):
                    costs[move] = cost(&self.sentence, &state, move)
            b0 = self.sentence.nodes[state.front].word
            result.append((stack, b0, (state.child, state.head), costs))
            if len(result) <= len(actions):
                if not 0 <= action < self.actions.shape[0] or self.actions[action, 0] not in costs:
                    raise ValueError("that action is not legal")
                state = self.act(state, action)
        return result

    cdef int start(self, int64_t s, int width, State* state) except -1 nogil:
        """Set up sentence s, with room for `width` states at each step."""
        cdef int64_t i, n = self.offsets[s + 1] - self.offsets[s], room = n + 2 + 4 * n * width
        if room > INT32_MAX:
            with gil:
                raise MemoryError("the sentence is too long for a beam this wide")
        self.sentence.nodes = <Node*>resized(self.sentence.nodes, room * sizeof(Node))
        self.first, self.has_gold = self.offsets[s], False
        state[0] = begin(&self.sentence, &self.gold_heads[self.first], n)
        for i in range(n):
            self.has_gold |= self.gold_heads[self.first + i] != 0
        return 0

    cdef bint is_forced(self, const State* state) noexcept nogil:
        """Whether the first action, SHIFT, is the only one that a state allows."""
        return not state.depth

    cdef State act(self, State state, int action) noexcept nogil:
        return apply(&self.sentence, state, self.actions[action, 0], self.actions[action, 1])

    cdef void record(
        self, const State* state, int action, int64_t* heads, int32_t* relations
    ) noexcept nogil:
        """Write down the arc that an action has just made, if any, among those of all the words."""
        if state.child:
            heads[self.first + state.child - 1] = self.first + state.head - 1
            relations[self.first + state.child - 1] = self.actions[action, 1]

    cdef void locate(self, const State* state) noexcept nogil:
        """Fill `located` with the node at each place, and `distances`."""
        cdef const Node* nodes = self.sentence.nodes
        cdef int32_t* located = &self.located[0]
        cdef int i, step, source, at, after, n = self.sentence.n
        for i in range(self.places.shape[0]):
            step, source = self.places[i, 0], self.places[i, 1]
            if step == STACK:
                at, after = state.top, nodes[state.front].word
                for _ in range(source):
                    at, after = nodes[at].below, nodes[at].word
                self.distances[i] = bucket(after - nodes[at].word) if at else 0
            elif step == BUFFER:
                at = nodes[state.front].word + source
                at = 0 if at > n else at if source else state.front
            else:
                at = follow(&nodes[located[source]], step, n)
            located[i] = at

    cdef void extract(self, const State* state) noexcept nogil:
        """Fill `keys` with the features of a state."""
        self.locate(state)

    cdef void score(self, const State* state) noexcept nogil:
        """A subclass first fills `scores` and `value` from `keys`. Illegal actions get -inf."""
        cdef int a, move
        for move in range(N_MOVES):
            if self.firsts[move] < self.ends[move] and not is_legal(&self.sentence, state, move):
                for a in range(self.firsts[move], self.ends[move]):
                    if self.actions[a, 0] == move:
                        self.scores[a] = -INFINITY

    cdef void consult_oracle(self, const State* state) noexcept nogil:
        """Fill `right_scores` with the scores of the actions of least cost, and -inf."""
        cdef const Sentence* s = &self.sentence
        cdef int a, move, child, head, least = INT32_MAX
        cdef int[4] move_cost, wanted  # the relation that a move's arc must have, or -1
        for move in range(N_MOVES):
            move_cost[move], wanted[move] = INT32_MAX, -1
            if is_legal(s, state, move):
                move_cost[move] = 2 * cost(s, state, move)  # a head weighs more than a relation
                if move == LEFT or move == RIGHT:
                    child, head = arc(s, state, move)
                    if s.gold[s.nodes[child].word] == s.nodes[head].word:
                        wanted[move] = self.gold_relations[self.first + s.nodes[child].word - 1]
        for a in range(self.costs.shape[0]):
            move = self.actions[a, 0]
            self.costs[a] = move_cost[move] + (0 <= wanted[move] != self.actions[a, 1])
            least = min(least, self.costs[a])
        for a in range(self.costs.shape[0]):
            self.right_scores[a] = self.scores[a] if self.costs[a] == least else -INFINITY


cdef class LinearMachine(Machine):
    """values is uint32[N, A], the words' attributes. A state costs O(templates + actions).

    If templates read an earlier parse, `guides` is int32[N, 2]: each word's head there and its last
    child, numbered as heads are. Its column of the values is then not read.
    """

    def __init__(self, arguments, places, templates, values, weights, guides=None, int column=-1):
        self.guides, self.guide_column = guides, column
        self.templates = templates
        Machine.__init__(self, *arguments, places, templates.n_templates)
        self.values, self.weights = values, weights
        self.context = np.empty(templates.n_atoms + 1, np.uint32)
        self.totals = np.empty(weights.n_outputs, np.float32)

    def features_after(self, actions):
        """Take these legal actions in the first sentence, and return the state's atoms, its keys,
        and the scores of its actions.
        """
        cdef State state
        self.start(0, 1, &state)
        for action in actions:
            state = self.act(state, action)
        self.extract(&state)
        self.score(&state)
        return np.array(self.context), np.array(self.keys), np.array(self.scores)

    cdef void extract(self, const State* state) noexcept nogil:
        cdef const Node* nodes = self.sentence.nodes
        cdef const Node* node
        cdef const int32_t* located = &self.located[0]
        cdef uint32_t* context = &self.context[0]
        cdef const int32_t* atoms = &self.templates.atoms[0, 0]
        cdef const uint32_t* values = &self.values[self.first, 0] - <int>N_CHANGING
        cdef int64_t i, at, column, width = self.values.shape[1], guide_column = self.guide_column
        self.locate(state)
        for i in range(self.templates.n_atoms):
            node, column = &nodes[located[atoms[2 * i]]], atoms[2 * i + 1]
            if column < DISTANCE:
                context[i] = node.attributes[column]
            elif column == DISTANCE:
                context[i] = self.distances[atoms[2 * i]]
            elif column == guide_column:
                context[i] = self.guided(state, node.word) if node.word else 0
            else:
                at = max(node.word - 1, 0)
                context[i] = values[at * width + column] * (node.word != 0)
        self.templates.hash(context, &self.keys[0])

    cdef uint32_t guided(self, const State* state, int word) noexcept nogil:
        """Where a word's earlier head lies now, and whether it has a child in the buffer."""
        cdef const Node* nodes = self.sentence.nodes
        cdef int head = self.guides[self.first + word - 1, 0], b0 = nodes[state.front].word
        cdef int s1 = nodes[state.top].below, s2 = nodes[s1].below
        cdef int where = (
            1 if head > self.sentence.n else 2 if head > b0 else 3 if head == b0
            else 4 if head == nodes[state.top].word else 5 if head == nodes[s1].word
            else 6 if head == nodes[s2].word else 7
        )
        return where + 8 * (self.guides[self.first + word - 1, 1] >= b0)

    cdef void score(self, const State* state) noexcept nogil:
        memset(&self.totals[0], 0, self.totals.shape[0] * sizeof(float))
        self.weights.add(&self.keys[0], 1, self.keys.shape[0], &self.totals[0], 0)
        self.weights.compose(&self.totals[0], &self.scores[0])
        Machine.score(self, state)


cdef class NetworkMachine(Machine):
    """scores = relu(the sum of table[keys]) W + b, in time O(hidden * (inputs + actions)).

    inputs[f] is a place, and a node's attribute or else N_CHANGING for its word. Those that read
    words come first. network.py lays out the table, whose width is a multiple of 8.
    """

    cdef const int32_t[:, ::1] inputs
    cdef const float[:, ::1] table, W
    cdef const float[::1] b
    cdef float[::1] hidden, totals
    cdef int n_values, n_word_inputs

    def __init__(self, arguments, places, inputs, int n_values, table, W, b):
        Machine.__init__(self, *arguments, places, len(inputs))
        self.inputs, self.n_values = inputs, n_values
        self.n_word_inputs = (inputs[:, 1] == N_CHANGING).sum()
        self.table, self.W, self.b = table, np.pad(W, [(0, 0), (0, 7 - (len(b) + 7) % 8)]), b
        self.hidden, self.totals = np.empty(len(W), np.float32), np.empty_like(self.W[0])

    cdef void extract(self, const State* state) noexcept nogil:
        cdef const Node* node
        cdef int f, place, column, n_fixed = self.keys.shape[0] * self.n_values
        self.locate(state)
        for f in range(self.keys.shape[0]):
            place, column = self.inputs[f, 0], self.inputs[f, 1]
            node, self.keys[f] = &self.sentence.nodes[self.located[place]], f * self.n_values
            if column < DISTANCE:
                self.keys[f] += node.attributes[column]
            elif column == DISTANCE:
                self.keys[f] += self.distances[place]
            elif node.word:
                self.keys[f] = n_fixed + (self.first + node.word - 1) * self.n_word_inputs + f

    cdef void score(self, const State* state) noexcept nogil:
        cdef int i, n = self.W.shape[0], padded = self.W.shape[1]
        cdef float* hidden = &self.hidden[0]
        cdef float one = 1
        memset(hidden, 0, n * sizeof(float))
        for i in range(self.keys.shape[0]):
            add_rows(&self.table[self.keys[i], 0], n, 1, n, 1, &one, hidden)
        for i in range(n):
            hidden[i] = max(hidden[i], 0)
        memset(&self.totals[0], 0, padded * sizeof(float))
        add_rows(&self.W[0, 0], padded, n, padded, 1, hidden, &self.totals[0])
        for i in range(self.b.shape[0]):
            self.scores[i] = self.totals[i] + self.b[i]
        Machine.score(self, state)


cdef inline int bucket(int gap) noexcept nogil:
    return gap if gap <= 5 else 6 + (gap > 8) + (gap > 14)


cdef inline int follow(const Node* node, int step, int n) noexcept nogil:
    if step == CHILD_LEFT or step == CHILD_RIGHT:
        return node.outer[step == CHILD_RIGHT]
    if step == CHILD_LEFT2 or step == CHILD_RIGHT2:
        return node.inner[step == CHILD_RIGHT2]
    if step == START:
        return node.start
    if step == PREVIOUS:
        return max(node.word - 1, 0)
    return node.word + 1 if 0 < node.word < n else 0
