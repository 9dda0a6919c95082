"""Each mention's candidate antecedents, and the categorical features of each pair.

The candidates are the mentions just before it and, however far back, the latest that share its
words, its head or its given name. So their number is bounded, and time is linear in the text.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray
from thinc.types import ArrayXd

from . import english
from .mentions import NAME, Mentions, Properties, top_words
from .words import DEFINITE, INDEFINITE, IT, LIKE_HE, PUNCTUATION, ROLES, SKETCH, Facts

RECENT = 30
DISTANCES = np.array([1, 2, 3, 4, 5, 7, 10, 15, 22, 31, 64, 200])
SENTENCES = np.array([0, 1, 2, 3, 5, 10, 30])
GAPS = np.array([1, 3, 7])
COUNTS = np.array([0, 1, 2, 4, 8])
UNLIKENESS = np.array([0, 1, 9, 12, 15, 18, 21])  # the bits in which two sketches differ
# The values that each feature of `features` has
SIZES = (
    *(len(DISTANCES), len(SENTENCES), 7, 4, 6, 3, 5, 3, 7, 9, 3, 6, 5, 5, 2, 3),
    *(3, 7, 5, 5, 3, len(UNLIKENESS) + 1, 6, 9, 2),
)
MODIFIERS = 5  # words of a mention that are compared, from its head backwards
_ONES = np.unpackbits(np.arange(1 << 16, dtype=np.uint16).view(np.uint8)).reshape(-1, 16).sum(1)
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


class Traits(NamedTuple):
    """What `features` compares, with a number for each mention."""

    place: ArrayXd
    first: ArrayXd
    last: ArrayXd
    kind: ArrayXd
    is_speaker: ArrayXd
    head: ArrayXd
    string: ArrayXd
    given_name: ArrayXd
    gender: ArrayXd
    is_guess: ArrayXd  # whether that gender is
    number: ArrayXd
    role: ArrayXd
    width: ArrayXd
    is_saying: ArrayXd
    frequency: ArrayXd
    sentence: ArrayXd
    stretch: ArrayXd
    speaker: ArrayXd
    top: ArrayXd
    governor: ArrayXd
    above_governor: ArrayXd
    third_above: ArrayXd
    fourth_above: ArrayXd
    verb: ArrayXd  # the form of its governor
    referents: ArrayXd
    entity: ArrayXd
    sketch: ArrayXd
    modifiers: ArrayXd  # a bit for each, by its hash


def linkable(facts: Facts, mentions: Mentions, properties: Properties) -> Linkable:
    """Return the mentions with the candidate antecedents of each."""
    n, text = len(mentions.firsts), facts.text[mentions.firsts]
    numbers = np.arange(n)

    def earlier(wanted: ndarray, keys: ndarray, among: ndarray) -> tuple[ndarray, ndarray, ndarray]:
        """The mentions in order of key, and where each one's earlier matches lie there."""
        _, ranks = np.unique(
            np.concatenate([wanted, keys]) * 4099 + np.tile(text, 2), return_inverse=True
        )
        codes = np.sort((ranks[n:] * n + numbers)[among])
        start, end = codes.searchsorted([ranks[:n] * n, ranks[:n] * n + numbers])
        return np.append(codes % max(n, 1), [-1]), start, end

    def latest(wanted: ndarray, keys: ndarray, among: ndarray, k: int) -> list[ndarray]:
        order, start, end = earlier(wanted, keys, among)
        return [order[np.where(end - back >= start, end - back, -1)] for back in range(1, k + 1)]

    kind, head, string, given_name = (
        properties.kind,
        properties.head,
        properties.string,
        properties.given_name,
    )
    everything, is_name = numbers >= 0, kind == NAME
    order, start, end = earlier(head, head, everything)
    speakers = (facts.speaker[mentions.heads] % 1_000_003).astype(np.int64)
    voice = kind + 64 * (properties.is_quoted + 2 * speakers)
    group = np.where(kind < NAME, voice, head)
    far = [
        *latest(string, string, everything, 2),
        *latest(group, group, everything, 3),
        *latest(given_name, given_name, is_name, 1),
        *latest(head, given_name, is_name, 1),
        *latest(given_name, head, is_name, 1),
        order[np.where(end > start, start, -1)],
    ]
    recent, distant = numbers[:, None] - np.arange(1, RECENT + 1), -np.sort(-np.column_stack(far))
    is_new = (distant < recent[:, -1:]) & (np.diff(distant, prepend=-1) != 0)
    table = np.hstack([recent, np.where(is_new, distant, -1)]).clip(min=-1)
    table[text[table] != text[:, None]] = -1
    speaker = facts.speaker[mentions.heads] * ((kind == _SPEAKERS[0]) & (properties.is_quoted == 0))
    table[_agree(speaker[table], speaker[:, None]) == 2] = -1  # one "I" is not another speaker's
    table = table[:, (table >= 0).any(axis=0) | (np.arange(table.shape[1]) == 0)]
    return Linkable(mentions, properties, table, far[0], top_words(facts, mentions), end - start)


def traits(facts: Facts, found: Linkable) -> ndarray:
    """Return int64[traits, mentions], which goes to the device in one piece."""
    (firsts, lasts, heads), properties = found.mentions, found.properties
    governor = facts.head[found.tops]
    places = np.maximum(heads[:, None] - np.arange(1, MODIFIERS + 1), firsts[:, None])
    is_plain = facts.flags[places] & (DEFINITE | INDEFINITE | PUNCTUATION) == 0
    bits = (1 << facts.form[places] % 61) * (is_plain & (places < heads[:, None]))
    table = Traits(
        place=np.arange(len(firsts)),
        first=firsts,
        last=lasts,
        kind=properties.kind,
        is_speaker=np.isin(properties.kind, _SPEAKERS),
        head=properties.head,
        string=properties.string,
        given_name=properties.given_name,
        gender=np.where(properties.gender > IT, properties.gender - LIKE_HE + 1, properties.gender),
        is_guess=properties.gender > IT,
        number=properties.number,
        role=properties.role,
        width=properties.width,
        is_saying=properties.is_saying,
        frequency=COUNTS.searchsorted(found.frequency, side="right") - 1,
        sentence=facts.sentence[heads],
        stretch=facts.stretch[heads],
        speaker=facts.speaker[heads],
        top=found.tops,
        governor=governor,
        above_governor=(above := facts.head[governor]),
        third_above=(above := facts.head[above]),
        fourth_above=facts.head[above],
        verb=facts.form[governor],
        referents=properties.referents,
        entity=properties.entity,
        sketch=facts.sketch[heads] * (properties.kind >= NAME),
        modifiers=np.bitwise_or.reduce(bits, axis=1),
    )
    return np.stack([column.astype(np.int64) for column in table])


def features(xp: Any, table: ArrayXd, block: slice, antecedents: ArrayXd) -> ArrayXd:
    """Return int[mentions, candidates, features], each feature with its own numbers.

    `table` has the traits, and `antecedents` the block's candidates, with 0 for none. Both are
    arrays of `xp`, which is numpy or cupy.
    """
    i, j = Traits(*table[:, block, None]), Traits(*table.take(antecedents, axis=1))

    def first_of(*conditions: ArrayXd) -> ArrayXd:
        """The number of the first that holds, from 1, or else 0."""
        result = 0
        for number, condition in reversed(list(enumerate(conditions, 1))):
            result = xp.where(condition, number, result)
        return result

    def binned(values: ArrayXd, edges: ndarray) -> ArrayXd:
        return xp.asarray(edges).searchsorted(values, side="right") - 1

    def ranks(among: ArrayXd, most: int) -> ArrayXd:
        return xp.minimum(among.cumsum(axis=1), most) * among

    same_head, same_given = i.head == j.head, i.given_name == j.given_name
    match = first_of(
        (i.kind < NAME) & (i.kind == j.kind),
        (i.kind < NAME) | (j.kind < NAME),
        i.string == j.string,
        same_head & same_given,
        same_head,
        same_given | (i.given_name == j.head) | (i.head == j.given_name),
    )
    is_guess = i.is_guess + j.is_guess > 0
    genders, numbers = _agree(i.gender, j.gender), _agree(i.number, j.number)
    fits = (numbers < 2) & ((genders < 2) | is_guess) & ((match == 1) | (j.is_speaker == 0))
    apart, is_quoted = i.stretch - j.stretch, i.stretch % 2
    quoting = xp.where(apart == 0, 7 + is_quoted, apart.clip(1, 4) - 1)
    quoting = xp.where((is_quoted == 1) & (quoting < 3), quoting + 4, quoting)
    syntax = first_of(
        (i.governor == j.top) & (i.role == _APPOSITION),
        (j.governor == i.top) & (j.governor != j.top),
        (i.governor == j.top) & (i.governor != i.top),
        i.governor == j.governor,
        (i.above_governor == j.governor) & (j.role == _SUBJECT),
    )
    agrees = (i.referents & j.referents > 0) & ((match == 1) | (j.is_speaker == 0))
    differing, ones = i.sketch ^ j.sketch, xp.asarray(_ONES)
    unlikeness = sum(ones[differing >> shift & 0xFFFF] for shift in range(0, SKETCH, 16))
    shared = i.modifiers & j.modifiers
    modifiers = first_of(
        (i.kind < NAME) | (j.kind < NAME),
        i.modifiers == j.modifiers,
        shared == i.modifiers,
        shared == j.modifiers,
        shared > 0,
    )
    ancestors = (i.governor, i.above_governor, i.third_above, i.fourth_above)
    commands = first_of(*(j.governor == ancestor for ancestor in ancestors))
    columns = [
        binned(i.place - j.place, DISTANCES),
        binned(i.sentence - j.sentence, SENTENCES),
        match,
        binned(i.first - j.last, GAPS) + 1,
        genders + 3 * is_guess,
        numbers,
        j.frequency,
        _agree(i.speaker, j.speaker),
        ranks(fits, 6),
        quoting,
        _agree(i.role, j.role),
        syntax,
        xp.minimum((fits & (j.role == _SUBJECT)).cumsum(axis=1), 4) * fits,
        ranks(same_head | (match == 1), 4),
        (j.is_saying > 0) & (abs(apart) == 1),
        xp.sign(i.width - j.width) + 1,
        (i.referents & j.referents > 0) * (1 + (i.referents == j.referents)),
        ranks(agrees, 6),
        ranks(agrees & (j.kind == NAME), 4),
        ranks(agrees & (j.role == _SUBJECT), 4),
        _agree(i.entity, j.entity),
        (binned(unlikeness, UNLIKENESS) + 1) * ((i.sketch > 0) & (j.sketch > 0)),
        modifiers,
        commands + 4 * ((commands > 0) & (j.role == _SUBJECT)),
        (i.verb == j.verb) & (i.governor != j.governor),
    ]
    return xp.maximum(xp.stack(columns, axis=2), 0) + xp.asarray(np.cumsum([0, *SIZES[:-1]]))


def _agree(mine: ArrayXd, theirs: ArrayXd) -> ArrayXd:
    """0 if either is not known, 1 if they agree, and else 2."""
    return ((mine != 0) & (theirs != 0)) * (1 + (mine != theirs))
