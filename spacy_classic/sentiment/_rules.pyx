"""The rules that turn the lexicon's values into weights, in one pass along each sentence.

    entries   int32[N]     the lexicon's entry that starts at each word, or 0
    sizes     int32[N]     how many words it has, or 1
    marks     uint16[N]    what each word's spelling shows
    offsets   int64[S + 1]

An entry has a value, and may have a role and a factor. A negator's factor lengthens its scope, and
above 2 no term uses it up.

An entry that changes another's weight loses its own: "pretty" is positive by itself, and in
"pretty bad" only an intensifier. The order of the constants is that of the
names in matching.py and rules.py. Time is O(N).
"""

from libc.math cimport fabs
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t

import numpy as np

cdef enum:  # roles
    NO_ROLE, FACE, IF_NEGATED, VERB, BEFORE_VERB, NEGATOR, INABILITY, REVERSER, INTENSIFIER, EXCESS
    CONTRAST, CONCESSION, HYPOTHETICAL, OPENER, ALTERNATIVE, BELIEF, UNMATCHED, CONDITION, WISH
    REQUEST, PROHIBITION, DENIAL, REPEATER, IF_REPEATED, BEFORE_NOUN, NOUN, THING
    TRIBUTE, ENOUGH

cdef enum:  # marks
    WORD = 1
    CAPITALS = 2
    SMALL = 4
    STRETCHED = 8
    CLOSES = 16  # its clause
    EXCLAIMS = 32
    ASKS = 64
    TITLE = 128

cdef enum:  # rules, as bits
    NEGATED = 1
    INTENSIFIED = 2
    TONED_DOWN = 4
    CONTRASTED = 8
    CONCEDED = 16
    SUPPOSED = 32
    ASKED = 64
    SHOUTED = 128
    ELONGATED = 256
    EXCLAIMED = 512
    EXCESSIVE = 1024
    NAMED = 2048
    CONDITIONAL = 4096
    WISHED = 8192
    REQUESTED = 16384

cdef double STRONG = 0.75  # a weaker entry does not use up a negator
cdef int MOST_EXCLAIMS = 3
cdef int LONGEST_LIST = 10  # tokens


cdef struct Constants:
    double negative, negated_positive, negated_negative, before_contrast, after_contrast
    double concession, hypothetical, question, capitals, elongation, exclamation, name, named_thing
    double condition, wish, request
    int scope


cdef struct Clause:
    int64_t negator, intensifier, excess  # the word where each stands
    int negation_left, intensifier_left  # how many more words they reach
    int since  # words since the negator
    double factor
    bint is_conceded, is_supposed, follows_negated, lasts
    bint is_condition, is_wish, is_request
    bint has_begun  # whether it has had a word, other than one that makes it a request
    int64_t repeater


cdef class Weigher:
    cdef Constants c
    cdef const float[::1] values, factors
    cdef const uint8_t[::1] roles
    cdef const uint16_t[::1] marks
    cdef const int32_t[::1] entries, sizes
    cdef double[::1] weights
    cdef uint16_t[::1] rules
    cdef uint8_t[::1] negated

    def __init__(self, constants, values, roles, factors):
        self.c, self.values, self.roles, self.factors = constants, values, roles, factors

    def weigh(self, entries, sizes, marks, const int64_t[::1] offsets):
        """Return each word's weight, and its rules, and whether a negator reaches it."""
        cdef int64_t s
        self.entries, self.sizes, self.marks = entries, sizes, marks
        weights, rules = np.zeros(len(entries)), np.zeros(len(entries), np.uint16)
        negated = np.zeros(len(entries), np.uint8)
        self.weights, self.rules, self.negated = weights, rules, negated
        with nogil:
            for s in range(offsets.shape[0] - 1):
                self.finish(offsets[s], self.walk(offsets[s], offsets[s + 1]), offsets[s + 1])
        return weights, rules, negated.view(bool)

    cdef int64_t walk(self, int64_t start, int64_t end) noexcept nogil:
        """Apply the rules that hold within a clause. Return where the last contrast is."""
        cdef Clause now = opened()
        cdef int64_t i = start, last, contrast = start
        cdef int role, before = BEFORE_VERB
        cdef double value
        while i < end:
            last = min(i + self.sizes[i], end) - 1
            role, value = self.role(i), self.value(i)
            if role == FACE:
                self.weights[i], now = value, opened()
            elif role == CONTRAST or role == OPENER or role == CONCESSION:
                contrast, now = i if role == CONTRAST else contrast, opened()
                now.is_conceded = role == CONCESSION
            elif role == ALTERNATIVE:
                now.negation_left += 2 * now.follows_negated
            elif role == BELIEF and now.negation_left:  # "I don't think it is good"
                now.negation_left = 2 * self.c.scope
            elif role == UNMATCHED:  # "never had a better meal"
                self.weights[i], now = value * (now.negation_left > 0), opened()
            elif role == REQUEST:
                now.is_request = True
            elif role == PROHIBITION and not now.has_begun:  # "Stop lying"
                now.is_request = now.has_begun = True
            elif role == DENIAL and value:  # "no problems or damage"
                self.score(&now, i, role, value)
                now.negator, now.negation_left, now.follows_negated = -1, 0, True
            elif role == INABILITY:
                if not self.is_tribute(last + 1, end):
                    self.negate(&now, i, NEGATOR, value)
            elif role == NEGATOR or role == REVERSER or role == PROHIBITION:
                self.negate(&now, i, role, value)
            elif self.marks[i] & WORD or value:
                if role == VERB and not BEFORE_VERB <= before <= INTENSIFIER:
                    value = 0
                elif role == NOUN and not self.is_noun(i, start):
                    value = 0
                elif role == IF_REPEATED and not self.is_repeated(&now, i, end):
                    value = 0
                elif role in (IF_NEGATED, ENOUGH) and (now.since > 1 or not now.negation_left):
                    value = 0
                elif role == EXCESS and (now.negation_left or self.marks[last] & CLOSES):
                    value = 0
                elif role == EXCESS and not (i + 1 < end and self.marks[i + 1] & WORD):
                    value = 0
                self.score(&now, i, role, value)
            if self.marks[last] & CLOSES:
                if now.follows_negated and self.is_in_list(last + 1, end):
                    now.negation_left = 1
                else:
                    now = opened()
            before, i = role, last + 1
        return contrast

    cdef inline int role(self, int64_t i) noexcept nogil:
        return self.roles[self.entries[i]]

    cdef inline double value(self, int64_t i) noexcept nogil:
        return self.values[self.entries[i]]

    cdef bint is_noun(self, int64_t i, int64_t start) noexcept nogil:
        """Whether an article stands before a word, with at most an adjective between them."""
        if i > start and self.role(i - 1) == BEFORE_NOUN:
            return True
        if i < start + 2 or self.role(i - 2) != BEFORE_NOUN:
            return False
        return self.role(i - 1) == INTENSIFIER or self.weights[i - 1] != 0

    cdef bint is_repeated(self, Clause* now, int64_t i, int64_t end) noexcept nogil:
        """Whether a word follows one such as "keeps", or one such as "constantly" follows it."""
        return now.repeater == i - 1 or (i + 1 < end and self.role(i + 1) == REPEATER)

    cdef bint is_tribute(self, int64_t i, int64_t end) noexcept nogil:
        """Whether words such as "thank the staff enough" start here."""
        cdef int64_t j
        if i == end or self.role(i) != TRIBUTE:
            return False
        for j in range(i + 1, min(i + LONGEST_LIST, end)):
            if self.role(j) == ENOUGH:  # but not "good enough"
                return j == i + 1 or self.role(j - 1) == INTENSIFIER or not self.value(j - 1)
            if self.marks[j] & CLOSES or self.role(j) in (NEGATOR, INABILITY, CONTRAST):
                return False
        return False

    cdef bint is_in_list(self, int64_t i, int64_t end) noexcept nogil:
        """Whether single words between commas lead from here to an "or"."""
        cdef int64_t j
        for j in range(i, min(i + LONGEST_LIST, end)):
            if self.roles[self.entries[j]] == ALTERNATIVE:
                return True
            if j > i and self.marks[j] & WORD and not self.marks[j - 1] & CLOSES:
                return False
        return False

    cdef void negate(self, Clause* now, int64_t i, int role, double value) noexcept nogil:
        now.has_begun = True
        if role != NEGATOR and now.negation_left:  # the two cancel out
            self.weights[i], self.rules[i] = value * self.c.negated_negative, NEGATED
            self.use_negator(now)
            now.negation_left, now.excess = 0, -1
            now.intensifier, now.intensifier_left, now.factor = i, self.c.scope, 1
        else:
            self.weights[i] = value
            now.negator, now.intensifier_left, now.since = i, 0, 0
            now.negation_left = <int>(self.c.scope * self.factors[self.entries[i]])
            now.lasts = self.factors[self.entries[i]] > 2

    cdef inline void use_negator(self, Clause* now) noexcept nogil:
        if now.negator >= 0:
            self.weights[now.negator] = 0

    cdef void score(self, Clause* now, int64_t i, int role, double value) noexcept nogil:
        cdef bint is_strong = fabs(value) >= STRONG and role != INTENSIFIER
        cdef bint is_negated = now.negation_left > 0
        self.weights[i], self.negated[i] = value, is_negated
        if now.excess >= 0 and value > 0 and role != INTENSIFIER:  # "too sweet"
            self.weights[now.excess] = 0
            self.apply(i, True, EXCESSIVE, self.c.negated_positive)
        if now.intensifier_left and is_strong:
            self.weights[now.intensifier] = 0
            if not is_negated:  # "not very good" is no worse than "not good"
                self.apply(i, now.factor > 1, INTENSIFIED, now.factor)
                self.apply(i, now.factor < 1, TONED_DOWN, now.factor)
        if is_negated and is_strong:
            self.use_negator(now)
        self.apply(i, is_negated and value > 0, NEGATED, self.c.negated_positive)
        self.apply(i, is_negated and value < 0, NEGATED, self.c.negated_negative)
        self.apply(i, now.is_conceded, CONCEDED, self.c.concession)
        self.apply(i, now.is_supposed and not is_negated, SUPPOSED, self.c.hypothetical)
        self.apply(i, now.is_condition and not is_negated, CONDITIONAL, self.c.condition)
        self.apply(i, now.is_wish and self.weights[i] > 0, WISHED, self.c.wish)
        self.apply(i, now.is_request and self.weights[i] > 0, REQUESTED, self.c.request)

        now.has_begun = True
        now.is_supposed |= role == HYPOTHETICAL
        now.is_condition |= role == CONDITION
        now.is_wish |= role == WISH
        now.repeater = i + self.sizes[i] - 1 if role == REPEATER else now.repeater
        now.excess = i if role == EXCESS and value else -1
        now.follows_negated = is_negated and is_strong
        if role == INTENSIFIER:
            now.factor = self.factors[self.entries[i]] * (now.factor if now.intensifier_left else 1)
            now.factor *= self.c.elongation if self.marks[i] & STRETCHED and now.factor > 1 else 1
            now.factor = min(max(now.factor, 0.1), 3)
            now.intensifier, now.intensifier_left = i, 1 if value else 2
        else:
            now.negation_left = 0 if is_strong and not now.lasts else max(now.negation_left - 1, 0)
            now.since += 1
            now.intensifier_left = 0 if is_strong else max(now.intensifier_left - 1, 0)

    cdef void finish(self, int64_t start, int64_t contrast, int64_t end) noexcept nogil:
        """Apply the rules that need the whole sentence."""
        cdef int64_t i
        cdef int seen = 0, exclaims = 0
        cdef bint is_word, is_inside, is_name, has_small = False
        for i in range(start, end):
            seen |= self.marks[i]
            has_small |= self.marks[i] & (SMALL | TITLE) == SMALL
            exclaims = min(exclaims + (self.marks[i] & EXCLAIMS > 0), MOST_EXCLAIMS)
        for i in range(start, end):
            if self.weights[i] == 0:
                continue
            is_word = self.roles[self.entries[i]] != FACE
            self.weights[i] *= self.c.negative if self.weights[i] < 0 else 1
            self.apply(i, self.marks[i] & STRETCHED, ELONGATED, self.c.elongation)
            if is_word:
                self.apply(i, i < contrast, CONTRASTED, self.c.before_contrast)
                self.apply(i, start < contrast < i, CONTRASTED, self.c.after_contrast)
                self.apply(i, self.marks[i] & CAPITALS and seen & SMALL, SHOUTED, self.c.capitals)
                is_inside = i > start and self.marks[i - 1] & (WORD | CLOSES) == WORD
                is_name = self.marks[i] & TITLE and is_inside
                if self.role(i) == THING and has_small and self.marks[i] & TITLE:
                    is_name |= i + 1 < end and self.marks[i + 1] & (TITLE | CAPITALS) > 0
                    self.apply(i, is_name, NAMED, self.c.named_thing)
                else:
                    self.apply(i, is_name, NAMED, self.c.name)
                self.apply(i, exclaims, EXCLAIMED, 1 + exclaims * self.c.exclamation)
                self.apply(i, seen & ASKS and self.weights[i] > 0, ASKED, self.c.question)

    cdef inline void apply(self, int64_t i, bint holds, int rule, double factor) noexcept nogil:
        if holds and factor != 1:
            self.weights[i] *= factor
            self.rules[i] |= rule


cdef inline Clause opened() noexcept nogil:
    return Clause(-1, -1, -1, 0, 0, 0, 1, False, False, False, False, 0, 0, 0, 0, -9)
