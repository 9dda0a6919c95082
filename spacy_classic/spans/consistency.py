"""A second pass, in which the mentions of a name in one text agree (Krishnan and Manning 2006).

A mention is the capitalised part of an entity, or a run of capitalised words that is in none. It
hears from the other entities that spell it the same, and from the long forms that it may be short
for: "Frost" from "Dana Frost", and "IMF" from "the International Monetary Fund". Each of those has
a distribution over the types, by its own sentence. The mention's score for a type rises by

    weight * (the sum of their probabilities of that type) / (their number + PRIOR)

Only the sentences with a mention that disagrees are decoded again.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..features.cache import WordCache
from ..features.sentences import Sentences, ranges
from ..sequence.lattice import Constraints
from .crf import SpanCRF

WEIGHT = 4.0
PRIOR = 0.5
LONG_FORM = 2.0  # it counts as so many mentions
# The types whose last word may stand alone, and those whose first may if it is no common word
BY_LAST_WORD = ("PERSON", "PER")
BY_FIRST_WORD = (*BY_LAST_WORD, "ORG")

Key = tuple[int, str]  # the number of a text, and a spelling


class Mention(NamedTuple):
    """The words first to last of a name, within those of its entity. With none, its type is -1."""

    key: Key
    first: int
    last: int
    type: int
    entity: slice


_capitals = WordCache(lambda words: (np.array([word[:1].isupper() for word in words], bool),))


def made_consistent(
    model: SpanCRF,
    sentences: Sentences,
    texts: ndarray,
    labels: ndarray,
    preset: Constraints | None,
) -> ndarray:
    """Return new labels for those of a first pass. `texts` numbers the text of each word."""
    mentions = list(_mentions(model, sentences, texts, labels))
    voters: dict[Key, list[tuple[Mention, float]]] = defaultdict(list)
    for mention in mentions:
        for spelling, count in _spellings(mention, model):
            voters[mention.key[0], spelling].append((mention, count))
    types = {key: {voter.type for voter, _ in group} for key, group in voters.items()}
    disputed = [m for m in mentions if m.key in types and types[m.key] != {m.type}]
    if not disputed:
        return labels

    groups = {mention.key: voters[mention.key] for mention in disputed}
    heard = list(dict.fromkeys(voter.first for group in groups.values() for voter, _ in group))
    places = [*heard, *(mention.first for mention in disputed)]
    part, words = sentences.select(np.unique(sentences.offsets.searchsorted(places, "right") - 1))
    emissions = model.emissions(part)
    emissions = preset.select(words).apply(emissions) if preset else emissions
    entities = {mention.first: mention.entity for mention in mentions}
    found = _beliefs(model, emissions, words, labels, [entities[first] for first in heard])
    beliefs = dict(zip(heard, found, strict=True))
    totals = {key: np.sum([n * beliefs[v.first] for v, n in groups[key]], 0) for key in groups}
    for mention in disputed:
        others = totals[mention.key] - (beliefs[mention.first] if mention.type >= 0 else 0)
        rise = model.consistency * others[1:] / (others.sum() + PRIOR)
        start, size = words.searchsorted(mention.first), mention.last + 1 - mention.first
        emissions[start : start + size, 1:] += rise.repeat(4) / size
    labels[words] = model.lattice.viterbi(emissions, part.offsets)
    return labels


def _mentions(
    model: SpanCRF, sentences: Sentences, texts: ndarray, labels: ndarray
) -> Iterator[Mention]:
    rows, (table,) = _capitals.lookup(sentences.words, sentences.strings)
    capitals = np.flatnonzero(table[rows])
    firsts, lasts, types = model.bilou.segments(labels)
    owners = np.where(labels[capitals] > 0, firsts.searchsorted(capitals, "right") - 1, -1)
    is_apart = (np.diff(capitals) > 1) | np.isin(capitals[1:], sentences.offsets)
    is_cut = (np.diff(owners) != 0) | (is_apart & (owners[1:] < 0))
    opens, closes = (np.insert(is_cut, at, True)[: len(capitals)] for at in (0, len(is_cut)))
    entities = [*map(slice, firsts.tolist(), (lasts + 1).tolist()), slice(0)]
    columns = (capitals[opens], capitals[closes], owners[opens], texts[capitals[opens]])
    words, spell, kinds = sentences.words.tolist(), sentences.strings.__getitem__, [*types, -1]
    for first, last, owner, text in zip(*(column.tolist() for column in columns), strict=True):
        spelling = " ".join(map(spell, words[first : last + 1]))
        yield Mention((text, spelling), first, last, kinds[owner], entities[owner])


def _spellings(mention: Mention, model: SpanCRF) -> Iterator[tuple[str, float]]:
    """What an entity speaks for, and how many mentions it counts as."""
    if mention.type < 0:
        return
    yield mention.key[1], 1.0
    words = mention.key[1].removeprefix("The ").split(" ")
    if mention.last > mention.first:
        type = model.bilou.types[mention.type]
        short = {words[-1]} if type in BY_LAST_WORD else set()
        if type in BY_FIRST_WORD and not model.is_common(words[0]):
            short.add(words[0])
        initials = "".join(word[:1] for word in words if word[:1].isupper())
        for spelling in sorted({*short, " ".join(words), initials} - {mention.key[1]}):
            yield from [(spelling, LONG_FORM)] if len(spelling) > 1 else ()


def _beliefs(
    model: SpanCRF, emissions: ndarray, words: ndarray, labels: ndarray, entities: list[slice]
) -> ndarray:
    """[entities, 1 + types]: the probability that each one's words are outside, or of each type."""
    starts, ends = np.array([(entity.start, entity.stop) for entity in entities]).T
    inside, cuts = ranges(starts, ends - starts), np.append(0, np.cumsum(ends - starts)[:-1])
    as_types = (labels[inside, None] - 1) % 4 + 1 + 4 * np.arange(len(model.bilou.types))
    choices = np.insert(as_types, 0, 0, axis=1)
    before, after = np.roll(choices, 1, axis=0), np.roll(cuts, -1) - 1
    before[cuts] = 0
    scores = emissions[words.searchsorted(inside)[:, None], choices]
    scores += model.lattice.transitions[before, choices]
    scores[after] += model.lattice.transitions[choices[after], 0]
    totals = np.add.reduceat(scores, cuts)
    weights = np.exp(totals - totals.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
