"""What many reviews say about each aspect: counts, and the clearest sentences."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from typing import Any, NamedTuple

from jinja2 import Environment, PackageLoader, Template
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..sentiment import COLOURS, LABELS, label_of
from .by_rules import read_sentences
from .component import GROUP, AspectFinder
from .opinions import find_mentions, frequent_aspects

CONTEXT = 150  # characters on each side of an example's aspect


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
    """One aspect's number of mentions with each polarity, and the best quotes for each."""

    name: str = ""
    category: str = ""
    counts: Counter[str] = field(default_factory=Counter)
    quotes: dict[str, list[Quote]] = field(default_factory=lambda: defaultdict(list))


class Summary:
    """Counts the opinions on each aspect of a stream of reviews, in one pass.

    Without labelled training, every noun phrase is kept until the end.
    """

    def __init__(
        self, finder: AspectFinder, *, examples: int = 2, by_category: bool = False
    ) -> None:
        self._finder, self._examples, self._by_category = finder, examples, by_category
        self._tallies: dict[str, Tally] = defaultdict(Tally)
        self.n_reviews = self.n_sentences = 0

    def add(self, docs: Sequence[Doc]) -> None:
        """Count the aspects of some more reviews."""
        self.n_reviews += sum(bool(doc.text.strip()) for doc in docs)
        categories = self._finder.get_model().categories
        for span, first, last, clarity in self._mentions(docs):
            name = " ".join(
                (token.lemma_ or token.text).lower() for token in span if not token.is_space
            )
            name, category = name.replace(" - ", "-"), categories.find(name, span.text)
            name = (category or name) if self._by_category else name
            tally, doc = self._tallies[name], span.doc
            tally.name, tally.category = name, category
            tally.counts[span.label_] += 1
            before = doc[max(first, span.start - CONTEXT) : span.start].text_with_ws
            after = span[-1].whitespace_ + doc[span.end : min(last, span.end + CONTEXT)].text
            before = before if len(before) <= CONTEXT else f"…{before[-CONTEXT:]}"
            after = after if len(after) <= CONTEXT else f"{after[:CONTEXT]}…"
            quote = Quote(abs(last - first - 10) / 5 - min(clarity, 4), before, span.text, after)
            quotes = tally.quotes[span.label_]
            distinct = {str(other): other for other in [*quotes, quote]}
            quotes[:] = sorted(distinct.values())[: self._examples]

    def tallies(self, min_count: int | None = None) -> list[Tally]:
        """Return the frequent aspects, commonest first. Of a few reviews, all with an opinion."""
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
        return [self._tallies[name] for name in frequent_aspects(totals, with_opinion, min_count)]

    def rows(self, tallies: Sequence[Tally]) -> list[list[Any]]:
        """Return the tallies as a table with its header."""
        labels = _labels(tallies)
        has_categories = any(tally.category for tally in tallies) and not self._by_category
        quoted = [(label, i) for label in LABELS[:2] for i in range(self._examples)]
        header = ["aspect", "category"] if has_categories else ["aspect"]
        rows: list[list[Any]] = [
            [*header, "mentions", *labels, *(f"{label}_example_{i + 1}" for label, i in quoted)]
        ]
        for tally in tallies:
            names = [tally.name, tally.category] if has_categories else [tally.name]
            counts = [tally.counts.total(), *(tally.counts[label] for label in labels)]
            quotes = ("".join(map(str, tally.quotes[label][i : i + 1])) for label, i in quoted)
            rows.append([*names, *counts, *(" ".join(quote.split()) for quote in quotes)])
        return rows

    def to_html(self, tallies: Sequence[Tally], title: str) -> str:
        """Return the tallies as a page with this title."""
        most = max((tally.counts.total() for tally in tallies), default=1)
        colours = {label: COLOURS.get(label, "86, 120, 200") for label in _labels(tallies)}
        return _page().render(
            summary=self, tallies=tallies, title=title, most=most, colours=colours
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


def _labels(tallies: Sequence[Tally]) -> list[str]:
    return [*LABELS, *sorted({label for tally in tallies for label in tally.counts} - set(LABELS))]


@cache
def _page() -> Template:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return environment.get_template("summary.html")
