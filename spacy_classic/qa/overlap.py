"""What the BiLSTM is told of how a text and its question overlap.

A network with small word vectors is slow to find these for itself: which words match, how much of
the question each sentence has, and how near each word is to the matches.
"""

from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.sentences import Sentences
from ..lexical import Described, WordKnowledge, WordReader, text_hash
from .questions import Question, read_question

N_SHARED, N_OF_TEXT, N_OF_QUESTION = 7, 15, 4
N_FEATURES = N_SHARED + N_OF_TEXT + N_OF_QUESTION
SIMILAR, DECAY, REACH = 0.6, 0.8, 12

_DECAYS = DECAY ** np.arange(REACH)
_STOPS = np.array([text_hash(sign) for sign in ".?!。？！।"], np.uint32)


class Overlap(NamedTuple):
    """Arrays over the words of n texts and then of their n questions."""

    features: ndarray  # float32[words, N_FEATURES]
    sentence: ndarray  # of each word of the texts, from 0 in its text
    cover: ndarray  # for each of those, the share of the question that its sentence has
    asking: ndarray  # int[2, n]: the question word and the answer-type word, among all the words


def overlap(both: Sentences, lang: str, knowledge: WordKnowledge | None) -> Overlap:
    """Compare each of some texts with its question. None of them is empty."""
    described, n = _reader(lang, knowledge).of(both), len(both) // 2
    places, cut = [slice(*edges) for edges in pairwise(both.offsets.tolist())], both.offsets[n]
    features = np.zeros((len(both.words), N_FEATURES), np.float32)
    found = Overlap(features, np.zeros(cut, int), np.zeros(cut), np.zeros((2, n), int))
    for i, (here, there) in enumerate(zip(places[:n], places[n:], strict=True)):
        question = read_question(both.spell(both.words[there]), lang)
        text, asked = (Described(*(column[p] for column in described)) for p in (here, there))
        found.sentence[here], found.cover[here] = _compare(
            text, asked, question, features[here], features[there]
        )
        found.asking[:, i] = there.start + np.array([question.place, _focus(question)])
    return found


def _compare(
    text: Described, asked: Described, question: Question, of_text: ndarray, of_question: ndarray
) -> tuple[ndarray, ndarray]:
    """Fill in the features of both. Return each word's sentence, and that sentence's cover."""
    n, m = len(text.stem), len(asked.stem)
    is_first = np.append([True], np.isin(text.lower[:-1], _STOPS))
    firsts, sentence = np.flatnonzero(is_first), is_first.cumsum() - 1
    exact, same = text.lower[:, None] == asked.lower, text.stem[:, None] == asked.stem
    cosines = text.vector @ asked.vector.T
    near = np.maximum(same, (cosines - SIMILAR).clip(min=0) * 2)
    pairs = np.zeros((n + 1, m + 1), bool)  # whether the words before two places match too
    pairs[1:-1, 1:-1] = same[1:, 1:] & same[:-1, :-1]
    for rows, words, axis in ((of_text, text, 1), (of_question, asked, 0)):
        matches, is_paired = same.max(axis), pairs.max(axis)
        rows.T[:N_SHARED] = (
            *(exact.any(axis), matches, matches * words.weight, words.weight),
            *((cosines * ~same).max(axis).clip(min=0) ** 2, is_paired[:-1], is_paired[1:]),
        )
    in_sentence, has = np.maximum.reduceat(near, firsts), np.maximum.reduceat(same, firsts)
    # A word that many of the sentences have does not tell them apart.
    shares = asked.weight**2 / np.sqrt(has.sum(axis=0).clip(min=1))
    shares[question.place] = 0
    shares /= max(shares.sum(), 1e-6)
    cover, weights = in_sentence @ shares, (near * shares).max(axis=1)
    paired = np.maximum.reduceat(pairs[:-1, :-1], firsts) @ shares
    ordered, focus = np.sort(np.append(cover, [0])), _focus(question)
    lead = cover - np.where(cover == ordered[-1], ordered[-2], ordered[-1])
    new_before = np.append([0], (in_sentence[:-1] - in_sentence[1:]).clip(min=0) @ shares)
    spaced = np.arange(n) + REACH * (sentence + 1)  # so that no sum runs over a sentence's edge
    line = np.zeros(spaced[-1] + REACH + 2)
    line[spaced] = weights
    last = np.flatnonzero(asked.weight).max(initial=0)
    of_text.T[N_SHARED:-N_OF_QUESTION] = (
        *(2 * own[sentence] for own in (cover, has @ shares, paired, lead, new_before)),
        3 * np.convolve(line, _DECAYS)[spaced - 1],
        3 * np.convolve(line, _DECAYS[::-1])[spaced + REACH],
        *(3 * weights, is_first, cosines[:, focus], same[:, focus], same[:, last]),
        same[:, question.after : question.after + 2].any(axis=1),
        same[:, max(question.place - 2, 0) : question.place].any(axis=1),
        1 / np.bincount(kinds := np.unique(text.stem, return_inverse=True)[1])[kinds],
    )
    places = np.arange(m)
    of_question.T[-N_OF_QUESTION:] = (
        *(np.ones(m), places == question.place, places == focus, in_sentence[cover.argmax()]),
    )
    return sentence, cover[sentence]


def _focus(question: Question) -> int:
    """The answer-type word, or else the last that asks, such as "many"."""
    return max(question.after - 1, 0) if question.focus is None else question.focus


@lru_cache(4)
def _reader(lang: str, knowledge: WordKnowledge | None) -> WordReader:
    return WordReader(lang, (), knowledge)
