"""How well a question's words fit the names of relations, which needs no training."""

import re
from collections.abc import Callable
from functools import lru_cache

import numpy as np

from ..lexical import WordKnowledge
from .forms import Form

KIN, HINT, NEAR = 0.9, 0.35, 0.7  # the fit of a related word, of a question word, and of a cosine
MIN_COSINE = 0.75
# Model-labelled. The words of a line stand for one another, and a question word hints at others.
RELATED = """born birth birthday birthplace birthdate; die died dead death; wrote written write
    writer author; married marry spouse wife; married marry spouse husband; direct director; act
    actor star starred cast; found founder established; live people inhabitants population
    residents; tall high height elevation; long length; big large size area; old age; heavy weigh
    weight; cost price; speak spoken language; work job occupation profession; father parent;
    mother parent; son child children; daughter child children; invent inventor; paint painter
    artist; compose composer; own owner; make made maker manufacturer; locate location situated;
    release published publication; neighbour neighbor border; study studied education school;
    lead leader head; money currency; kind type genre"""
HINTS = {
    "when": "year date time day",
    "where": "place location located city country town region",
    "who": "author director person owner by",
}
# Relations that hold both ways, words that need more than a path, and the openings of yes or no
MUTUAL = frozenset("spouse sibling partner border borders neighbour neighbor friend".split())  # noqa: SIM905
OPERATORS = """not never no except without before after since until between more less fewer than
    over under above below most least fewest largest biggest smallest highest lowest longest
    shortest tallest oldest youngest earliest latest first last average total both""".split()  # noqa: SIM905
OPENING_VERBS = ("is", "are", "was", "were", "do", "does", "did", "has", "have", "had")


class NameMatcher:
    """`fit` takes a word in lower case and a word of a name, and gives a number from 0 to 1."""

    def __init__(
        self, stem: Callable[[str], str], lang: str, knowledge: WordKnowledge | None
    ) -> None:
        self._stem, self.knowledge, self._kin = stem, knowledge, dict[tuple[str, str], float]()
        if lang == "en":
            groups = [list(map(stem, line.split())) for line in RELATED.split(";")]
            self._kin |= {(a, stem(b)): HINT for a in HINTS for b in HINTS[a].split()}
            self._kin |= {(a, b): KIN for group in groups for a in group for b in group}
        self._listed = {a for (a, _), fit in self._kin.items() if fit == KIN}
        self.fit = lru_cache(100_000)(self._fit)

    def is_listed(self, word: str) -> bool:
        """Say whether a word is among the RELATED."""
        return self._stem(word) in self._listed

    def listed_fit(self, word: str, named: str) -> float:
        """Return the fit by stems and by the lists alone, without vectors."""
        pair = self._stem(word), self._stem(named)
        return 1.0 if pair[0] == pair[1] else self._kin.get(pair, 0.0)

    def _fit(self, word: str, named: str) -> float:
        fit = self.listed_fit(word, named)
        if fit or not self.knowledge or min(len(word), len(named)) < 4:
            return fit
        cosine = float(np.dot(*self.knowledge.vectors([word, named])))
        return NEAR * cosine if cosine >= MIN_COSINE else 0.0


def name_words(form: Form) -> list[str]:
    """Return the words in the names of a form's relations and entities, in lower case."""
    names = (part.name for part in form.walk() if part.is_relation or part.kind == "entity")
    spaced = (re.sub("(?<=[a-z])(?=[A-Z])", " ", re.split("[:/#]", name)[-1]) for name in names)
    return [word for name in spaced for word in re.findall(r"[^\W_]+", name.lower())]
