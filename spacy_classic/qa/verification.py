"""Which of the readers' answers an index bears out, if any.

A reader has learned from texts that hold their answers, so it is sure of the best span even in a
passage that only shares some words with the question. A log-linear model therefore chooses again
among the spans of all the passages and "no answer". A feature that needs a parse is 0 without one.
"""

import re
from collections.abc import Mapping, Sequence
from itertools import groupby, pairwise
from math import log

import numpy as np
from numpy import ndarray
from spacy.tokens import Span, Token

from ..search import Index
from .questions import Question
from .ranker import softmax

# scripts/fit_verifier.py prints these.
WEIGHTS = {
    "constant": -1.58,
    "log probability in the passage": 0.56,
    "probability in the passage": 1.35,
    "log probability of the passage": 0.54,
    "log of the number of keywords": 1.36,
    "keywords that the passage lacks": -2.88,
    "plain keywords that the sentence lacks": -0.05,
    "names that the passage lacks": -1.34,
    "names that the passage has only in part": -0.77,
    "names that the sentence lacks": 0.68,
    "pairs of keywords in the sentence": 0.37,
    "other passages have the answer": 1.23,
    "the answer repeats a name": -1.08,
    "wrong type": -3.0,
    "another is the verb's subject": -0.82,
    "steps from the answer to the keywords": -2.39,
    "steps between the keywords": 0.49,
}
FAR = 6  # steps in a parse, which a missing word counts as

_SENTENCE_END = re.compile(r"(?<=[^\sA-Z][.?!])\s+|[\n。？！]")
_KINDS = {
    "number": ("DATE", "TIME", "CARDINAL", "QUANTITY", "MONEY", "PERCENT", "ORDINAL", "NUM"),
    "place": ("GPE", "LOC", "FAC"),
    "person": ("PERSON",),
}


class Verifier:
    """Holds a question's keywords, and the probabilities of its answer's types, against texts."""

    def __init__(
        self,
        index: Index,
        query: str,
        question: Question,
        types: Mapping[str, float],
        texts: Sequence[str],
    ) -> None:
        self._searcher, self._types = index.searcher, types
        self._texts, rarest = list(map(self._terms, texts)), self._searcher.idf.max(initial=1)
        # A word that no document has gets a negative number, which no text has either.
        terms = {word: self._terms(word) or [-1 - i] for i, word in enumerate(query.split())}
        asked = (term for own in terms.values() for term in own)
        self._idf = {t: float(self._searcher.idf[t] if t >= 0 else rarest) for t in asked}
        runs = ([t for word in name for t in terms.get(word, ())] for name in names_in(question))
        self._names = list(filter(None, runs))
        verb = "".join(question.words[question.after : question.after + 1])
        self._verbs = set(terms.get(verb, ()) if question.frame in ("other", "noun") else ())

    def features(
        self, span: Span, sentence: Span, i: int, read: float, ranked: float
    ) -> list[float]:
        """Return those of WEIGHTS, from a span's probability in text i, and that text's."""
        own, near, far = set(self._terms(span.text)), self._terms(sentence.text), self._texts[i]
        asked, names = list(self._idf), self._names
        plain = [term for term in asked if not any(term in name for name in names)]
        pairs, news = set(map(frozenset, pairwise(near))), own.difference(asked)
        return [
            *(1, log(max(read, 1e-6)), read, log(max(ranked, 1e-6)), log(max(len(asked), 1))),
            self._lack(asked, far),
            self._lack(plain, near),
            any(set(name).isdisjoint(far) for name in names),
            _mean([not set(pairwise(name)) <= set(pairwise(far)) for name in names]),
            _mean([set(name).isdisjoint(near) for name in names]),
            _mean([frozenset(pair) in pairs for pair in pairwise(asked)]),
            log(max(sum(news.issubset(text) for text in self._texts), 1)) if news else 0,
            any(own.issuperset(name) for name in names),
            self._misfit(span),
            max(self._other_subject(token, span) for token in sentence),
            *self._steps(span, sentence),
        ]

    def _terms(self, text: str) -> list[int]:
        return [term for _, term in self._searcher.terms(text)]

    def _lack(self, terms: Sequence[int], found: Sequence[int]) -> float:
        """The share of some terms' weight that is not found."""
        total = sum(self._idf[term] for term in terms)
        return sum(self._idf[term] for term in terms if term not in found) / total if total else 0

    def _misfit(self, span: Span) -> float:
        """The probability of those broad types of answer that a span is not of."""
        head, total = span.root, 0.0
        for kind, labels in _KINDS.items():
            fit = head.ent_type_ in labels or (kind == "number" and any(t.like_num for t in span))
            is_name = kind != "number" and head.pos_ == "PROPN"
            if not fit:
                total += sum(self._types.get(label, 0) for label in labels) * (1 - is_name / 2)
        return total

    def _other_subject(self, verb: Token, span: Span) -> int:
        """1 if the question's verb has another subject here, and 2 if the question has that too.

        The second is when "Who taught Aristotle?" meets "Aristotle taught".
        """
        if verb.pos_ == "VERB" and self._verbs.intersection(self._terms(verb.text)):
            for child in verb.children:
                is_other = not child.left_edge.i <= span.root.i <= child.right_edge.i
                if child.dep_ == "nsubj" and child.pos_ != "PRON" and is_other:
                    return 1 + any(term in self._idf for term in self._terms(child.text))
        return 0

    def _steps(self, span: Span, sentence: Span) -> tuple[float, float]:
        """How far the keywords lie from a span in the parse, and from each other: -0.5 to 0.5."""
        if not span.root.dep:
            return 0, 0
        paths: dict[int, list[set[int]]] = {term: [] for term in self._idf}
        for token in sentence:
            for term in paths.keys() & self._terms(token.text):
                paths[term].append(_path(token))

        def steps(some: list[set[int]], others: list[set[int]]) -> float:
            return min([FAR, *(len(a ^ b) for a in some[:3] for b in others[:3])]) / FAR - 0.5

        found, answer = list(paths.values()), [_path(span.root)]
        return _mean([steps(answer, own) for own in found]), _mean(
            [steps(*p) for p in pairwise(found)]
        )


def names_in(question: Question) -> list[list[str]]:
    """Return a question's runs of numbers and of words with a capital, without its first word."""
    runs = groupby(question.words[1:], lambda word: word[0].isupper() or word[0].isdigit())
    return [list(run) for is_name, run in runs if is_name]


def verified(features: Sequence[Sequence[float]]) -> ndarray:
    """Return the probability of each candidate. The rest is that of there being no answer."""
    table = np.array(features, float).reshape(-1, len(WEIGHTS))
    return softmax(np.append(table @ list(WEIGHTS.values()), [0]))[:-1]


def sentence_cover(index: Index, weights: Mapping[int, float], text: str) -> float:
    """Return the greatest share of a query's weight that one sentence of a text has."""
    terms, total = index.searcher.terms, sum(weights.values()) or 1
    found = ({term for _, term in terms(part)} for part in _SENTENCE_END.split(text))
    return max(sum(weights[term] for term in own & weights.keys()) for own in found) / total


def _path(token: Token) -> set[int]:
    return {token.i, *(head.i for head in token.ancestors)}


def _mean(values: Sequence[float]) -> float:
    return sum(values) / len(values) if values else 0
