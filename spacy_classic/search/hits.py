"""What a search finds, and why."""

from collections import Counter
from textwrap import shorten
from typing import Any, NamedTuple

from .searcher import Ranked, Searcher, Weights

SIMILAR, VECTORS, RERANKER = "(similar hits)", "(vectors)", "(reranker)"


class Search(NamedTuple):
    """The weights of a query's terms and of those that feedback added."""

    searcher: Searcher
    query: Weights
    added: Weights


class Hit:
    """A document, by its best passage. All but `id` and `score` is worked out when it is read."""

    __slots__ = ("_others", "_ranked", "_search", "id", "score")

    def __init__(self, search: Search, ranked: Ranked, others: dict[str, float] | None = None):
        """`others` are parts of the score that no word explains, by their names."""
        self._search, self._ranked, self._others = search, ranked, others
        self.id, self.score = search.searcher.id(ranked[0]), ranked[1]

    @property
    def text(self) -> str:
        """The passage, which for a short document is all of it."""
        return self._search.searcher.passage(self._ranked[0]).text

    @property
    def start(self) -> int:
        """The character of the document at which the passage starts."""
        return self._search.searcher.passage(self._ranked[0]).start

    @property
    def line(self) -> int:
        """The line of the document, from 1, on which the passage starts."""
        return self._search.searcher.line(self._ranked[0])

    @property
    def words(self) -> list[str]:
        """The passage's words that match the query's, in lower case."""
        searcher, query, _ = self._search
        return list(dict.fromkeys(w for w, term in searcher.terms(self.text) if term in query))

    @property
    def shares(self) -> dict[str, float]:
        """What each word gives of the score, and what else does, in brackets. They add up to 1."""
        (searcher, query, added), (passage, _, own, gained) = self._search, self._ranked
        found = searcher.terms(self.text)
        names, parts = {term: word for word, term in reversed(found)}, dict(self._others or {})
        for term, count in Counter(term for _, term in found).items():
            if weight := own * query.get(term, 0) + gained * added.get(term, 0):
                parts[names[term]] = weight * searcher.worth(passage, count)
        if (rest := self.score - sum(parts.values())) > 1e-4 * self.score:
            parts[SIMILAR] = rest
        total = sum(parts.values()) or 1
        return {name: parts[name] / total for name in sorted(parts, key=lambda n: -parts[n])}

    def mixed(self, factor: float, name: str, part: float) -> "Hit":
        """Return the hit whose score is a factor times this one's, and a named part."""
        passage, score, own, gained = self._ranked
        others = {other: factor * x for other, x in (self._others or {}).items()} | {name: part}
        ranked = passage, factor * score + part, factor * own, factor * gained
        return Hit(self._search, ranked, {name: x for name, x in others.items() if x})

    def row(self) -> dict[str, Any]:
        """Return it as plain data."""
        names = "id", "score", "start", "line", "words", "shares", "text"
        return {name: getattr(self, name) for name in names}

    def __repr__(self) -> str:
        return f"Hit({self.id!r}, {self.score:.3f}, {shorten(self.text, 60, placeholder='…')!r})"
