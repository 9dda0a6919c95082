"""Aspects without labelled data, after Hu and Liu (2004): noun phrases, and the opinions near them.

Each opinion goes to the phrase of its sentence that is cheapest to reach, by _nearness.pyx.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ._nearness import nearest

NOUNS = ("NOUN", "PROPN")
MIN_WEIGHT = 0.4  # a lighter opinion is not looked at
OPINION_NOUN = 1.5  # a noun with such a value is an opinion and not an aspect: "a disaster"
MAX_PHRASE = 4  # words of a phrase
OPINIONATED = 0.15  # the share of a frequent aspect's mentions that must carry an opinion

_PHRASE = re.compile(f"n(-?n){{0,{MAX_PHRASE - 1}}}")  # "n" is a noun, and "-" a hyphen


class TaggedWord(NamedTuple):
    """A word's lemma in lower case, its POS, and its head's position or None with no parse."""

    key: str
    pos: str
    head: int | None


class Opinion(NamedTuple):
    """The words of a sentiment term, its value in the lexicon, and its weight after the rules."""

    start: int
    end: int
    value: float
    weight: float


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
        for i, (key, pos, _) in enumerate(words)
    ]
    runs = (match.span() for match in _PHRASE.finditer("".join(kinds)))
    kept = (
        (i, j)
        for i, j in runs
        if j - i > 1 or vague.isdisjoint([words[i].key, words[i].key.removesuffix("s")])
    )
    return attach(words, opinions, kept)


def attach(
    words: Sequence[TaggedWord], opinions: Sequence[Opinion], phrases: Iterable[tuple[int, int]]
) -> list[AspectMention]:
    """Return a mention for each phrase, with the opinions to which it is nearest.

    Phrases in a list, as in "the food and the wine", share what only one of them has.
    """
    mentions = [AspectMention(start, end, []) for start, end in phrases]
    notable = [opinion for opinion in opinions if abs(opinion.weight) >= MIN_WEIGHT]
    for opinion, best in zip(notable, nearest(words, notable, mentions), strict=True):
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
    return mentions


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


def _are_listed(between: Sequence[TaggedWord]) -> bool:
    """Whether these words between two phrases make a list of them."""
    n = 0
    for key, pos, _ in between:
        if pos != "DET" and pos != "CCONJ" and key != ",":
            return False
        n += pos != "DET"
    return 0 < n < 3


def _is_object(words: Sequence[TaggedWord], second: AspectMention) -> bool:
    """Whether the second of two phrases starts no clause of its own."""
    return second.end == len(words) or words[second.end].pos not in ("AUX", "VERB")
