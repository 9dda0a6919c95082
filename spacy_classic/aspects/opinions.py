"""Aspects without labelled data, after Hu and Liu (2004): noun phrases, and the opinions near them.

Each opinion goes to the phrase of its sentence that is cheapest to reach. The cost grows with the
words, the clause breaks and, where there is a parse, the arcs between the two.
"""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

NOUNS = ("NOUN", "PROPN")
BREAKS = ("CCONJ", "SCONJ", "PUNCT")
BEFORE_NOUN = ("ADJ", "ADV", "DET", "NUM")
MIN_WEIGHT = 0.4  # a lighter opinion is not looked at
OPINION_NOUN = 1.5  # a noun with such a value is an opinion and not an aspect: "a disaster"
MAX_PHRASE = 4  # words of a phrase
WINDOW = 25  # words between an opinion and its aspect
MAX_COST = 14
OPINIONATED = 0.15  # the share of a frequent aspect's mentions that must carry an opinion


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
    kinds = ""  # "n" for a noun, and "-" for a hyphen
    for i, word in enumerate(words):
        is_noun = word.pos in NOUNS and i not in taken and word.key[0].isalnum()
        kinds += "n" if is_noun else "-" if word.key == "-" else " "
    runs = (match.span() for match in re.finditer(f"n(-?n){{0,{MAX_PHRASE - 1}}}", kinds))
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
    ending = {mention.end: mention for mention in mentions}
    for opinion in (o for o in opinions if abs(o.weight) >= MIN_WEIGHT):
        near = (ending.get(at) for at in range(opinion.start - WINDOW, opinion.end + WINDOW))
        costs = [(_cost(words, opinion, m), m.start, m) for m in near if m]
        if costs and (best := min(costs))[0] <= MAX_COST:
            best[2].opinions.append(opinion)
    pairs = list(pairwise(mentions))
    for first, second in [*reversed(pairs), *pairs]:
        between = [word for word in words[first.end : second.start] if word.pos != "DET"]
        if 0 < len(between) < 3 and all(w.pos == "CCONJ" or w.key == "," for w in between):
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


def _is_object(words: Sequence[TaggedWord], second: AspectMention) -> bool:
    """Whether the second of two phrases starts no clause of its own."""
    return second.end == len(words) or words[second.end].pos not in ("AUX", "VERB")


def _cost(words: Sequence[TaggedWord], opinion: Opinion, mention: AspectMention) -> float:
    if opinion.start < mention.end and mention.start < opinion.end:
        return float("inf")
    comes_first, pos = opinion.end <= mention.start, words[opinion.end - 1].pos
    between = (
        words[opinion.end : mention.start] if comes_first else words[mention.end : opinion.start]
    )
    if comes_first and pos == "ADJ" and all(w.pos == "ADJ" or w.key in ",-" for w in between):
        return 0
    before = mention.start - 1
    while before >= 0 and words[before].pos in (*BEFORE_NOUN, "PRON"):
        before -= 1
    cost = 0.5 * len(between) + sum(3 * (word.pos in BREAKS) for word in between)
    if comes_first:  # an adjective's noun is mostly before it, and a verb's after it
        cost += 0 if pos == "VERB" else 2.5
    else:
        cost += 2 * (pos == "VERB") + 3 * (before >= 0 and words[before].pos == "ADP")
    return cost + 1.5 * (_arcs_between(words, opinion.end - 1, mention.end - 1) - 1)


def _arcs_between(words: Sequence[TaggedWord], first: int, second: int) -> int:
    """1 with no parse, and at most 5."""

    def path(i: int) -> list[int]:
        result = [i]
        while len(result) < 5 and (head := words[result[-1]].head) not in (None, result[-1]):
            result.append(head)
        return result

    if words[first].head is None:
        return 1
    up, down = path(first), path(second)
    return min([5, *(i + down.index(word) for i, word in enumerate(up) if word in down)])
