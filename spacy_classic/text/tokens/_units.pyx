"""Cutting a text into units, describing them, and joining them into tokens. All is O(length).

A unit is what no token boundary can cross: a run of letters in a script that has spaces, with any
digits in it; a number; a run of one symbol or of whitespace; or else one character with its
combining marks. A stretch is the units between two spaces. Each of them begins a token, is in its
middle, ends it, or is one alone. Most stretches are one unit, and are never scored.

`edges` has a byte for each place between two characters, which is OPEN unless that is decided.
"""

from libc.math cimport INFINITY
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from ...features._features cimport Index, Templates
from ...linear._weights cimport Weights
from ...native._hashing cimport GOLDEN, mix
from ...native._memory cimport resized

import numpy as np

cpdef enum Edge:
    OPEN
    CUT
    JOINED

cpdef enum Kind:  # of a character. That of its first character is a unit's.
    UNDESCRIBED
    SPACE
    LETTER
    DIGIT
    MARK
    SYMBOL  # which makes runs
    SINGLE  # which does not, as a bracket or a letter of a script without spaces

cpdef enum Flag:
    CAPITAL = 1
    UNSEEN = 2  # a symbol that training never had
    CONNECTOR = 4  # which may stand inside a word
    SEPARATOR = 8  # which may stand inside a number
    SPANS_SPACE = 16  # a token may have a space between two such characters

cpdef enum Entry:  # what the lexicon says of a word. Lower numbers are for how common it is.
    CAPITALISED_ABBREVIATION = 4
    ABBREVIATION

cdef enum:  # a unit's attributes
    LOWER, SHAPE, CLASS, FIRST, STARTS, ENDS, INSIDE, LONGEST_START, LONGEST_END, N_ATTRIBUTES

cdef enum:
    BEGIN, MIDDLE, END, ALONE
    MAX_KEYS = 256
    MAX_UNITS = 24  # of a word in the lexicon

ATTRIBUTES = (
    "lower", "shape", "class", "first", "starts", "ends", "inside", "longest_start", "longest_end"
)
MAX_FEATURES = MAX_KEYS

cdef struct Character:
    uint32_t folded
    uint32_t group
    uint8_t kind
    uint8_t flags

cdef struct Unit:
    int64_t start
    uint32_t paragraph  # whitespace that parts two has a number of its own
    uint32_t values[N_ATTRIBUTES]
    uint8_t kind
    uint8_t flags
    uint8_t edge  # before it
    uint8_t came_from[2]  # in Viterbi: the label that ends a token here, and that goes on


cdef inline uint64_t extended(uint64_t h, uint64_t part) noexcept nogil:
    return (h + part + 1) * GOLDEN


cdef class Alphabet:
    """What is known of each character. `describe` is asked once for each that occurs."""

    cdef uint8_t[::1] memory
    cdef Character* table
    cdef object describe

    def __init__(self, describe):
        """describe(character) gives its folded code, its group's number, its Kind and Flags."""
        self.memory = np.zeros(0x110000 * sizeof(Character), np.uint8)
        self.table, self.describe = <Character*>&self.memory[0], describe

    cdef inline Character* find(self, Py_UCS4 code) except NULL:
        cdef Character* row = &self.table[<uint32_t>code]
        if row.kind == UNDESCRIBED:
            row.folded, row.group, kind, row.flags = self.describe(chr(code))
            row.kind = kind
        return row


cdef class Units:
    """The units of a text. One more, which is whitespace, stands at its end."""

    cdef Unit* units
    cdef int64_t n
    cdef str text

    def __init__(self, str text, Alphabet alphabet, bytearray edges=None):
        cdef int64_t i = 0, j = 0, size = len(text), room = 0
        cdef uint32_t paragraph = 0
        cdef const uint8_t* given = NULL
        cdef Character* first
        cdef Character* last
        cdef Character* here
        cdef Unit* unit
        cdef uint64_t h
        cdef bint is_whole, parts
        if edges is not None:
            if len(edges) != size + 1:
                raise ValueError("the edges do not fit the text")
            given = edges
        self.text = text
        while True:
            if self.n == room:
                room = 2 * room + size // 2 + 2
                self.units = <Unit*>resized(self.units, room * sizeof(Unit))
            unit = &self.units[self.n]
            memset(unit, 0, sizeof(Unit))
            unit.start, unit.kind, unit.edge = i, SPACE, given[i] if given else OPEN
            if i == size:
                break
            first = last = alphabet.find(text[i])
            h, is_whole, parts = extended(0, first.folded), False, False
            for j in range(i + 1, size + 1):
                if j == size or given and given[j] == CUT:
                    break
                here = alphabet.find(text[j])
                if given and given[j] == JOINED:
                    is_whole = True
                elif not (
                    goes_on(first, here)
                    or first.kind == DIGIT and here.flags & SEPARATOR and j + 1 < size
                    and alphabet.find(text[j + 1]).kind == DIGIT
                ):
                    break
                h, last = extended(h, here.folded), here
            unit.kind, unit.flags = LETTER if is_whole else first.kind, first.flags * (not is_whole)
            if unit.kind == SPACE:  # wrapping the lines changes nothing
                h = first.folded
                parts = i == 0 or j == size or j > i + 1 and text.count("\n", i, j) > 1
            else:
                unit.values[SHAPE] = <uint32_t>mix(
                    extended(extended(first.group, last.group), min(j - i, 5) * (not is_whole))
                )
            unit.values[LOWER], unit.values[FIRST] = <uint32_t>mix(h), first.folded
            unit.values[CLASS], unit.paragraph = first.group, paragraph + parts
            paragraph += 2 * parts
            self.n += 1
            i = j
        self.decide_edges()

    def __dealloc__(self):
        free(self.units)

    cdef void decide_edges(self) noexcept:
        """Cut around whitespace, and around a symbol that is unseen unless it connects."""
        cdef int64_t u
        cdef Unit* unit
        cdef uint8_t edge
        cdef bint is_short
        self.units[0].edge = self.units[self.n].edge = CUT
        for u in range(self.n):
            unit = &self.units[u]
            if unit.kind != SPACE and not unit.flags & UNSEEN:
                continue
            edge, is_short = CUT, u > 0 and unit[1].start == unit.start + 1
            if is_short and unit.kind == SPACE:
                if (unit - 1).flags & unit[1].flags & SPANS_SPACE and unit.flags & CONNECTOR:
                    edge = OPEN
            elif is_short and unit.flags & CONNECTOR:
                if (unit - 1).kind in (LETTER, DIGIT) and unit[1].kind in (LETTER, DIGIT):
                    edge = JOINED
            if unit.edge == OPEN:
                unit.edge = edge
            if unit[1].edge == OPEN:
                unit[1].edge = edge

    cdef inline bint is_open(self, int64_t u) noexcept:
        return self.units[u].edge != CUT or self.units[u + 1].edge != CUT

    def prefixes(self):
        """Of a text with a word on each line: the hash of each word's first 1, 2, ... units.

        Returns those as uint64, and for each the number of its line if it is the whole, or -1.
        """
        cdef uint64_t[::1] hashes = np.zeros(self.n, np.uint64)
        cdef int64_t[::1] lines = np.full(self.n, -1, np.int64)
        cdef int64_t u, line = 0
        cdef uint64_t h = 0
        for u in range(self.n):
            if self.text[self.units[u].start] == "\n":
                lines[u - 1], line, h = line, line + 1, 0
            else:
                hashes[u] = h = extended(h, self.units[u].values[LOWER])
        return np.asarray(hashes), np.asarray(lines)

    def look_up(self, Lexicon lexicon):
        """Note on the units which known words start at them, end at them, and run across them."""
        cdef int64_t u, v, w
        cdef uint64_t h
        cdef uint32_t entry, length
        cdef Unit* units = self.units
        cdef int32_t number
        for u in range(self.n):
            if not self.is_open(u):
                continue
            h = 0
            for v in range(u, min(u + MAX_UNITS, self.n)):
                h = extended(h, units[v].values[LOWER])
                number = lexicon.index.number(h)
                if number < 0:
                    break
                entry, length = lexicon.entries[number], min(v - u + 1, 7)
                if entry == CAPITALISED_ABBREVIATION:
                    entry = ABBREVIATION if units[u].flags & CAPITAL else 0
                if entry:
                    units[u].values[STARTS] |= 1 << length
                    units[v].values[ENDS] |= 1 << length
                    units[u].values[LONGEST_START] = 8 * length + entry
                    if not units[v].values[LONGEST_END]:
                        units[v].values[LONGEST_END] = 8 * length + entry
                    for w in range(u + 1, v + 1):
                        units[w].values[INSIDE] = max(units[w].values[INSIDE], 8 * length + entry)

    cdef void keys_at(self, int64_t u, Templates features, uint32_t* keys) noexcept:
        cdef uint32_t atoms[MAX_KEYS]
        cdef int64_t m, v
        cdef bint is_near
        for m in range(features.n_atoms):
            v = u + features.atoms[m, 0]
            is_near = 0 <= v < self.n and self.units[v].paragraph == self.units[u].paragraph
            atoms[m] = self.units[v].values[features.atoms[m, 1]] if is_near else 0
        features.hash(atoms, keys)

    def describe(self, Templates features):
        """Of the N units that are to be labelled, return three arrays.

        They are the keys of their features, as uint32[N, F]; the character at which each starts;
        and the edge before it.
        """
        chosen = [u for u in range(self.n) if self.is_open(u)]
        cdef uint32_t[:, ::1] keys = np.empty((len(chosen), features.n_templates), np.uint32)
        cdef int64_t[:, ::1] places = np.empty((2, len(chosen)), np.int64)
        cdef int64_t i, v
        for i, v in enumerate(chosen):
            self.keys_at(v, features, &keys[i, 0])
            places[0, i], places[1, i] = self.units[v].start, self.units[v].edge
        return np.asarray(keys), *np.asarray(places)

    def decode(self, Templates features, Weights weights):
        """Decide the open edges by Viterbi. The weights' outputs are the four labels.

        `ended` is the best score of a path whose last token is complete, and `going` of any other.
        """
        cdef uint32_t keys[MAX_KEYS]
        cdef float scores[8]
        cdef double ended = 0, going = -INFINITY, begin, middle, end, alone
        cdef int64_t u
        cdef Unit* unit
        cdef bint goes = False
        if weights.n_outputs != 8:
            raise ValueError("the weights are not those of four labels")
        for u in range(self.n):
            if not self.is_open(u):
                continue
            unit = &self.units[u]
            memset(scores, 0, sizeof(scores))
            self.keys_at(u, features, keys)
            weights.add(keys, 1, features.n_templates, scores, 8)
            if unit.edge == CUT:
                ended, going = 0, -INFINITY
            elif unit.edge == JOINED:
                ended = -INFINITY
            begin, alone = ended + scores[<int>BEGIN], ended + scores[<int>ALONE]
            middle, end = going + scores[<int>MIDDLE], going + scores[<int>END]
            if unit.kind == SPACE:
                begin = end = -INFINITY
            unit.came_from[0] = END if end > alone else ALONE
            unit.came_from[1] = MIDDLE if middle > begin else BEGIN
            ended, going = max(end, alone), max(middle, begin)
        for u in range(self.n - 1, -1, -1):
            unit = &self.units[u]
            goes = unit.edge != CUT and unit.came_from[goes] in (MIDDLE, END)
            unit.edge = JOINED if goes else CUT

    def tokens(self):
        """Return the tokens' texts, and whether a space follows each, as a Doc takes them."""
        cdef list texts = [], spaces = []
        cdef int64_t u = 0, v, start = 0, end
        cdef bint is_spaced
        while u < self.n:
            v = u + 1
            while self.units[v].edge != CUT:
                v += 1
            end = self.units[v].start
            is_spaced = v < self.n and self.units[v].kind == SPACE and self.text[end] == " "
            is_spaced &= self.units[u].kind != SPACE
            if start < end:
                texts.append(self.text[start:end])
                spaces.append(is_spaced)
            u, start = v, end + is_spaced
        return texts, spaces


cdef inline bint goes_on(const Character* first, const Character* here) noexcept nogil:
    """Whether a unit that starts with one character takes in another."""
    if here.kind == MARK:
        return first.kind != SPACE
    if here.kind == SYMBOL:
        return here.folded == first.folded
    if here.kind == DIGIT and first.kind == LETTER:
        return True
    return here.kind == first.kind and here.kind != SINGLE


cdef class Lexicon:
    """Known words by the hashes of their prefixes, each with an entry, which is 0 for no word."""

    cdef Index index
    cdef const uint8_t[::1] entries

    def __init__(self, hashes, entries):
        """The hashes are distinct."""
        self.index, self.entries = Index(len(hashes)), entries
        self.index.extend(hashes)
