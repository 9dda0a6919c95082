"""Reading a question without training: the paths of one or two relations whose names fit its words.

A path must account for every word that names a relation, run the way that the question says, and
end in the kind of thing that is asked for. Otherwise the nearest fact would pass for the answer.
"""

from collections.abc import Container, Iterator
from functools import cached_property
from itertools import compress, pairwise
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from .forms import Form, operator
from .graph import ALIASES, LABELS, letters
from .linking import NAME, NUMBER, Linker, Question
from .matching import HINT, HINTS, KIN, MUTUAL, OPENING_VERBS, OPERATORS, NameMatcher, name_words

MIN_FIT = 0.45  # of the first relation's name
MOST_NODES = 1000  # from which a second step is taken


class Path(NamedTuple):
    """A form, the nodes that it reaches, how well it fits each word of a question, and in all."""

    form: Form
    nodes: ndarray
    fits: ndarray
    score: float


class PathFinder:
    """Finds the forms of questions by the names of a graph's relations."""

    def __init__(
        self, linker: Linker, matcher: NameMatcher, lang: str, stop_words: Container[str]
    ) -> None:
        self._graph, self._linker, self._matcher = linker.graph, linker, matcher
        self._is_english, self._stop_words = lang == "en", stop_words

    @cached_property
    def stems(self) -> frozenset[str]:
        """Those of the words in the names of the relations and of the kinds."""
        return self._kinds.union(self._linker.stem(w) for own in self._names for w in own)

    def obstacle(self, question: Question) -> str | None:
        """Return a sentence on what a question has that no path can express, or None."""
        if not (self._is_english and question.words):
            return None
        if question.words[0] in OPENING_VERBS and not {"what", "which", *HINTS} & {*question.words}:
            return "It does not answer with yes or no. Ask who, what, when or where."
        for before, word in pairwise(["", *question.words]):
            word = "not" if word == "t" and before.endswith("n") else word
            if word in OPERATORS and not any(word in own for own in self._all_words):
                return f"To read {word!r}, it must be trained on questions with such forms."
        return None

    def forms(self, question: Question) -> Iterator[Form]:
        """Yield the forms that fit a question, the best first."""
        words, paths = question.words, []
        if self.obstacle(question):
            return
        for mention in (mention for mention in question.mentions if mention.nodes):
            nodes = np.array(sorted(mention.nodes))
            start = Path(self._linker.form(mention.nodes), nodes, np.zeros(len(words)), 0)
            for path in self._steps(start, words):
                paths += [path, *(self._steps(path, words) if len(path.nodes) < MOST_NODES else ())]
        needed = self._needed(words) if paths else []
        for path in sorted(paths, key=lambda path: -path.score):
            if (path.fits[needed] > HINT).all() and self._is_asked_for(path, words):
                is_count = self._is_english and ("how", "many") in pairwise(words)
                has_things = np.isnan(self._graph.values[path.nodes]).any()
                yield operator("count", path.form) if is_count and has_things else path.form

    def _steps(self, path: Path, words: list[str]) -> Iterator[Path]:
        """Each step whose name fits words that the path has not used up."""
        try:
            links, ends = self._graph.links_from(path.nodes)
        except ClassicError:
            return
        is_first = not path.form.is_relation
        for link in np.unique(links).tolist():
            named, form = self._names[link // 2], self._graph.relation(link, path.form)
            is_back = not is_first and self._graph.link(path.form) == link ^ 1
            if not named or is_back or letters(form.name) in (*LABELS, *ALIASES):
                continue
            table = np.array([[self._fit(word, other) for other in named] for word in words])
            table *= (path.fits <= HINT)[:, None]
            table *= (table == table.max(axis=0)) | (table >= KIN)
            best, fits = table.max(axis=0), table.max(axis=1)
            is_hinted = is_first and best.min() >= HINT and not link % 2
            is_named = best.max() >= (MIN_FIT if is_first else KIN)
            if best.min() < HINT and all(map(self._is_general, compress(words, fits > HINT))):
                continue  # "year" alone does not ask for birth-year
            if (is_named or is_hinted) and not self._is_backward(link, words, fits):
                score = 0.8 * best.max() + 0.2 * (best.sum() - (best == 0).sum())
                score += path.score - 0.05 * (link % 2) - (0 if is_first else 0.3)
                yield Path(form, np.unique(ends[links == link]), np.maximum(path.fits, fits), score)

    def _fit(self, word: str, named: str) -> float:
        """Vectors make "mother" much like "father", so they count only for an unknown word."""
        if word in (NAME, NUMBER):
            return 0.0
        stem, matcher = self._linker.stem(word), self._matcher
        is_known = stem in self.stems or matcher.is_listed(word)
        return matcher.listed_fit(word, named) if is_known else matcher.fit(word, named)

    def _is_backward(self, link: int, words: list[str], fits: ndarray) -> bool:
        """Whether a step goes against "X's father" or "the father of X"."""
        own, padded = self._all_words[link // 2], ["", *words, ""]
        if not self._is_english or MUTUAL.intersection(own) or own[-1] == "by":
            return False
        is_owned = any(padded[i] == "s" or padded[i + 2] == "of" for i in np.flatnonzero(fits == 1))
        # "Which country is Paris the capital of?" has the owner elsewhere.
        return is_owned and words[-1] != "of" and link % 2 != (own[-1] in ("of", "for"))

    def _needed(self, words: list[str]) -> list[int]:
        """The places of the words that name some relation, and not only the answer's kind."""
        fit = self._matcher.listed_fit
        return [
            i
            for i, (before, word) in enumerate(pairwise(["", *words]))
            if word not in self._stop_words and word not in (NAME, NUMBER)
            if not self._is_general(word) and before not in ("what", "which", "many")
            if any(fit(word, other) >= KIN for own in self._names for other in own)
        ]

    def _is_general(self, word: str) -> bool:
        """Whether a word only says what kind of thing something is."""
        is_hint = word in f"{HINTS['when']} {HINTS['where']} person".split()
        return is_hint or self._linker.stem(word) in self._kinds

    def _is_asked_for(self, path: Path, words: list[str]) -> bool:
        """The answer to "when" has a digit or is a time. That to "where" or "who" is no number."""
        asks = next((word for word in words[:2] if word in HINTS and self._is_english), None)
        if asks == "when":
            named = self._names[self._graph.link(path.form) // 2]
            names = map(self._graph.name, path.nodes[:10].tolist())
            has_digit = any(letter.isdigit() for name in names for letter in name)
            return has_digit or not set(named).isdisjoint(HINTS[asks].split())
        return not asks or bool(np.isnan(self._graph.values[path.nodes]).any())

    @cached_property
    def _all_words(self) -> list[list[str]]:
        return [name_words(self._graph.relation(2 * i)) for i in range(len(self._graph.relations))]

    @cached_property
    def _names(self) -> list[list[str]]:
        return [[w for w in own if w not in self._stop_words] or own for own in self._all_words]

    @cached_property
    def _kinds(self) -> frozenset[str]:
        kinds = {kind for own in self._graph.types.values() for kind in own}
        named = (name_words(Form("entity", self._graph.name(kind))) for kind in kinds)
        return frozenset(self._linker.stem(word) for own in named for word in own)
