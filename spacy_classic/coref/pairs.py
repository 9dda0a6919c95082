"""Each mention's candidate antecedents, and the categorical features of each pair.

The candidates are the mentions just before it and, however far back, the latest that share its
words, its head or its given name. So their number is bounded, and time is linear in the text.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from . import english
from .mentions import NAME, Mentions, Properties, top_words
from .words import IT, LIKE_HE, ROLES, Facts

RECENT = 30
DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 22, 31, 64, 200])
SENTENCES = np.array([0, 1, 2, 3, 5, 10, 30])
COUNTS = np.array([0, 1, 2, 4, 8])
# The values that each feature of `features` has
SIZES = (len(DISTANCES), len(SENTENCES), 7, 4, 6, 3, 5, 3, 7, 9, 3, 6, 5, 5, 2, 3)
_SPEAKERS = [list(english.PRONOUNS).index(name) + 1 for name in ("I", "you", "we")]
_APPOSITION, _SUBJECT = ROLES.index("apposition"), ROLES.index("subject")


class Linkable(NamedTuple):
    """Mentions that the filter has kept, with their candidates, or -1 for none."""

    mentions: Mentions
    properties: Properties
    antecedents: ndarray  # [mentions, candidates]
    namesakes: ndarray  # the latest mention with the same words, or -1
    tops: ndarray  # the word that has each one's arc
    frequency: ndarray  # how many earlier mentions have each one's head


def linkable(facts: Facts, mentions: Mentions, own: Properties) -> Linkable:
    n, text = len(mentions.firsts), facts.text[mentions.firsts]
    numbers = np.arange(n)

    def earlier(wanted: ndarray, keys: ndarray, among: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """The mentions in order of key, and where each one's earlier matches lie there."""
        _, ranks = np.unique(
            np.concatenate([wanted, keys]) * 4099 + np.tile(text, 2), return_inverse=True
        )
        codes = np.sort((ranks[n:] * n + numbers)[among])
        start, end = codes.searchsorted([ranks[:n] * n, ranks[:n] * n + numbers])
        return np.append(codes % max(n, 1), -1), start, end

    def latest(wanted: ndarray, keys: ndarray, among: ndarray, k: int) -> list[ndarray]:
        order, start, end = earlier(wanted, keys, among)
        return [order[np.where(end - back >= start, end - back, -1)] for back in range(1, k + 1)]

    everything, is_name = numbers >= 0, own.kind == NAME
    order, start, end = earlier(own.head, own.head, everything)
    voice = own.kind + 64 * (
        own.is_quoted + 2 * (facts.speaker[mentions.heads] % 1_000_003).astype(np.int64)
    )
    group = np.where(own.kind < NAME, voice, own.head)
    far = [
        *latest(own.string, own.string, everything, 2),
        *latest(group, group, everything, 3),
        *latest(own.given_name, own.given_name, is_name, 1),
        *latest(own.head, own.given_name, is_name, 1),
        *latest(own.given_name, own.head, is_name, 1),
        order[np.where(end > start, start, -1)],
    ]
    recent, distant = numbers[:, None] - np.arange(1, RECENT + 1), -np.sort(-np.column_stack(far))
    is_new = (distant < recent[:, -1:]) & (np.diff(distant, prepend=-1) != 0)
    table = np.hstack([recent, np.where(is_new, distant, -1)]).clip(min=-1)
    table[text[table] != text[:, None]] = -1
    speaker = facts.speaker[mentions.heads] * ((own.kind == _SPEAKERS[0]) & (own.is_quoted == 0))
    table[_agree(speaker[table], speaker[:, None]) == 2] = -1  # one "I" is not another speaker's
    return Linkable(mentions, own, table, far[0], top_words(facts, mentions), end - start)


def features(facts: Facts, found: Linkable, block: slice) -> ndarray:
    """Return int[mentions, candidates, features], each feature with numbers of its own."""
    (firsts, lasts, heads), own = found.mentions, found.properties
    i, j = np.arange(len(firsts))[block, None], found.antecedents[block].clip(min=0)

    def both(values: ndarray, places: ndarray | None = None) -> tuple[ndarray, ndarray]:
        return (values[i], values[j]) if places is None else (values[places[i]], values[places[j]])

    kind, other_kind = both(own.kind)
    same_head, same_string = np.equal(*both(own.head)), np.equal(*both(own.string))
    given, other_given = both(own.given_name)
    shares = (given == other_given) | (given == own.head[j]) | (own.head[i] == other_given)
    match = np.select(
        [
            (kind < NAME) & (kind == other_kind),
            (kind < NAME) | (other_kind < NAME),
            same_string,
            same_head & (given == other_given),
            same_head,
            shares,
        ],
        [1, 2, 3, 4, 5, 6],
    )
    gender, other_gender = both(own.gender)
    is_guess = (gender > IT) | (other_gender > IT)
    genders = _agree(_sure(gender), _sure(other_gender))
    numbers = _agree(*both(own.number))
    fits = (
        (numbers < 2)
        & ((genders < 2) | is_guess)
        & ((match == 1) | ~np.isin(other_kind, _SPEAKERS))
    )
    mine, theirs = both(facts.stretch, heads)
    quoting = np.where(mine == theirs, 7 + mine % 2, np.minimum(mine - theirs, 4).clip(min=1) - 1)
    quoting = np.where((mine != theirs) & (mine % 2 == 1) & (quoting < 3), quoting + 4, quoting)
    tops = found.tops
    governor, other_governor = both(facts.head, tops)
    syntax = np.select(
        [
            (governor == tops[j]) & (own.role[i] == _APPOSITION),
            (other_governor == tops[i]) & (other_governor != tops[j]),
            (governor == tops[j]) & (governor != tops[i]),
            governor == other_governor,
            (facts.head[governor] == other_governor) & (own.role[j] == _SUBJECT),
        ],
        [1, 2, 3, 4, 5],
    )
    gap = firsts[i] - lasts[j]
    columns = [
        DISTANCES.searchsorted(i - j, side="right") - 1,
        SENTENCES.searchsorted(np.subtract(*both(facts.sentence, heads)), side="right") - 1,
        match,
        np.select([gap <= 0, gap <= 2, gap <= 6], [0, 1, 2], 3),
        genders + 3 * is_guess,
        numbers,
        COUNTS.searchsorted(found.frequency[j], side="right") - 1,
        _agree(*both(facts.speaker, heads)),
        np.minimum(np.cumsum(fits, axis=1), 6) * fits,
        quoting,
        _agree(*both(own.role)),
        syntax,
        np.minimum(np.cumsum(fits & (own.role[j] == _SUBJECT), axis=1), 4) * fits,
        np.minimum(np.cumsum(same_head | (match == 1), axis=1), 4) * (same_head | (match == 1)),
        (own.is_saying[j] > 0) & (abs(mine - theirs) == 1),
        np.sign(np.subtract(*both(own.width))) + 1,
    ]
    return np.stack(columns, axis=2).clip(min=0) + np.cumsum([0, *SIZES[:-1]])


def _sure(gender: ndarray) -> ndarray:
    return np.where(gender > IT, gender - LIKE_HE + 1, gender)


def _agree(mine: ndarray, theirs: ndarray) -> ndarray:
    """0 if either is not known, 1 if they agree, and else 2."""
    return ((mine != 0) & (theirs != 0)) * (1 + (mine != theirs))
