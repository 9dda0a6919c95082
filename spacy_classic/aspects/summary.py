"""What many reviews say about each aspect: counts, and the clearest sentences."""

import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, Template
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..sentiment import COLOURS, LABELS, label_of
from . import english
from .by_rules import read_sentences
from .component import GROUP, AspectFinder
from .opinions import find_mentions, frequent_aspects

CONTEXT = 150  # characters on each side of an example's aspect

Grouping = Callable[[Collection[str]], Mapping[str, str]]


class Order(StrEnum):
    """What the aspects of a summary are sorted by."""

    mentions = "mentions"
    complaints = "complaints"
    praise = "praise"


class Quote(NamedTuple):
    """A sentence, cut around its aspect. The clearest sort first."""

    rank: float
    before: str
    aspect: str
    after: str

    def __str__(self) -> str:
        return "".join(self[1:])


@dataclass
class Tally:
    """One aspect's number of mentions with each polarity, and the best quotes for each.

    `names` counts the ways in which it was named, and `groups` has the counts of each group.
    """

    names: Counter[str] = field(default_factory=Counter)
    category: str = ""
    groups: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    counts: Counter[str] = field(default_factory=Counter)
    quotes: dict[str, list[Quote]] = field(default_factory=lambda: defaultdict(list))

    @property
    def name(self) -> str:
        """Its commonest name."""
        return min(self.names, key=lambda name: (-self.names[name], name))


class Summary:
    """Counts the opinions on each aspect of a stream of reviews, in one pass.

    Without labelled training, every noun phrase is kept until the end.
    """

    def __init__(
        self,
        finder: AspectFinder,
        *,
        examples: int = 2,
        by_category: bool = False,
        merge: bool = True,
    ) -> None:
        """With `merge`, synonyms and other spellings of an aspect are counted as one."""
        self._merges, self._has_groups = merge, False
        entries = english.SYNONYMS if finder.lang == "en" else []
        self._synonyms = {_letters(name): _letters(own[0]) for own in entries for name in own}
        self._finder, self._examples, self._by_category = finder, examples, by_category
        self._tallies: dict[str, Tally] = defaultdict(Tally)
        self.n_reviews = self.n_sentences = 0

    def add(self, docs: Sequence[Doc], groups: Sequence[str] | None = None) -> None:
        """Count the aspects of some more reviews. `groups` may have a product, say, for each."""
        group_of = dict(zip(map(id, docs), groups, strict=True)) if groups else {}
        self._has_groups |= bool(group_of)
        self.n_reviews += sum(bool(doc.text.strip()) for doc in docs)
        categories = self._finder.get_model().categories
        for span, first, last, clarity in self._mentions(docs):
            name = " ".join(
                (token.lemma_ or token.text).lower() for token in span if not token.is_space
            )
            name, category = name.replace(" - ", "-"), categories.find(name, span.text)
            name = (category or name) if self._by_category else name
            key = self._synonyms.get(key := _letters(name), key) if self._merges else name
            tally, doc = self._tallies[f"{category}:{key}"], span.doc
            tally.category = category
            tally.names[name] += 1
            if group_of:
                tally.groups[group_of[id(doc)]][span.label_] += 1
            tally.counts[span.label_] += 1
            before = doc[max(first, span.start - CONTEXT) : span.start].text_with_ws
            after = span[-1].whitespace_ + doc[span.end : min(last, span.end + CONTEXT)].text
            before = before if len(before) <= CONTEXT else f"…{before[-CONTEXT:]}"
            after = after if len(after) <= CONTEXT else f"{after[:CONTEXT]}…"
            quote = Quote(abs(last - first - 10) / 5 - min(clarity, 4), before, span.text, after)
            quotes = tally.quotes[span.label_]
            distinct = {str(other): other for other in [*quotes, quote]}
            quotes[:] = sorted(distinct.values())[: self._examples]

    def regroup(self, grouping: Grouping) -> None:
        """Gather the groups into larger ones. `grouping` maps all their names to the new ones."""
        new = grouping({group for tally in self._tallies.values() for group in tally.groups})
        for tally in self._tallies.values():
            old, tally.groups = tally.groups, defaultdict(Counter)
            for group, counts in old.items():
                tally.groups[new[group]] += counts

    def tallies(self, min_count: int | None = None, order: str = Order.mentions) -> list[Tally]:
        """Return the frequent aspects, in this order. Of a few reviews, all with an opinion."""
        if min_count is None:
            min_count = max(
                1 + (self.n_sentences > 50),
                round(self._finder.settings.min_share * self.n_sentences),
            )
        totals = Counter(
            {name: self._tallies[name].counts.total() for name in sorted(self._tallies)}
        )
        neutral = Counter({name: tally.counts["neutral"] for name, tally in self._tallies.items()})
        with_opinion = totals if self._finder.get_model().trained else totals - neutral
        found = [self._tallies[name] for name in frequent_aspects(totals, with_opinion, min_count)]
        label = {Order.complaints: "negative", Order.praise: "positive"}.get(Order(order))
        return sorted(found, key=lambda tally: -tally.counts[label]) if label else found

    def rows(self, tallies: Sequence[Tally]) -> list[list[Any]]:
        """Return the tallies as a table with its header. Each group has a row of its own."""
        labels = _labels(tallies)
        has_categories = any(tally.category for tally in tallies) and not self._by_category
        quoted = [(label, i) for label in LABELS[:2] for i in range(self._examples)]
        header = ["aspect", "category"] if has_categories else ["aspect"]
        header += ["group"] * self._has_groups
        rows: list[list[Any]] = [
            [*header, "mentions", *labels, *(f"{label}_example_{i + 1}" for label, i in quoted)]
        ]
        for tally in tallies:
            names = [tally.name, tally.category] if has_categories else [tally.name]
            counts = [tally.counts.total(), *(tally.counts[label] for label in labels)]
            quotes = ("".join(map(str, tally.quotes[label][i : i + 1])) for label, i in quoted)
            texts = [" ".join(quote.split()) for quote in quotes]
            rows.append([*names, *["(all)"] * self._has_groups, *counts, *texts])
            for group, own in _in_order(tally.groups):
                counts = [own.total(), *(own[label] for label in labels)]
                rows.append([*names, group, *counts, *[""] * len(quoted)])
        return rows

    def to_html(self, tallies: Sequence[Tally], title: str) -> str:
        """Return the tallies as a page with this title."""
        most = max((tally.counts.total() for tally in tallies), default=1)
        colours = {label: COLOURS.get(label, "86, 120, 200") for label in _labels(tallies)}
        return _page().render(
            summary=self, tallies=tallies, title=title, most=most, colours=colours, groups=_in_order
        )

    def _mentions(self, docs: Sequence[Doc]) -> Iterator[tuple[Span, int, int, float]]:
        """Each with its sentence's first token and end, and how strong the opinion on it is."""
        model = self._finder.get_model()
        if not model.trained:
            for sentence in read_sentences(docs, self._finder.name):
                self.n_sentences += 1
                for mention in find_mentions(sentence.words, sentence.opinions, model.vague):
                    span = sentence.span(mention.start, mention.end, label_of(mention.weight))
                    yield span, sentence.places[0], sentence.places[-1] + 1, abs(mention.weight)
            return
        for doc in filter(len, docs):
            batch = Batch([doc])
            cuts = [*batch.words[batch.starts].tolist(), len(doc)]
            self.n_sentences += len(cuts) - 1
            for span in doc.spans[GROUP]:
                s = bisect_right(cuts, span.start)
                yield span, cuts[s - 1], cuts[s], 0


def _letters(name: str) -> str:
    """What "set-up", "set up" and "setup" share."""
    return name.replace(" ", "").replace("-", "")


def _in_order(groups: Mapping[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    """By their names, in which 9 comes before 10."""
    names = sorted(groups, key=lambda name: re.sub(r"\d+", lambda n: n[0].zfill(12), name.lower()))
    return [(name or "(none)", groups[name]) for name in names]


def _labels(tallies: Sequence[Tally]) -> list[str]:
    return [*LABELS, *sorted({label for tally in tallies for label in tally.counts} - set(LABELS))]


@cache
def _page() -> Template:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return environment.get_template("summary.html")
