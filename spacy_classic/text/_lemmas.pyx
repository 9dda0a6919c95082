"""Finding the lemma of one word with its tags. lemma_model.py describes the model and its state."""

cimport cython
from libc.stdint cimport int32_t, uint32_t

from ..features._spelling cimport lower, plain, word_class, zeroed

import numpy as np

from ..features._suffixes import SuffixModel
from ..features.spelling import capitalize

KEEP, LOWER, TITLE = "keep", "lower", "title"  # what a rule does to the letter case
ANY = ""  # the part of speech of a word from plain text

cdef int TRUSTED = 3  # occurrences, from which a known word's lemma wins over the dictionary's
cdef double LISTED_BONUS = 8  # how many times likelier a lemma is if it is listed as ANY
cdef frozenset NONE = frozenset()


cpdef str recase(str word, str case, str lang):
    """Return the word in the letter case of a rule."""
    if case == "keep":
        return word
    return capitalize(lower(word, lang), lang) if case == "title" else lower(word, lang)


cpdef str apply_rule(tuple rule, str word, str lang):
    """Return None unless the word has both of the rule's affixes, and a stem between them."""
    cdef str case, old_prefix, new_prefix, old_suffix, new_suffix
    case, old_prefix, new_prefix, old_suffix, new_suffix = rule
    word = recase(word, case, lang)
    cdef Py_ssize_t start = len(old_prefix), end = len(word) - len(old_suffix)
    if start < end and word.startswith(old_prefix) and word.endswith(old_suffix):
        return new_prefix + word[start:end] + new_suffix
    return None


@cython.final
cdef class Lemmas:
    """Entry i is words[i] with the tags, the rule and the count that are entries[:, i]."""

    cdef str lang
    cdef list words, tags, rules
    cdef const uint32_t[:, :] entries
    cdef dict last  # by the word in lower case: its last entry
    cdef int32_t[::1] earlier  # each entry's last before it of the same word, or -1
    cdef dict listed, irregular
    cdef dict suffixes, lemmas, inflected  # these are filled as they are needed
    cdef object settings
    cdef double known_bonus
    cdef bint has_tags

    def __init__(self, state, dictionary, settings):
        self.lang, self.words, self.entries = state["lang"], list(state["words"]), state["entries"]
        self.tags, self.rules = list(map(tuple, state["tags"])), list(map(tuple, state["rules"]))
        self.listed = {pos: frozenset(words) for pos, words in dictionary["words"].items()}
        self.irregular, self.has_tags = dictionary["irregular"], any(map(any, self.tags))
        self.settings, self.known_bonus = settings, settings.known_bonus
        self.suffixes, self.lemmas, self.inflected, self.last = {}, {}, {}, {}
        self.earlier = np.empty(len(self.words), np.int32)
        cdef int i
        for i, word in enumerate(self.words):
            key = lower(plain(word), self.lang)
            self.earlier[i], self.last[key] = self.last.get(key, -1), i

    def entry(self, int i):
        """Return an entry's word, TAG, POS and lemma, and its count."""
        return (self.words[i], *self.tags[self.entries[0, i]], self.lemma_of(i)), self.entries[2, i]

    def lemma(self, str word, str tag, str pos):
        """Return the lemma of a word with its tags, whatever stands around it."""
        cdef str small = lower(word, self.lang), key = lower(plain(word), self.lang)
        cdef list entries = []
        cdef int i = self.last.get(key, -1), count = 0
        while i >= 0:
            entries.insert(0, i)
            i = self.earlier[i]
        if self.has_tags and not (tag or pos):
            if not entries:
                return word
            i = -max([(self.words[i] == word, self.entries[2, i], -i) for i in entries])[2]
            tag, pos = self.tags[self.entries[0, i]]
        irregular = self.irregular[pos].get(small) if pos in self.irregular else None
        cdef bint is_listed = small in self.listed.get(pos, NONE)  # as "wound" and "series" are
        if irregular and is_listed and not (tag and self.is_inflected(tag, pos)):
            irregular = None
        entries = [i for i in entries if self.fits(i, tag, pos)]
        for i in entries:
            count += self.entries[2, i]
        if entries and (count >= TRUSTED or not irregular):
            return self.commonest(entries, word)
        if irregular or (kind := word_class(word)) == "address":
            return irregular or word
        key = zeroed(key)
        best = self.guess(word, small, self.suffix_model(tag, pos).mixture(kind, key), pos)
        best = best or self.guess(word, small, self.suffix_model(None, pos).mixture(kind, key), pos)
        return small if best and is_listed and self.bonus(best, pos) == 1 else best or word

    cdef str lemma_of(self, int i):
        rule = self.rules[self.entries[1, i]]
        return apply_rule(rule, self.words[i], self.lang) or rule[4]  # with no stem, that is whole

    cdef bint fits(self, int i, str tag, str pos) except -1:
        """Whether an entry has this POS, and this tag unless it is None."""
        cdef tuple pair = self.tags[self.entries[0, i]]
        return <str>pair[1] == pos and (tag is None or <str>pair[0] == tag)

    cdef list examples(self, str tag, str pos):
        cdef int i
        return [i for i in range(len(self.words)) if self.fits(i, tag, pos)]

    cdef str commonest(self, list entries, str word):
        """The commonest lemma of this spelling, or else of the word in any letter case."""
        cdef dict seen = {}
        cdef int i
        if len(entries) == 1:
            return self.lemma_of(entries[0])
        for i in [i for i in entries if plain(self.words[i]) == plain(word)] or entries:
            lemma = self.lemma_of(i)
            seen[lemma] = seen.get(lemma, 0) + self.entries[2, i]
        return max(seen, key=seen.__getitem__)

    cdef str guess(self, str word, str small, list mixture, str pos):
        """The best lemma that a rule gives, if any. Endings are tried until no other could win."""
        cdef dict scores = {}, counts
        cdef str best = None, lemma, suffix
        cdef double share, left, gain, score, top = 0, total = 0
        for counts, share, left in mixture:
            if 2 * top - total > left * max(self.known_bonus, LISTED_BONUS):
                break
            for number, count in counts.items():
                suffix = (<tuple>self.rules[number])[3]
                if small.endswith(suffix) or word.endswith(suffix):  # few do
                    if lemma := apply_rule(self.rules[number], word, self.lang):
                        gain = share * <long>count * self.bonus(lemma, pos)
                        scores[lemma] = score = <double>scores.get(lemma, 0.0) + gain
                        total += gain
                        if score > top:
                            best, top = lemma, score
        return best

    cdef double bonus(self, str lemma, str pos) except -1:
        cdef int i
        if pos and lemma in self.listed.get(pos, NONE):
            return self.known_bonus
        if pos not in self.lemmas:
            self.lemmas[pos] = frozenset([self.lemma_of(i) for i in self.examples(None, pos)])
        if lemma in self.lemmas[pos]:
            return self.known_bonus
        return LISTED_BONUS if lower(lemma, self.lang) in self.listed.get(ANY, NONE) else 1

    cdef bint is_inflected(self, str tag, str pos) except -1:
        """Whether most words with these tags end otherwise than their lemmas."""
        cdef int i
        if (tag, pos) not in self.inflected:
            rules = [self.rules[self.entries[1, i]] for i in self.examples(tag, pos)]
            self.inflected[tag, pos] = 2 * sum([rule[3] != rule[4] for rule in rules]) > len(rules)
        return self.inflected[tag, pos]

    cdef object suffix_model(self, str tag, str pos):
        """The rules of the known words with this POS, and this tag unless it is None."""
        cdef int i
        if (model := self.suffixes.get((tag, pos))) is None:
            examples = [
                (word_class(word), zeroed(lower(plain(word), self.lang)), self.entries[1, i])
                for i in self.examples(tag, pos)
                for word in (self.words[i],)
            ]
            model = self.suffixes[tag, pos] = SuffixModel(
                examples, length=self.settings.suffix_length, smoothing=self.settings.smoothing
            )
        return model
