"""The spans that may be mentions, and what each is.

A parse gives each noun or pronoun several candidates, which differ in where they stop. Runs of tags
add those that a wrong parse hides. The network then keeps at most one of each group.
"""

from typing import NamedTuple

import numpy as np
from numpy import ndarray

from . import english
from .referents import CLASSES, N_CLASSES, referents
from .words import (
    AFTER_HEAD,
    DEFINITE,
    ECHOES,
    INDEFINITE,
    MANY,
    OTHER_TYPE,
    PUNCTUATION,
    ROLES,
    SAYING,
    TITLE,
    Facts,
)

LONGEST = 60  # words of a candidate from a parse
DEEPEST = 30  # arcs that are followed
NAME, THE, A, BARE = range(len(english.PRONOUNS) + 1, len(english.PRONOUNS) + 5)
WIDTHS = np.array([1, 2, 3, 4, 5, 7, 10, 15, 25])
DEPTHS = 4
BEGINS, INSIDE = 3, 1  # a named entity
# The values that each of the first Properties has
SIZES = (
    *(BARE + 1, 4, 3, 6, len(ROLES), len(WIDTHS), 2, 2, 2),
    *(N_CLASSES, OTHER_TYPE + 1, 4, len(ECHOES) + 1, len(ECHOES) + 1, DEPTHS + 1),
)
_CONJUNCT, _SUBJECT = ROLES.index("conjunct"), ROLES.index("subject")


class Mentions(NamedTuple):
    """The first word, the last and the head of each, in order of first and then longest."""

    firsts: ndarray
    lasts: ndarray
    heads: ndarray

    def select(self, chosen: ndarray) -> "Mentions":
        """Return the spans with these numbers, or where this mask is true."""
        return Mentions(*(column[chosen] for column in self))

    def within(self, place: slice) -> "Mentions":
        """Return spans that start in a stretch of words, cut off at its end and counted from it."""
        return Mentions(*(column.clip(max=place.stop - 1) - place.start for column in self))

    def codes(self) -> ndarray:
        """Return one number for each span, which rises with their order."""
        return (self.firsts << 32) - self.lasts


class Properties(NamedTuple):
    """`kind` is a class of pronoun, or NAME, THE, A or BARE. `given_name` follows any title."""

    kind: ndarray
    case: ndarray
    number: ndarray
    gender: ndarray
    role: ndarray
    width: ndarray
    is_quoted: ndarray
    is_saying: ndarray
    opens_sentence: ndarray
    being: ndarray  # the class of its referents
    entity: ndarray
    edges: ndarray  # a bit for each of its ends that is a named entity's
    before: ndarray  # how near its head is repeated, unless it is a pronoun
    after: ndarray
    depth: ndarray  # in the parse
    referents: ndarray
    string: ndarray
    head: ndarray
    given_name: ndarray

    def categories(self) -> ndarray:
        """Return int[mentions, properties], numbered so that no two properties share a value."""
        return np.column_stack(self[: len(SIZES)]) + np.cumsum([0, *SIZES[:-1]])


def joined(*parts: Mentions) -> Mentions:
    """Return all the spans in order. Of two with the same span, the first stays."""
    everything = Mentions(*map(np.concatenate, zip(*parts, strict=True)))
    return everything.select(np.unique(everything.codes(), return_index=True)[1])


def from_parse(facts: Facts) -> Mentions:
    """Return the noun phrases, names and pronouns that a parse and its tags suggest."""
    words, head = np.arange(len(facts.head)), facts.head
    is_word = facts.flags & PUNCTUATION == 0
    left, right = np.where(is_word, words, len(words)), np.where(is_word, words, -1)
    below = words[(head != words) & is_word]
    above = head[below]
    for _ in range(DEEPEST):  # each word widens the subtrees of its ancestors in turn
        np.minimum.at(left, above, below)
        np.maximum.at(right, above, below)
        if not np.count_nonzero(goes_on := head[above] != above):
            break
        below, above = below[goes_on], head[above[goes_on]]
    start = words.copy()
    modifiers = words[facts.is_modifier & (head > words) & is_word]
    np.minimum.at(start, head[modifiers], left[modifiers])
    is_pronoun = (facts.pronoun > 0) & (facts.is_noun | ~facts.is_modifier | (facts.case == 2))
    is_head = is_word & (facts.is_noun | is_pronoun | (facts.is_adjective & (start < words)))
    nouns, later = words[is_head], words[(head < words) & is_head[head] & is_word]

    # A run of tags: an article, adjectives, and then nouns
    is_plain = facts.is_noun & (facts.pronoun == 0)
    continues = np.append(
        False,
        (is_plain[:-1] & is_plain[1:])
        | (facts.is_adjective[:-1] & (is_plain | facts.is_adjective)[1:]),
    )
    continues[1:] &= np.diff(facts.sentence) == 0
    run_start = np.maximum.accumulate(np.where(continues, 0, words))
    run_ends = words[is_plain & ~np.append(continues[1:], False)]
    in_name = np.append(False, facts.is_name[:-1] & facts.is_name[1:]) & continues
    name_start = np.maximum.accumulate(np.where(in_name, 0, words))
    name_ends = words[facts.is_name & ~np.append(in_name[1:], False)]
    spans = [
        (start[nouns], nouns, nouns),
        (start[head[later]], right[later], head[later]),
        (run_start[run_ends], run_ends, run_ends),
        (name_start[name_ends], name_ends, name_ends),
        (words[is_pronoun],) * 3,
    ]
    found = joined(*(Mentions(*columns) for columns in spans))
    found = found.select(
        (found.lasts - found.firsts < LONGEST)
        & (facts.sentence[found.firsts] == facts.sentence[found.lasts])
    )
    return found._replace(heads=_name_ends(facts, found))


def named_entities(facts: Facts) -> Mentions:
    """Return the named entities that lie within a sentence."""
    firsts = np.flatnonzero(facts.iob == BEGINS)
    stops = np.append(np.flatnonzero(facts.iob != INSIDE), [len(facts.iob)])
    lasts = stops[stops.searchsorted(firsts, side="right")] - 1
    inside = facts.sentence[firsts] == facts.sentence[lasts]
    return with_heads(facts, firsts[inside], lasts[inside])


def all_spans(facts: Facts, longest: int) -> Mentions:
    """Return the spans within a sentence that have no punctuation at an edge."""
    is_word = facts.flags & PUNCTUATION == 0
    firsts = np.repeat(np.flatnonzero(is_word), longest)
    lasts = firsts + np.tile(np.arange(longest)[::-1], is_word.sum())
    inside = lasts.clip(max=len(is_word) - 1)
    kept = (lasts == inside) & is_word[inside] & (facts.sentence[firsts] == facts.sentence[inside])
    return with_heads(facts, firsts[kept], lasts[kept])


def with_heads(facts: Facts, firsts: ndarray, lasts: ndarray) -> Mentions:
    """Give spans heads: the first noun that is governed from outside, or else by words alone."""
    n = len(facts.head)
    stops = np.append(np.flatnonzero(facts.flags & AFTER_HEAD), [n])
    heads = np.minimum(
        stops[stops.searchsorted(firsts, side="right").clip(max=len(stops) - 1)] - 1, lasts
    )
    if facts.is_noun.any():
        places = np.minimum(firsts[:, None] + np.arange(LONGEST // 4), lasts[:, None])
        above = facts.head[places]
        is_top = facts.is_noun[places] & (
            (above < firsts[:, None]) | (above > lasts[:, None]) | (above == places)
        )
        heads = np.where(is_top.any(axis=1), firsts + is_top.argmax(axis=1), heads)
    found = Mentions(firsts, lasts, heads)
    return found._replace(heads=_name_ends(facts, found))


def groups_of(facts: Facts, mentions: Mentions) -> ndarray:
    """Return a number that rivals share: spans with one head, but not "Ann and Tom" and "Ann"."""
    return 2 * mentions.heads + _is_list(facts, mentions)


def describe(facts: Facts, mentions: Mentions) -> Properties:
    """Return what each mention is: its kind, its agreement, its role and its words."""
    firsts, lasts, heads = mentions
    words, is_list = np.arange(len(facts.head)), _is_list(facts, mentions)
    kind = np.select(
        [
            (facts.pronoun[heads] > 0) & (firsts == lasts),
            facts.is_name[heads] & ~is_list,
            facts.flags[firsts] & DEFINITE > 0,
            facts.flags[firsts] & INDEFINITE > 0,
        ],
        [facts.pronoun[heads], NAME, THE, A],
        BARE,
    )
    names = np.append(words[facts.is_name], [len(words)])
    first_name = np.minimum(names[names.searchsorted(firsts)], heads)
    has_title = facts.flags[first_name] & TITLE > 0
    given = np.minimum(first_name + has_title, heads)
    # A title or a first name tells more than a surname, and either may be taken for a noun.
    teller = np.where(kind == NAME, first_name, heads)
    titled = facts.flags[firsts] & TITLE > 0
    gender = np.where(is_list, 0, facts.gender[np.where(titled & (kind == NAME), firsts, teller)])
    top = top_words(facts, mentions)
    is_saying = (facts.flags[facts.head[top]] & SAYING > 0) & (facts.role[top] == _SUBJECT)
    for beside in (firsts - 1, lasts + 1):
        is_saying |= facts.flags.take(beside, mode="clip") & SAYING > 0
    # Each word counts by its place in the span, and an article not at all.
    start = firsts + (
        (facts.flags[firsts] & (DEFINITE | INDEFINITE) > 0)
        & (facts.pronoun[firsts] == 0)
        & (firsts < heads)
    )
    sums, weighted = (
        np.append([0], np.cumsum(terms)) for terms in (facts.form, facts.form * words)
    )
    total = sums[lasts + 1] - sums[start]
    string = (weighted[lasts + 1] - weighted[start] - start * total) * 1_000_003 + total
    number, is_phrase = np.where(is_list, MANY, facts.number[heads]), kind >= NAME
    bits = referents(facts, firsts, heads, kind * ~is_phrase, kind == NAME, number == MANY)
    ends_name = (facts.iob[lasts] > 0) & (np.append(facts.iob, [0])[lasts + 1] != INSIDE)
    depth, above = np.zeros(len(top), int), top
    for _ in range(DEPTHS):
        depth, above = depth + (facts.head[above] != above), facts.head[above]
    return Properties(
        kind,
        facts.case[heads] * (kind < NAME),
        number,
        gender,
        facts.role[top],
        WIDTHS.searchsorted(lasts - firsts + 1, side="right") - 1,
        facts.stretch[heads] % 2,
        is_saying.astype(np.int64),
        (facts.sentence[firsts] != np.append([-1], facts.sentence)[firsts]).astype(np.int64),
        CLASSES[bits] * is_phrase,
        facts.entity[heads],
        (facts.iob[firsts] == BEGINS) + 2 * ends_name,
        facts.before[heads] * is_phrase,
        facts.after[heads] * is_phrase,
        depth,
        bits,
        string,
        facts.form[heads],
        facts.form[given],
    )


def top_words(facts: Facts, mentions: Mentions) -> ndarray:
    """Return the word that has each mention's arc, which in UD is the first of a name."""
    above = facts.head[mentions.heads]
    return np.where((above >= mentions.firsts) & (above <= mentions.lasts), above, mentions.heads)


def _name_ends(facts: Facts, mentions: Mentions) -> ndarray:
    """The head of a name is its last word, whatever the scheme of the parse."""
    stops = np.append(np.flatnonzero(~facts.is_name), [len(facts.head)])
    ends = np.minimum(stops[stops.searchsorted(mentions.heads)] - 1, mentions.lasts)
    return np.maximum(ends, mentions.heads)


def _is_list(facts: Facts, mentions: Mentions) -> ndarray:
    conjuncts = np.flatnonzero((facts.role == _CONJUNCT) & facts.is_noun)
    first = np.full(len(facts.head), len(facts.head))
    np.minimum.at(first, facts.head[conjuncts], conjuncts)
    return first[top_words(facts, mentions)] <= mentions.lasts
