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
    writer author; married marry wife husband spouse; direct director; act actor star starred cast;
    found founder established; live people inhabitants population residents; tall high height
    elevation; long length; big large size area; old age; heavy weigh weight; cost price; speak
    spoken language; work job occupation profession; father mother parent; son daughter child
    children; invent inventor; paint painter artist; compose composer; own owner; make made maker
    manufacturer; locate location situated; release published publication; neighbour neighbor
    border; study studied education school; lead leader head; money currency; kind type genre"""
HINTS = {
    "when": "year date time day",
    "where": "place location located city country town region",
    "who": "author director person owner by",
}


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
        self.fit = lru_cache(100_000)(self._fit)

    def _fit(self, word: str, named: str) -> float:
        if (pair := (self._stem(word), self._stem(named)))[0] == pair[1]:
            return 1.0
        if pair in self._kin or not self.knowledge or min(len(word), len(named)) < 4:
            return self._kin.get(pair, 0.0)
        cosine = float(np.dot(*self.knowledge.vectors([word, named])))
        return NEAR * cosine if cosine >= MIN_COSINE else 0.0


def name_words(form: Form) -> list[str]:
    """Return the words in the names of a form's relations and entities, in lower case."""
    names = (part.name for part in form.walk() if part.is_relation or part.kind == "entity")
    spaced = (re.sub("(?<=[a-z])(?=[A-Z])", " ", re.split("[:/#]", name)[-1]) for name in names)
    return [word for name in spaced for word in re.findall(r"[^\W_]+", name.lower())]
