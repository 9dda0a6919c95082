"""From an aspect to one of the user's coarse categories, each of which is a list of terms."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from ..features import spelling
from ..lexical import WordKnowledge

MIN_COSINE = 0.75  # the least cosine between an aspect's last word and a term
MARGIN = 0.05  # by which its category must lead


class Categories:
    """`find` takes the forms of an aspect, and returns the name of its category or ""."""

    def __init__(
        self, terms: Mapping[str, Sequence[str]], lang: str, knowledge: WordKnowledge | None
    ) -> None:
        pairs = [(name, name) for name in terms]
        pairs += [(term, name) for name in terms for term in terms[name]]
        self._of_term = {" ".join(spelling.lower(term, lang).split()): name for term, name in pairs}
        self._knowledge, self._lang = knowledge, lang
        self._vectors = knowledge.vectors(list(self._of_term)) if knowledge else None
        self.find = lru_cache(10_000)(self._find)

    def _find(self, *forms: str) -> str:
        """By the longest end of a form that is a term, or another of its words, or by vectors."""
        phrases = [spelling.lower(form, self._lang).split() for form in forms]
        tried = [" ".join(words[i:]) for words in phrases for i in range(len(words))]
        tried += [term.removesuffix("s") for term in tried] + [
            w for words in phrases for w in words
        ]
        if name := next(filter(None, map(self._of_term.get, tried)), None):
            return name
        if not (self._knowledge and self._of_term and phrases[0]):
            return ""
        cosines = self._vectors @ self._knowledge.vectors(phrases[0][-1:])[0]
        (best, name), *rest = sorted(
            zip(cosines, self._of_term.values(), strict=True), reverse=True
        )
        rival = next((cosine for cosine, other in rest if other != name), 0)
        return name if best >= max(MIN_COSINE, rival + MARGIN) else ""
