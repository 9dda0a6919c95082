"""p(word | tag), for known and unknown words, and for tags that are split into states.

An unknown word stands for its signature: its kind of spelling, the usual tag of the same word in
another case, and its ending. Rare words show which tags each signature has, and words seen once
show how common it is. With c for counts,

    p(t | w) = (c(w, t) + a p(t | signature(w))) / (c(w) + a)
    p(w | t) is in proportion to c(w) p(t | w)

and each tag's probabilities sum to one over the known words and the signatures. The states x of
a tag are smoothed in the same way: p(x | t, w) backs off to the signature, to its group without
the ending, and to the tag. Every word can have every tag.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import compress
from typing import Annotated, TypedDict

import numpy as np
from numpy import ndarray
from scipy.sparse import csr_array

from ..features import spelling
from ..features._suffixes import SuffixModel
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..io.schema import Array, Rule

SUFFIX_LENGTH = 4
SUFFIX_WORDS = 4  # a signature's ending must be that of so many rare words
WORD_SMOOTHING = 0.5
STATE_SMOOTHING = (10.0, 10.0, 2.0)  # counts that a group, a signature and a word take from above
TAG_SHARE = 0.05  # of every word's states, which is that of its tag
FLOOR = 1e-5

Group = tuple[str, int]  # a kind of spelling, and a tag or -1
Signature = tuple[Group, str]

_ANY: Signature = (("", -1), "")


class TagLexiconState(TypedDict):
    """A treebank's tagged words. `entries` has a row each of words, tags and their counts."""

    words: Annotated[list[str], Rule(lambda state: _are_distinct(state["words"]), "has one twice")]
    tags: Annotated[
        list[str], Rule(lambda state: _are_distinct(["", *state["tags"]]), "has one twice or empty")
    ]
    entries: Annotated[
        ndarray,
        Array(np.int32, 3, None, low=0),
        Rule(lambda state: state["entries"][2].all(), "has a count of 0"),
    ]
    lang: str
    rare: int


def _are_distinct(names: list[str]) -> bool:
    return len(set(names)) == len(names)


def normalized(word: str) -> str:
    """Return a word as the lexicon spells it: with plain quotes, and 0 for every digit."""
    return '"' if word in ("``", "''") else spelling.zeroed(spelling.plain(word))


def fit_lexicon(tagged: Iterable[tuple[str, str]], *, lang: str, rare: int) -> TagLexiconState:
    """Count (word, tag) pairs, and return the lexicon's state."""
    counts = Counter((normalized(word), tag) for word, tag in tagged)
    words, tags = (sorted(set(column)) for column in zip(*counts, strict=True))
    word_ids, tag_ids = ({name: i for i, name in enumerate(names)} for names in (words, tags))
    entries = sorted((word_ids[word], tag_ids[tag], n) for (word, tag), n in counts.items())
    table = np.array(entries, np.int32)
    return {"words": words, "tags": tags, "entries": table.T, "lang": lang, "rare": rare}


class TagLexicon:
    """The tables of p(word | tag), with a row for each known word and then for each signature."""

    def __init__(self, state: TagLexiconState) -> None:
        self.state, words, self.tags = state, state["words"], state["tags"]
        self.tag_ids = {tag: i for i, tag in enumerate(self.tags)}
        self._lang, self._rows = state["lang"], WordCache(lambda words: (self.rows(words),))
        self._tags = WordCache(lambda tags: (self.tag_numbers(tags),))
        self._choices = np.eye(len(self.tags) + 1, len(self.tags), dtype=np.float32)
        self._choices[-1] = 1
        self._words = {word: i for i, word in enumerate(words)}
        self.entry_words, self.entry_tags, entry_counts = state["entries"]
        counts = np.zeros((len(words), len(self.tags)), np.float32)
        counts[self.entry_words, self.entry_tags] = entry_counts
        totals, self._tag_counts = counts.sum(axis=1), counts.sum(axis=0)
        self._usual = dict(zip(words, counts.argmax(axis=1).tolist(), strict=True))

        is_rare = totals <= max(state["rare"], totals.min())
        groups = list(map(self._group, words))
        keys = list(zip(groups, map(self._ending, words), strict=True))
        endings: Counter[Signature] = Counter()
        for (group, ending), n in Counter(compress(keys, is_rare.tolist())).items():
            for i in range(len(ending) + 1):
                endings[group, ending[i:]] += n
        signatures = [_ANY, *(s for s, n in endings.items() if n >= SUFFIX_WORDS or not s[1])]
        self._signatures = {signature: i for i, signature in enumerate(signatures)}
        numbers = {key: self._signature(*key) for key in set(keys)}
        word_signatures = np.array(list(map(numbers.__getitem__, keys)))

        rare_entries = is_rare[self.entry_words]
        examples = [
            (groups[word], spelling.lower(words[word], self._lang), tag)
            for word, tag in state["entries"][:2, rare_entries].T.tolist()
        ]
        guesses = _guess_tags(examples, signatures, len(self.tags))
        joint = np.concatenate(
            [
                (counts + WORD_SMOOTHING * guesses[word_signatures])
                * (totals / (totals + WORD_SMOOTHING))[:, None],
                guesses
                * (np.bincount(word_signatures, totals == 1, len(signatures))[:, None] + 0.1),
            ]
        )
        self.probabilities = (joint / joint.sum(axis=0)).astype(np.float32)

        signature_of = np.concatenate([word_signatures, np.arange(len(signatures))])
        group_of = np.array([self._signatures[group, ""] for group, _ in signatures])[signature_of]
        self._plan_states([group_of, signature_of, np.arange(len(joint))], rare_entries)

    def rows(self, words: Iterable[str]) -> ndarray:
        """Return the row of each word, which for an unknown one is that of its signature."""
        return np.array([self._row(normalized(word)) for word in words], np.int64)

    def emissions(self, rows: ndarray, tags: Sequence[str], *, margin: float = 0) -> ndarray:
        """Return p(word | tag) as float32[words, tags], or 0 for a tag that is ruled out.

        A given tag, if it is known, rules out the rest. So does one 1 / margin times as likely.
        """
        return self.emissions_for(rows, self.tag_numbers(tags), margin)

    def tag_numbers(self, tags: Sequence[str]) -> ndarray:
        """Return the number of each tag, or -1 for one that is not known."""
        return np.array([self.tag_ids.get(tag, -1) for tag in tags], np.int64)

    def emissions_for(
        self, rows: ndarray, given: ndarray, margin: float, likely: ndarray | None = None
    ) -> ndarray:
        """As `emissions`, with the tags' numbers or -1. `likely` is p(tag) in the sentence."""
        result = self.probabilities.take(rows, axis=0) * self._choices.take(given, axis=0)
        if np.count_nonzero(given < 0):
            joint = result * self._tag_counts if likely is None else likely * (result > 0)
            result *= joint >= margin * joint.max(axis=1, keepdims=True)
        return result

    def read(self, sentences: Sentences) -> tuple[ndarray, ndarray]:
        """Return each word's row, and the number of its tag in any column TAG, or -1."""
        numbers, (rows,) = self._rows.lookup(sentences.words, sentences.strings)
        if "TAG" not in sentences.columns:
            return rows[numbers], np.full(len(numbers), -1)
        places, (tags,) = self._tags.lookup(sentences.columns["TAG"], sentences.strings)
        return rows[numbers], tags[places]

    def likeliest_tag(self, word: str) -> str:
        """Return the tag with the highest p(tag | word)."""
        return self.tags[(self.probabilities[self.rows([word])] * self._tag_counts).argmax()]

    def entries(self, rows: ndarray, tags: ndarray) -> ndarray:
        """Return the number of each pair of a word's row and a tag that was seen in training."""
        keys = self.entry_words.astype(np.int64) * len(self.tags) + self.entry_tags
        return keys.searchsorted(rows * len(self.tags) + tags)

    def state_ratios(self, counts: ndarray) -> ndarray:
        """From counts[entry, x], return p(w | t, x) / p(w | t) at [self.contexts[w, t], x]."""
        p = self._gather @ counts
        totals, n_tags = p.sum(axis=1, keepdims=True), len(self.tags)
        p[:n_tags] /= np.maximum(totals[:n_tags], 1e-30)
        for (level, parents), weight in zip(self._levels, STATE_SMOOTHING, strict=True):
            p[level] = (p[level] + weight * p[parents]) / (totals[level] + weight)
        p = (1 - TAG_SHARE) * p + TAG_SHARE * p[self._context_tags]
        return p / np.maximum(self._mass @ p, 1e-30)[self._context_tags]

    def _plan_states(self, keys_by_level: list[ndarray], rare_entries: ndarray) -> None:
        """Number the contexts that states are counted in: each tag, alone and with each key."""
        n_tags, every = len(self.tags), np.arange(len(self.entry_tags))
        self.contexts = np.tile(np.arange(n_tags, dtype=np.int32), (len(self.probabilities), 1))
        self._levels: list[tuple[slice, ndarray]] = []
        tags, members, size = [np.arange(n_tags)], [(self.entry_tags, every)], n_tags
        for keys in keys_by_level:
            counted = every if keys is keys_by_level[-1] else every[rare_entries]
            words, counted_tags = self.entry_words[counted], self.entry_tags[counted]
            pairs, firsts = np.unique(keys[words] * n_tags + counted_tags, return_index=True)
            level = slice(size, size := size + len(pairs))
            self._levels.append((level, self.contexts[words[firsts], counted_tags[firsts]]))
            numbers = np.zeros((keys.max() + 1, n_tags), np.int32)
            numbers.flat[pairs] = np.arange(level.start, level.stop)
            self.contexts = np.maximum(self.contexts, numbers[keys])
            tags.append(counted_tags[firsts])
            members.append((self.contexts[words, counted_tags], counted))
        self._context_tags = np.concatenate(tags)
        contexts, entries = np.concatenate(members, axis=1)
        self._gather = csr_array((np.ones(len(entries), np.float32), (contexts, entries)))
        mass = np.bincount(self.contexts.ravel(), self.probabilities.ravel(), size)
        self._mass = csr_array((mass.astype(np.float32), (self._context_tags, np.arange(size))))

    def _row(self, word: str) -> int:
        if word in self._words:
            return self._words[word]
        return len(self._words) + self._signature(self._group(word), self._ending(word))

    def _group(self, word: str) -> Group:
        lower = spelling.lower(word, self._lang)
        other = lower if lower != word else spelling.capitalize(word, self._lang)
        return spelling.word_class(word), self._usual.get(other, -1) if other != word else -1

    def _ending(self, word: str) -> str:
        return spelling.lower(word[1:][-SUFFIX_LENGTH:], self._lang)

    def _signature(self, group: Group, ending: str) -> int:
        for known in (group, (group[0], -1)):
            for i in range(len(ending) + 1):
                if (number := self._signatures.get((known, ending[i:]))) is not None:
                    return number
        return 0


def _guess_tags(
    examples: list[tuple[Group, str, int]], signatures: list[Signature], n_tags: int
) -> ndarray:
    """p(tag | signature), from (group, word, tag) examples."""
    suffixes = SuffixModel(examples, length=SUFFIX_LENGTH, smoothing=2)
    sizes = Counter(group for group, _, _ in examples)
    overall = np.bincount([tag for _, _, tag in examples], minlength=n_tags) / len(examples)
    guesses = np.zeros((len(signatures), n_tags))
    for row, signature in zip(guesses, signatures, strict=True):
        suffixes.add_prediction(*signature, row)
    n = np.array([[sizes[group]] for group, _ in signatures])
    return (n * guesses + overall) / (n + 1) + FLOOR
