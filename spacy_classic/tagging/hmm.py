"""The hidden Markov model tagger, with bigram or trigram transitions.

    p(words, tags) = product over t of  q(y_t | y_t-2, y_t-1) e(x_t | y_t),  times q(END | ...)

Transitions interpolate the trigram, bigram and unigram estimates. Each context keeps a share
for the next shorter one that grows with the number of different tags seen after it.

Emissions come by Bayes' rule, e(x | y) = p(y | x) p(x) / p(y), from a p(y | x) that backs off:
from the word, to the word in any letter case, to the rare words of its class with its suffix
(after Brants 2000). An unseen word is given the p(x) of a word that was seen once. A word of a tag
dictionary has only the tags that it is listed or seen with.

With unigram transitions and no back-off, this is the baseline: each word gets its commonest tag.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from heapq import nlargest
from typing import Annotated, NotRequired

import numpy as np
from numpy import ndarray

from ..core.model import Settings
from ..errors import ClassicError
from ..features import spelling
from ..features._suffixes import SuffixModel
from ..features.cache import WordCache
from ..features.sentences import Sentences
from ..io.schema import Array, Rule, check_part
from ..io.storage import State
from ..sequence.chain import STRONGEST, LinearChain
from ..sequence.lattice import Lattice
from .morphology import HasMorphology
from .tagset import Dictionary, TaggerState, Tagset, count_labels, known_labels

GUESSES = 10_000  # how many suffixes keep their distribution
CANDIDATE_RATIO = 0.003  # a word can have the tags that are this likely beside its likeliest
LEAST_SHARE = 0.1  # of a rare word's expected counts, for a tag to teach the suffix model


@dataclass(frozen=True)
class HMMSettings(Settings):
    """The settings of the HMM tagger.

    order: 2 for bigram transitions, 3 for trigrams, and 1 for the most-frequent-tag baseline.
    rare: words seen at most this often teach the suffix model.
    suffix_length: the longest suffix that it reads.
    transition_smoothing, suffix_smoothing: pseudo-counts given to the next shorter context,
        for each different tag that a context was seen with.
    word_smoothing: pseudo-counts that a word's tags give to the guess from its spelling.
    unlabelled, dictionary: a file of plain text, and one of words with the tags that they can
        have. With either, Baum-Welch runs on that text and on the examples without tags.
    iterations: its passes. By default 2 if there are tagged words, and otherwise 20.
    text_weight: the most that the text may weigh, as a multiple of the tagged words.
    encoding: that of those files.
    """

    order: int = 3
    rare: int = 10
    suffix_length: int = 5
    transition_smoothing: float = 6.0
    suffix_smoothing: float = 2.0
    word_smoothing: float = 0.5
    unlabelled: str | None = None
    dictionary: str | None = None
    iterations: int | None = None
    text_weight: float = 3.0
    encoding: str = "utf-8"

    def check(self) -> None:
        if self.order not in (1, 2, 3):
            raise ClassicError(f"order is {self.order}, but must be 1, 2 (bigram) or 3 (trigram).")
        if self.text_weight <= 0 or (self.iterations is not None and self.iterations <= 0):
            raise ClassicError("iterations and text_weight must be above 0.")
        if self.order == 1 and (self.unlabelled or self.dictionary):
            raise ClassicError("Baum-Welch learns from context, so it needs an order of 2 or 3.")
        smoothing = (self.transition_smoothing, self.suffix_smoothing, self.word_smoothing)
        if min(self.suffix_length, *smoothing) <= 0:
            raise ClassicError("suffix_length and the smoothing settings must be above 0.")


def _lists_labels(state: "HMMState") -> bool:
    listed = [label for _, *labels in state["dictionary"] for label in labels]
    check_part("dictionary", listed, list[int])
    return not listed or (min(listed) >= 0 and max(listed) < len(state["labels"]))


class HMMState(TaggerState):
    """The counts of trigrams of labels and of words with labels. The component adds the settings.

    In a trigram, the number after the last label is the start or the end, and the next is a label
    that is not known. An entry of the dictionary is a word, and then the labels that it can have.
    """

    settings: NotRequired[State]
    lang: str
    trigrams: Annotated[ndarray, Array(np.uint16, None, 3, below=lambda s: len(s["labels"]) + 2)]
    trigram_counts: Annotated[ndarray, Array(np.float32, "trigrams", low=0)]
    words: list[str]
    word_labels: Annotated[ndarray, Array(np.uint16, "words", below="labels")]
    word_counts: Annotated[ndarray, Array(np.float32, "words", low=0)]
    dictionary: Annotated[list[list], Rule(_lists_labels, "has a value out of range")]


def fit_hmm(
    sentences: Sentences, tagset: Tagset, lang: str, dictionary: Dictionary | None = None
) -> HMMState:
    """Count the tagged words. The probabilities are worked out when the model is built."""
    labels = known_labels(tagset.constraints(sentences))
    edge = len(tagset.labels)  # the start and the end
    padded = np.insert(labels, np.repeat(sentences.offsets, 2), edge)
    trigrams = np.lib.stride_tricks.sliding_window_view(padded, 3)
    between_sentences = (trigrams[:, 1] == edge) & (trigrams[:, 2] == edge)
    trigrams, counts = np.unique(
        trigrams[~between_sentences & (trigrams >= 0).all(axis=1)], axis=0, return_counts=True
    )
    seen = sorted(count_labels(sentences, labels))
    agreeing = cache(lambda *tags: np.flatnonzero(tagset.agreeing(tags).any(axis=0)).tolist())
    return {
        "lang": lang,
        "labels": tagset.to_state(),
        "trigrams": trigrams.astype(np.uint16),
        "trigram_counts": counts.astype(np.float32),
        "words": [word for word, _, _ in seen],
        "word_labels": np.array([label for _, label, _ in seen], np.uint16),
        "word_counts": np.array([count for _, _, count in seen], np.float32),
        "dictionary": [[word, *agreeing(*tags)] for word, tags in (dictionary or {}).items()],
    }


class HMM(LinearChain, HasMorphology):
    """A hidden Markov model of tags and words, estimated from the counts in its state."""

    state: HMMState

    def __init__(self, state: HMMState) -> None:
        super().__init__(state)
        self.tagset = Tagset(state["labels"])
        self._settings = settings = HMMSettings.from_state(state["settings"])
        self._lang = lang = state["lang"]
        n_labels = len(self.tagset.labels)
        labels, counts = state["word_labels"], state["word_counts"]
        self.label_counts = np.ones(n_labels, np.float32)
        self.label_counts[:] = np.bincount(labels, counts, n_labels).clip(min=1)
        self.lattice, self.state_counts = _transitions(state, self.label_counts, settings)

        self._by_word: dict[str, dict[int, float]] = defaultdict(dict)
        self._by_folded: dict[str, dict[int, float]] = defaultdict(dict)
        for word, label, n in zip(state["words"], labels.tolist(), counts.tolist(), strict=True):
            for seen in (
                self._by_word[spelling.plain(word)],
                self._by_folded[spelling.fold(word, lang)],
            ):
                seen[label] = seen.get(label, 0) + n
        self._listed = {
            spelling.plain(word): dict.fromkeys(listed, 1.0)
            for word, *listed in state["dictionary"]
        }
        rare = (
            (spelling.word_class(word), spelling.fold(word, lang), label)
            for word, seen in (self._by_word or self._listed).items()
            if (total := sum(seen.values())) <= settings.rare
            for label, n in seen.items()
            if n >= LEAST_SHARE * total or n == 1
        )
        self._suffixes = SuffixModel(
            rare, length=settings.suffix_length, smoothing=settings.suffix_smoothing
        )
        self._guess = lru_cache(GUESSES)(self._guess_from)
        self._cache = WordCache(lambda words: (self.emissions_of(words),))

    def emissions(self, sentences: Sentences) -> ndarray:
        rows, (table,) = self._cache.lookup(sentences.words, sentences.strings)
        return table.take(rows, axis=0)

    def emissions_of(self, words: list[str]) -> ndarray:
        """Return log e(word | label) as float32[words, labels]."""
        words = list(map(spelling.plain, words))
        word_counts = self._table([self._by_word.get(word, {}) for word in words])
        if self._settings.order == 1:
            p = _normalised(
                np.where(word_counts.any(axis=1, keepdims=True), word_counts, self.label_counts)
            )
        else:
            p = self._backed_off(words, word_counts)
        totals = word_counts.sum(axis=1, keepdims=True).clip(min=1)
        with np.errstate(divide="ignore"):
            return np.log(p * totals / self.label_counts)

    def evidence(self, sentence: Sentences, t: int) -> tuple[list[str], ndarray]:
        (word,) = sentence.spell(sentence.words[t : t + 1])
        source = "word" if spelling.plain(word) in self._by_word else "unseen word"
        return [f"{source}[0]={word}"], self.emissions_of([word])

    def strongest(self, label: int) -> list[tuple[str, float]]:
        """Return the commonest words of a label, with log p(word | label) as counted."""
        counts = ((word, seen[label]) for word, seen in self._by_word.items() if label in seen)
        best = nlargest(STRONGEST, counts, key=lambda pair: pair[1])
        return [
            (f"word[0]={word}", float(np.log(n / self.label_counts[label]))) for word, n in best
        ]

    def _backed_off(self, words: list[str], word_counts: ndarray) -> ndarray:
        """p(y | x), from each word's counts and a guess."""
        folded = [spelling.fold(word, self._lang) for word in words]
        other_cases = self._table([self._by_folded.get(word, {}) for word in folded]) - word_counts
        guesses = [
            self._guess(kind, self._suffixes.longest_known(kind, word))
            for kind, word in zip(map(spelling.word_class, words), folded, strict=True)
        ]
        guess = np.array(guesses, np.float32).reshape(word_counts.shape)
        guess = _normalised(guess + _normalised(other_cases))
        if self._listed:
            lowered = (self._listed.get(spelling.lower(word, self._lang), {}) for word in words)
            listed = self._table(list(map(self._listed.get, words, lowered)))
            # Without tagged words, nothing speaks for one of a word's tags more than another.
            shares = guess + LEAST_SHARE if self._by_word else 1
            guess = np.where(listed.any(axis=1, keepdims=True), _normalised(listed * shares), guess)
        p = _normalised(word_counts + self._settings.word_smoothing * guess)
        p[p < CANDIDATE_RATIO * p.max(axis=1, keepdims=True)] = 0
        return p

    def _guess_from(self, word_class: str, suffix: str) -> ndarray:
        self._suffixes.add_prediction(word_class, suffix, p := np.zeros(len(self.label_counts)))
        return p if p.any() else _normalised(self.label_counts)

    def _table(self, rows: Sequence[Mapping[int, float]]) -> ndarray:
        table = np.zeros((len(rows), len(self.label_counts)), np.float32)
        for i, row in enumerate(rows):
            for label, value in row.items():
                table[i, label] = value
        return table


def _normalised(counts: ndarray) -> ndarray:
    return counts / counts.sum(axis=-1, keepdims=True).clip(min=1e-30)


def _transitions(
    state: HMMState, label_counts: ndarray, settings: HMMSettings
) -> tuple[Lattice, ndarray]:
    """Return the lattice, and how often each of its states was seen."""
    n_labels = len(label_counts)
    trigrams, counts = state["trigrams"], state["trigram_counts"]
    if settings.order == 1:
        unigram = np.append(np.log(label_counts / label_counts.sum()), [0])  # no end is predicted
        return Lattice(np.tile(unigram, (n_labels + 1, 1))), np.zeros(n_labels + 1)

    def interpolate(counts: ndarray, shorter: ndarray) -> ndarray:
        variety = np.count_nonzero(counts, axis=1, keepdims=True).clip(min=1)
        reserve = (settings.transition_smoothing * variety).astype(np.float32)
        return (counts + reserve * shorter) / (counts.sum(axis=1, keepdims=True) + reserve)

    bigram_counts = np.zeros((n_labels + 1, n_labels + 1), np.float32)
    np.add.at(bigram_counts, (trigrams[:, 1], trigrams[:, 2]), counts)
    unigram_counts = bigram_counts.sum(axis=0) + 1
    bigram = interpolate(bigram_counts, unigram_counts / unigram_counts.sum())
    if settings.order == 2:
        return Lattice(np.log(bigram)), bigram_counts.sum(axis=1)

    # At the start a bigram says all there is, and Baum-Welch does not always know the first label.
    inside = (trigrams[:, 1] != n_labels) & (trigrams[:, 0] <= n_labels)
    pairs, rows = np.unique(trigrams[inside, :2], axis=0, return_inverse=True)
    trigram_counts = np.zeros((len(pairs), n_labels + 1), np.float32)
    np.add.at(trigram_counts, (rows.ravel(), trigrams[inside, 2]), counts[inside])
    trigram = interpolate(trigram_counts, bigram[pairs[:, 1]])
    seen = np.concatenate([bigram_counts, trigram_counts]).sum(axis=1)
    return Lattice(np.log(np.concatenate([bigram, trigram])), pairs), seen
