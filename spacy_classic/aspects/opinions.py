"""Aspects without labelled data, after Hu and Liu (2004): noun phrases, and the opinions near them.

An opinion goes to its target in the parse (targets.py). Where there is no parse, or it shows no
target, it goes to the phrase that is cheapest to reach (_nearness.pyx).
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ._nearness import nearest
from .english import GRAMMAR
from .targets import TaggedWord, Targets

NOUNS = ("NOUN", "PROPN")
MIN_WEIGHT = 0.3  # a lighter opinion is not looked at
OPINION_NOUN = 1.5  # a noun with such a value is an opinion and not an aspect: "a disaster"
REACH, PARSED_REACH = 14.25, 4  # the most that it may cost to reach a phrase
FAILURE = -1.0  # the weight of not doing something: "the waiter never came"
MEASURE = 1.5  # that of a size: "a low price"
MAX_PHRASE = 4  # words of a phrase
OPINIONATED = 0.2  # the share of a frequent aspect's mentions that must carry an opinion

_PHRASE = re.compile(f"n(-?n){{0,{MAX_PHRASE - 1}}}")  # "n" is a noun, and "-" a hyphen


class Opinion(NamedTuple):
    """The words of a sentiment term, its value in the lexicon, and its weight after the rules."""

    start: int
    end: int
    value: float
    weight: float
    rule: str = ""  # what makes an opinion of a word that is none by itself


class AspectMention(NamedTuple):
    """The words of a noun phrase, and the opinions on it."""

    start: int
    end: int
    opinions: list[Opinion]

    @property
    def weight(self) -> float:
        """The sum of its opinions' weights."""
        return sum(opinion.weight for opinion in self.opinions)


def find_mentions(
    words: Sequence[TaggedWord], opinions: Sequence[Opinion], vague: frozenset[str]
) -> list[AspectMention]:
    """Return all the noun phrases of a sentence, each with the opinions on it."""
    taken = {i for o in opinions if abs(o.value) >= OPINION_NOUN for i in range(o.start, o.end)}
    kinds = [
        "n" if pos in NOUNS and i not in taken and key[0].isalnum() else "-" if key == "-" else " "
        for i, (key, pos, _, _) in enumerate(words)
    ]
    runs = (match.span() for match in _PHRASE.finditer("".join(kinds)))
    kept = (
        (i, j)
        for i, j in runs
        if vague.isdisjoint([key := " ".join(w.key for w in words[i:j]), key.removesuffix("s")])
    )
    return attach(words, opinions, kept)


def attach(
    words: Sequence[TaggedWord], opinions: Sequence[Opinion], phrases: Iterable[tuple[int, int]]
) -> list[AspectMention]:
    """Return a mention for each phrase, with the opinions to which it is nearest.

    Phrases in a list, as in "the food and the wine", share what only one of them has.
    """
    mentions = [AspectMention(start, end, []) for start, end in phrases]
    owners = {i: mention for mention in mentions for i in range(mention.start, mention.end)}
    nouns = set(owners)
    notable = [  # a thing is no opinion
        opinion
        for opinion in opinions
        if abs(opinion.weight) >= MIN_WEIGHT and opinion.end - 1 not in owners
    ]
    if is_parsed := bool(words) and words[0].head is not None:
        notable = _follow_parse(Targets(words, nouns, GRAMMAR), notable, owners)
    found = (
        nearest(words, notable, mentions, PARSED_REACH if is_parsed else REACH) if notable else []
    )
    for opinion, best in zip(notable, found, strict=True):
        if best >= 0:
            mentions[best].opinions.append(opinion)
    pairs = [(a, b) for a, b in pairwise(mentions) if _are_listed(words[a.end : b.start])]
    for first, second in [*reversed(pairs), *pairs]:
        if not second.opinions:
            second.opinions.extend(
                o for o in first.opinions if o.end <= first.start and _is_object(words, second)
            )
        elif not first.opinions:
            first.opinions.extend(o for o in second.opinions if o.start >= second.end)
    return sorted([*mentions, *(owners[verb] for verb in owners.keys() - nouns)])


def frequent_aspects(
    mentions: Counter[str], with_opinion: Counter[str], min_count: float
) -> list[str]:
    """Return the phrases that are common and often carry an opinion, commonest first.

    Only whole phrases count: "life" gains nothing from "battery life".
    """
    common = (key for key, n in mentions.most_common() if n >= min_count)
    return [key for key in common if with_opinion[key] >= OPINIONATED * mentions[key]]


def endings(words: Sequence[TaggedWord], mention: AspectMention) -> Iterator[tuple[int, str]]:
    """Yield a phrase and then its shorter ends, each with its start."""
    for start in range(mention.start, mention.end):
        yield start, " ".join(word.key for word in words[start : mention.end])


def _follow_parse(
    targets: Targets, opinions: Sequence[Opinion], owners: dict[int, AspectMention]
) -> list[Opinion]:
    """Give each opinion to its target, and return those whose target is in doubt.

    A verb that names an aspect is added to `owners`, which has the mention of each word.
    """
    doubtful, measured, manners = [], set(), dict[int, AspectMention]()
    for adjective, thing, sign in targets.measures():
        measured.add(adjective)
        weight = sign * MEASURE
        owners[thing].opinions.append(Opinion(adjective, adjective + 1, weight, weight, "size"))
    for opinion in (opinion for opinion in opinions if opinion.start not in measured):
        target = targets.of(root := targets.root(opinion.start, opinion.end))
        if target is not None and target in owners:
            listed = [] if targets.is_attribute(root) else targets.conjuncts(target)
            for mention in {owners[i].start: owners[i] for i in [target, *listed]}.values():
                mention.opinions.append(opinion)
        elif (verb := targets.manner(root)) is not None:
            new = manners.setdefault(verb, AspectMention(verb, verb + 1, []))
            owners.get(verb, new).opinions.append(opinion)
        elif target is None:
            doubtful.append(opinion)
    for negator, subject in targets.failures():
        if not (own := owners[subject].opinions):
            own.append(Opinion(negator, negator + 1, FAILURE, FAILURE, "failure"))
    owners.update(manners | owners)
    return doubtful


def _are_listed(between: Sequence[TaggedWord]) -> bool:
    """Whether these words between two phrases make a list of them."""
    n = 0
    for key, pos, _, _ in between:
        if pos != "DET" and pos != "CCONJ" and key != ",":
            return False
        n += pos != "DET"
    return 0 < n < 3


def _is_object(words: Sequence[TaggedWord], second: AspectMention) -> bool:
    """Whether the second of two phrases starts no clause of its own."""
    return second.end == len(words) or words[second.end].pos not in ("AUX", "VERB")
