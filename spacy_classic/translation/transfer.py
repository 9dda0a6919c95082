"""Syntactic transfer: reordering a dependency tree by rules that are learned from word links.

A family is a head and the subtrees of its dependents. Two neighbours in it change places for as
long as a rule says so. The rules are a decision list over pairs of members: each template looks at
a few facts about the pair and its head, and overrules the templates before it.

In training, each pair votes for the order that its links have in the translation. A rule is kept
if its votes overturn the earlier rules by more than chance would.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, combinations, pairwise
from math import sqrt
from operator import itemgetter
from statistics import median_high
from typing import Annotated, NamedTuple, TypedDict

from ..core.model import Model
from ..errors import ClassicError
from ..io.schema import Rule

HEAD = "HEAD"  # the label of the head among its dependents
FACTS = (
    *("left", "left tag", "left word", "right", "right tag", "right word"),
    *("head tag", "head label", "head word", "first dependent"),
)
TEMPLATES = (  # the facts that each asks about, besides the labels "left" and "right"
    (),
    ("head tag",),
    ("head label",),
    ("first dependent",),
    ("head tag", "head label"),
    ("head label", "first dependent"),
    ("left tag", "right tag"),
    ("left word",),
    ("right word",),
    ("head word", "head label"),
)
MIN_Z = 2.0  # the standard deviations of a fair coin by which a rule's votes must lead
MAX_FAMILY = 20  # a larger one keeps its order
STRAYS = 2  # so few different unknown labels do not show another scheme

Context = tuple[str, ...]  # the value of each of FACTS


class Parse(NamedTuple):
    """A sentence's words, with their tags, labels and heads' places. A root is its own head."""

    words: Sequence[str]
    tags: Sequence[str]
    labels: Sequence[str]
    heads: Sequence[int]


class TransferRule(NamedTuple):
    """Whether a family's member `left` `swaps` with a later `right`, given the `conditions`.

    The members are named by their labels. Of the pairs `seen` in training, so many `agreed`.
    """

    left: str
    right: str
    conditions: dict[str, str]
    swaps: bool
    agreed: int
    seen: int

    def __str__(self) -> str:
        order = f"{self.right} {self.left}" if self.swaps else "no change"
        conditions = " and ".join(f"{fact} is {value}" for fact, value in self.conditions.items())
        where = f" if {conditions}" if conditions else ""
        return f"{self.left} {self.right} -> {order}{where} ({self.agreed:,} of {self.seen:,})"


def _fit_their_templates(state: "TransferState") -> bool:
    return all(
        0 <= template < len(TEMPLATES) and len(values) == 2 + len(TEMPLATES[template])
        for template, values, *_ in state["rules"]
    )


class TransferState(TypedDict):
    """A rule is its template, the facts' values, whether it swaps, its votes, and all the votes.

    `tags` and `labels` are the schemes of the trees that it learned from.
    """

    rules: Annotated[list[tuple[int, list[str], bool, int, int]], Rule(_fit_their_templates)]
    tags: list[str]
    labels: list[str]


class _Member(NamedTuple):
    word: int
    start: int
    end: int


_KEYS = [itemgetter(*map(FACTS.index, ("left", "right", *facts))) for facts in TEMPLATES]


class TransferRules(Model):
    """Puts the words of a parsed sentence in the order of the target language."""

    state: TransferState

    def __init__(self, state: TransferState) -> None:
        super().__init__(state)
        self._swaps: list[dict[Context, bool]] = [{} for _ in TEMPLATES]
        for template, values, swaps, *_ in state["rules"]:
            self._swaps[template][tuple(values)] = swaps
        self._schemes = {"tags": set(state["tags"]), "labels": set(state["labels"])}

    @property
    def rules(self) -> list[TransferRule]:
        """The rules. Of those that fit a pair, the last decides."""
        return [
            TransferRule(a, b, dict(zip(TEMPLATES[template], values, strict=True)), swaps, *votes)
            for template, (a, b, *values), swaps, *votes in self.state["rules"]
        ]

    def order(self, parse: Parse) -> list[int]:
        """Return the places of the words, in their new order."""
        self._check_schemes(parse)
        steps = [0] * (len(parse.words) + 1)  # their running sum is how far each word moves
        for head, members in _families(parse.heads):
            ordered: list[_Member] = []
            for member in members:
                i = len(ordered)
                while i and self._swap(_context(parse, head, members, ordered[i - 1], member)):
                    i -= 1
                ordered.insert(i, member)
            place = members[0].start
            for _, start, end in ordered:
                steps[start] += place - start
                steps[end] -= place - start
                place += end - start
        moves = list(accumulate(steps))
        return sorted(range(len(parse.words)), key=lambda i: i + moves[i])

    def _swap(self, context: Context) -> bool:
        for key, swaps in zip(reversed(_KEYS), reversed(self._swaps), strict=True):
            if (answer := swaps.get(key(context))) is not None:
                return answer
        return False

    def _check_schemes(self, parse: Parse) -> None:
        for name, scheme in self._schemes.items():
            unknown = [value for value in getattr(parse, name) if value not in scheme]
            if len(set(unknown)) > STRAYS and 4 * len(unknown) > len(parse.words):
                raise ClassicError(
                    f"The transfer rules were learned from another scheme of {name}, which has no "
                    f"{unknown[0]!r}. Use the tagger and the parser that they were learned with."
                )


def learn_transfer(
    sentences: Iterable[tuple[Parse, Iterable[Sequence[int]]]],
    tags: Iterable[str] = (),
    labels: Iterable[str] = (),
) -> TransferState:
    """Learn from parses, each with its links. The schemes may have further tags and labels."""
    votes: Counter[tuple[Context, bool]] = Counter()
    tags, labels = set(tags), set(labels)
    for parse, links in sentences:
        votes.update(_votes(parse, links))
        tags.update(parse.tags)
        labels.update(parse.labels)
    rules, guesses = [], [False] * len(votes)
    for template, key in enumerate(_KEYS):
        keys = [key(context) for context, _ in votes]
        counts: Counter[tuple[Context, bool, bool]] = Counter()
        for values, guess, ((_, swaps), n) in zip(keys, guesses, votes.items(), strict=True):
            counts[values, guess, swaps] += n
        found = {}
        for (values, guess, swaps), mended in counts.most_common():
            spoiled = counts[values, guess, guess]
            if mended - spoiled >= MIN_Z * sqrt(mended + spoiled) and values not in found:
                agreed = mended + counts[values, swaps, swaps]
                seen = agreed + spoiled + counts[values, swaps, guess]
                rules.append((template, list(values), swaps, agreed, seen))
                found[values] = swaps
        guesses = [found.get(values, guess) for values, guess in zip(keys, guesses, strict=True)]
    return {"rules": rules, "tags": sorted(tags), "labels": sorted(labels)}


def _votes(parse: Parse, links: Iterable[Sequence[int]]) -> Iterator[tuple[Context, bool]]:
    """A member lies at the median of its links. Two that lie at the same word have no vote."""
    targets: list[list[int]] = [[] for _ in parse.words]
    for i, j in links:
        targets[i].append(j)
    for head, members in _families(parse.heads):
        linked = ((m, [j for js in targets[m.start : m.end] for j in js]) for m in members)
        placed = [(member, median_high(js)) for member, js in linked if js]
        for (left, first), (right, second) in combinations(placed, 2):
            if first != second:
                yield _context(parse, head, members, left, right), first > second


def _context(
    parse: Parse, head: int, members: list[_Member], left: _Member, right: _Member
) -> Context:
    words, tags, labels, _ = parse
    i, j, first = left.word, right.word, members[members[0].word == head].word
    return (
        *(HEAD if i == head else labels[i], tags[i], words[i].lower()),
        *(HEAD if j == head else labels[j], tags[j], words[j].lower()),
        *(tags[head], labels[head], words[head].lower(), labels[first]),
    )


def _families(heads: Sequence[int]) -> Iterator[tuple[int, list[_Member]]]:
    """Each head with its family's members, from the left. One that has a gap is left out."""
    n_waiting = Counter(head for i, head in enumerate(heads) if head != i)
    families = [[_Member(i, i, i + 1)] for i in range(len(heads))]
    sizes = [1] * len(heads)
    ready = [i for i in range(len(heads)) if not n_waiting[i]]
    for i in ready:  # which grows, as heads come to have all their dependents
        members = sorted(families[i], key=itemgetter(1))
        start, end = members[0].start, max(member.end for member in members)
        is_whole = end - start == sizes[i] and all(a.end == b.start for a, b in pairwise(members))
        if is_whole and 1 < len(members) <= MAX_FAMILY:
            yield i, members
        if (head := heads[i]) != i:
            families[head].append(_Member(i, start, end))
            sizes[head] += sizes[i]
            n_waiting[head] -= 1
            if not n_waiting[head]:
                ready.append(head)
