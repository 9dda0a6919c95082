"""What some documents' topics are, as a page, as plain text, or as columns for their table."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np
from jinja2 import Environment, PackageLoader, Template
from numpy import ndarray

from ..features.documents import Documents
from ..features.ranking import top_indices
from .groups import group
from .model import NAME_WORDS, TopicModel, typicality

WORDS = 12
UNUSED = 0.02  # of the average size, under which a topic has no more than its prior gives it
EXCERPT = 400  # characters


class Example(NamedTuple):
    """A typical document."""

    excerpt: str
    source: str
    share: float


class Topic(NamedTuple):
    """All that is shown of one topic."""

    number: int
    size: float
    coherence: float
    words: list[tuple[str, float]]
    examples: list[Example]

    @property
    def name(self) -> str:
        return ", ".join(word for word, _ in self.words[:NAME_WORDS])


class Breakdown(NamedTuple):
    """A column's groups, how many documents each has, and shares[group, topic]."""

    column: str
    groups: list[str]
    counts: list[int]
    shares: ndarray


class Report:
    """The topics of some documents. One without a known term has no shares, and does not count.

    `topics` are those that the documents use.
    """

    def __init__(
        self,
        model: TopicModel,
        documents: Documents,
        texts: Sequence[str],
        sources: Sequence[str],
        n_examples: int,
    ) -> None:
        self._texts, self._sources = texts, sources
        self.shares, self.has_terms = model.shares(documents), np.diff(documents.offsets) > 0
        sizes, scores = self.shares[self.has_terms].mean(axis=0), typicality(self.shares, documents)
        self.topics = [
            Topic(
                number,
                float(sizes[number]),
                float(model.state["coherence"][number]),
                words := model.top_words(number, WORDS),
                list(self._examples(number, scores[:, number], words, n_examples)),
            )
            for number in np.flatnonzero(sizes >= UNUSED / len(model)).tolist()
        ]
        self.n_unused = len(model) - len(self.topics)

    def breakdown(self, column: str, cells: Sequence[str]) -> Breakdown:
        """Return the mean shares in each group of documents, given each one's cell in a column."""
        names, groups = group([cells[i] for i in np.flatnonzero(self.has_terms).tolist()])
        counts, sums = np.bincount(groups), np.zeros((len(names), self.shares.shape[1]))
        np.add.at(sums, groups, self.shares[self.has_terms])
        return Breakdown(column, names, counts.tolist(), sums / counts[:, None])

    def rows(self) -> Iterator[list[float | None]]:
        """Yield each document's cells for the model's columns."""
        for shares, has_terms in zip(self.shares, self.has_terms, strict=True):
            yield [round(share, 4) if has_terms else None for share in shares.tolist()]

    def to_text(self, by: Mapping[str, Sequence[str]]) -> str:
        """Return a line for each topic, and under it one for each column that is named."""
        lines, breakdowns = [], [self.breakdown(*column) for column in by.items()]
        for topic in self.topics:
            words = ", ".join(word for word, _ in topic.words[:10])
            lines.append(f"{topic.number:3}  {topic.size:5.1%}  {words}")
            for column, groups, _, shares in breakdowns:
                cells = zip(groups, shares[:, topic.number], strict=True)
                lines.append(f"{'':12}{column}: " + ", ".join(f"{g} {p:.0%}" for g, p in cells))
        return "".join(f"{line}\n" for line in lines)

    def to_html(self, title: str, by: Mapping[str, Sequence[str]]) -> str:
        """Return one page, with the shares by each column of `by`, which has its cells."""
        breakdowns = [self.breakdown(*column) for column in by.items()]
        counts = {"n_documents": int(self.has_terms.sum()), "n_empty": int((~self.has_terms).sum())}
        return _page().render(
            title=title, topics=self.topics, n_unused=self.n_unused, breakdowns=breakdowns, **counts
        )

    def _examples(
        self, topic: int, scores: ndarray, words: list[tuple[str, float]], n: int
    ) -> Iterator[Example]:
        seen: set[str] = set()
        for i in top_indices(scores, 20 * n).tolist():
            excerpt = _excerpt(self._texts[i], [word for word, _ in words])
            if len(seen) < n and scores[i] > 0 and excerpt not in seen:
                seen.add(excerpt)
                yield Example(excerpt, self._sources[i], float(self.shares[i, topic]))


def _excerpt(text: str, words: list[str]) -> str:
    """Return the stretch of a text that has the most of a topic's words."""
    if len(text := " ".join(text.split())) <= EXCERPT:
        return text
    starts = range(0, min(len(text) - EXCERPT // 2, 100 * EXCERPT), EXCERPT // 2)
    start = max(starts, key=lambda i: sum(map(text[i : i + EXCERPT].lower().__contains__, words)))
    part, end = text[start : start + EXCERPT], start + EXCERPT
    if start:
        part = "… " + (part.partition(" ")[2] if " " in part[:40] else part)
    if end < len(text):
        part = (part.rpartition(" ")[0] if " " in part[-40:] else part) + " …"
    return part


@cache
def _page() -> Template:
    environment = Environment(loader=PackageLoader(__package__, "."), autoescape=True)
    return environment.get_template("report.html")
