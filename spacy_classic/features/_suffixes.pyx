"""Guessing something about a new word from the known words that end as it does.

    p(y | last k letters) = (count(y, last k) + a d p(y | last k - 1)) / (count(last k) + a d)

d is the number of different outcomes seen with those k letters, and a is the smoothing. An
ending that has always meant one thing is therefore trusted sooner (Witten and Bell 1991).
"""

cimport cython

cdef double NEGLIGIBLE = 1e-4


@cython.final
@cython.no_gc
cdef class Ending:
    """The known words that have an ending. They are divided further once a word asks."""

    cdef int size, total
    cdef list words, outcomes
    cdef dict counts, by_letter

    def __init__(self, int size):
        self.size, self.words, self.outcomes, self.counts = size, [], [], {}

    cdef void add(self, str word, outcome):
        self.words.append(word)
        self.outcomes.append(outcome)
        self.counts[outcome] = self.counts.get(outcome, 0) + 1
        self.total += 1

    cdef Ending longer(self, str letter):
        """The ending that has this letter before it, if that is known."""
        cdef dict by_letter
        cdef str word
        if self.by_letter is None:
            by_letter = {}
            for word, outcome in zip(self.words, self.outcomes):
                if len(word) > self.size:
                    before = word[len(word) - self.size - 1]
                    ending_of(by_letter, before, self.size + 1).add(word, outcome)
            self.by_letter = by_letter
        return self.by_letter.get(letter)


cdef inline Ending ending_of(dict endings, key, int size):
    cdef Ending ending = endings.get(key)
    if ending is None:
        ending = endings[key] = Ending(size)
    return ending


@cython.final
cdef class SuffixModel:
    """A distribution over outcomes for any word, from the known words with its ending."""

    cdef dict groups
    cdef Py_ssize_t length
    cdef double smoothing

    def __init__(self, examples, *, length, smoothing):
        """Take (group, word, outcome) examples. Only words of one group inform each other."""
        self.length, self.smoothing, self.groups = length, smoothing, {}
        for group, word, outcome in examples:
            ending_of(self.groups, group, 0).add(word, outcome)

    def add_prediction(self, group, str word, double[::1] p):
        """Add to p[y] the probability of each outcome y. An unseen group adds nothing."""
        cdef double share
        cdef Py_ssize_t outcome
        for counts, share, _ in self.mixture(group, word):
            for outcome, count in (<dict>counts).items():
                if not 0 <= outcome < p.shape[0]:
                    raise IndexError("there is no place for an outcome")
                p[outcome] += share * <long>count

    def mixture(self, group, str word):
        """Return the terms of that distribution, from the longest ending on.

        Each has the outcomes' counts, the weight of a count, and the mass of it and those after it.
        """
        cdef list terms = []
        cdef double left = 1, reserve, share
        cdef Ending ending
        for ending in reversed(self.endings(group, word)):
            if left > NEGLIGIBLE:
                reserve = self.smoothing * len(ending.counts) if ending.size else 0
                share = left / (ending.total + reserve)
                terms.append((ending.counts, share, left))
                left = share * reserve
        return terms

    def longest_known(self, group, str word):
        """Return the ending of a word that a prediction goes by."""
        return word[len(word) + 1 - len(self.endings(group, word)) :]

    cdef list endings(self, group, str word):
        """Those that are known, from the empty one on."""
        cdef Ending ending = self.groups.get(group)
        cdef list endings = []
        while ending is not None:
            endings.append(ending)
            if ending.size == min(self.length, len(word)):
                break
            ending = ending.longer(word[len(word) - ending.size - 1])
        return endings
