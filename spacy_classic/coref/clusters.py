"""From the probabilities of antecedents to entities, none of which breaks a rule of agreement.py.

The surest links are made first. A name that has come before takes that link, which is how a
character keeps one cluster through a book. A quotation's *I* goes to its speaker, and its *you* to
whoever is spoken to. Every other mention then chooses, from left to right, among the entities of
its likeliest antecedents that it agrees with.
"""

from dataclasses import dataclass, field

import numpy as np
from numpy import ndarray

from ..lexical import Being
from . import agreement
from .agreement import HEARER, SPEAKER, Name
from .entities import likeliest, repeated_names
from .mentions import NAME, THE
from .pairs import Linkable
from .words import ROLES, Facts

MOST_NAMES = 8  # that an entity remembers
NEW_SUBJECT = 30.0  # scales the probability that *he* or *she* is the subject just brought in
_SUBJECT = ROLES.index("subject")
_PEOPLE = (Being.MAN, Being.WOMAN, Being.PERSON)


@dataclass(eq=False, slots=True)
class Entity:
    """Some mentions, what they can all stand for, their names, and whom they cannot be."""

    mentions: list[int]
    referents: int
    names: list[Name]
    others: set["Entity"] = field(default_factory=set)

    def agrees(self, other: "Entity") -> bool:
        """Say whether the two could be one."""
        if not self.referents & other.referents or other in self.others:
            return False
        if not (self.names and other.names):
            return True
        pairs = [(mine, theirs) for mine in self.names for theirs in other.names]
        return any(a.overlaps(b) for a, b in pairs) and not any(a.clashes(b) for a, b in pairs)


class Clusters:
    """The entity of each mention, as they grow."""

    def __init__(self, facts: Facts, found: Linkable) -> None:
        names = agreement.names_of(facts, found)
        self.of = [
            Entity([i], bits, [names[i]] if i in names else [])
            for i, bits in enumerate(found.properties.referents.tolist())
        ]
        for i, j in agreement.distinct_pairs(facts, found):
            if i != j:
                self.of[i].others.add(self.of[j])
                self.of[j].others.add(self.of[i])

    def link(self, i: int, j: int, *, always: bool = False) -> bool:
        """Join the entities of two mentions if they agree, and say whether they are now one."""
        large, small = sorted((self.of[i], self.of[j]), key=lambda entity: -len(entity.mentions))
        if large is small or not (always or large.agrees(small)):
            return large is small
        for mention in small.mentions:
            self.of[mention] = large
        for other in small.others:
            other.others.discard(small)
            if other is not large:
                other.others.add(large)
                large.others.add(other)
        large.mentions += small.mentions
        large.referents = large.referents & small.referents or large.referents
        large.names = list(dict.fromkeys([*large.names, *small.names]))[:MOST_NAMES]
        return True

    def firsts(self) -> ndarray:
        """Return for each mention the first of its cluster."""
        firsts: dict[Entity, int] = {}
        return np.array([firsts.setdefault(entity, i) for i, entity in enumerate(self.of)], int)


def cluster(
    facts: Facts, found: Linkable, p: ndarray, is_sure: ndarray, links: ndarray | None = None
) -> ndarray:
    """Return for each mention the first of its cluster, and set p to 0 for what was ruled out.

    The antecedents of one entity count together, as in training. A model that has its own way to
    choose gives its `links`, which are then only checked.
    """
    clusters, properties = Clusters(facts, found), found.properties
    is_done = (namesakes := repeated_names(found, is_sure)) >= 0
    for i in np.flatnonzero(is_done).tolist():
        clusters.link(i, namesakes[i], always=True)
    for i, j in _speech_links(facts, found):
        is_done[i] |= clusters.link(i, j)
    if links is not None:
        for i in np.flatnonzero(~is_done & (links >= 0)).tolist():
            clusters.link(i, links[i])
        return clusters.firsts()
    is_pronoun = ((properties.kind < NAME) & (properties.kind > HEARER) & is_sure).tolist()
    subjects, entities, barred = _new_subjects(facts, found, p), clusters.of, []
    undecided = np.flatnonzero(~is_done & (p[:, 0] < 0.5))
    rows = zip(
        undecided.tolist(), p[undecided, 0].tolist(), likeliest(found, p, undecided), strict=True
    )
    for i, new, options in rows:
        mine, totals, lost = entities[i], dict[Entity, float](), 0.0
        for j, share, column in options:
            if not ((entity := entities[j]) in totals or entity is mine or mine.agrees(entity)):
                barred.append((i, column + 1))
                lost += share
                continue
            if subjects.get(i) == j:
                p[i, column + 1] = share = share * NEW_SUBJECT
            totals[entity] = totals.get(entity, 0) + share
        # A pronoun whose likeliest antecedent is ruled out still has one.
        if totals and totals[best := max(totals, key=totals.__getitem__)] > new * (
            1 - lost * is_pronoun[i]
        ):
            clusters.link(i, best.mentions[0])
    if barred:
        p[tuple(np.transpose(barred))] = 0
    p /= np.maximum(p.sum(axis=1, keepdims=True), 1e-300)
    return clusters.firsts()


def _new_subjects(facts: Facts, found: Linkable, p: ndarray) -> dict[int, int]:
    """For each *he* or *she* that is a sentence's subject, the last sentence's, if that is a noun.

    The network leans to the last pronoun of the same kind, even past such a newcomer. If it leans
    to a name or a noun, the newcomer must be known for a person.
    """
    kind, verbs = found.properties.kind, facts.head[found.tops]
    is_main = (found.properties.role == _SUBJECT) & (facts.head[verbs] == verbs)
    mains = np.flatnonzero(is_main & (found.properties.is_quoted == 0))
    before, after = mains[:-1], mains[1:]
    is_next = facts.sentence[verbs[after]] == facts.sentence[verbs[before]] + 1
    heads = found.mentions.heads[before]
    is_past_pronoun = kind[found.antecedents[after, p[after, 1:].argmax(axis=1)]] < NAME
    is_described = (kind[before] == THE) & (np.isin(facts.noun[heads], _PEOPLE) | is_past_pronoun)
    is_person = (facts.entity[heads] > 0) | (facts.given[heads] > 0) | is_described
    chosen = is_next & is_person & (kind[before] >= NAME) & np.isin(kind[after], agreement.THIRD)
    return dict(zip(after[chosen].tolist(), before[chosen].tolist(), strict=True))


def _speech_links(facts: Facts, found: Linkable) -> list[tuple[int, int]]:
    """Each quoted *I* and *you* with the one before it in its quotation, or with its person."""
    kind, heads = found.properties.kind, found.mentions.heads
    is_quoted = (found.properties.is_quoted > 0) | (facts.quotation[heads] > 0)
    chosen = np.flatnonzero(((kind == SPEAKER) | (kind == HEARER)) & is_quoted)
    if not len(chosen):
        return []
    by_head = dict(zip(heads[::-1].tolist(), reversed(range(len(heads))), strict=True))
    words = heads[chosen]
    away = np.where(kind[chosen] == SPEAKER, facts.source[words], facts.addressee[words])
    voices = agreement.voices(facts, found)
    keys = [(kind[i], voices[i]) for i in chosen.tolist()]
    links, latest = [], dict[tuple, int]()
    for i, key, word, step in zip(
        chosen.tolist(), keys, words.tolist(), away.tolist(), strict=True
    ):
        if key in latest or (step and word + step in by_head):
            links.append((i, latest[key] if key in latest else by_head[word + step]))
        latest[key] = i
    return links
