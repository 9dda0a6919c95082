"""Yarowsky's (1995) bootstrapping: from a few seed collocations to senses for a whole corpus.

The occurrences near a seed are labelled. A decision list is learned from them, whose rules each
tie one collocation to one sense, ranked by

    log (count(sense, collocation) + a) / (count(other senses, collocation) + a)

with the senses' counts first scaled to be equal. Each occurrence takes the sense of its strongest
rule, and the list is learned again. It may grow by only a few rules for each sense in a round
(Collins and Singer 1999), since an early mistake feeds on itself. One sense for each discourse
then labels the rest of a Doc in which the labelled occurrences agree.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from scipy import sparse
from spacy.tokens import Doc, Token

from ..errors import ClassicError
from ..features.document_terms import presence_matrix
from .occurrences import Occurrence, find_occurrences, write_senses

SMOOTHING = 0.1
MIN_STRENGTH = np.log(9)  # the least strength of a rule
GROWTH, ROUNDS = 5, 60
MIN_AGREEMENT = 0.8  # the share of a Doc's labels that makes it one discourse


class DecisionRule(NamedTuple):
    """A line of a decision list: a collocation shows a sense, with this log odds."""

    collocation: str
    sense: str
    strength: float


@dataclass(frozen=True)
class Bootstrapped:
    """A decision list, and each occurrence's sense or None where nothing gives it one."""

    rules: list[DecisionRule]  # the strongest first, after the seeds
    labels: list[tuple[Token, str | None]]

    def write(self) -> None:
        """Put the labels in `doc.spans["senses"]`, from which `classic_wsd` can learn."""
        write_senses((token, sense) for token, sense in self.labels if sense)


def bootstrap(
    docs: Iterable[Doc],
    word: str,
    seeds: Mapping[str, Sequence[str]],
    *,
    pos: str | None = None,
    reach: int = 25,
) -> Bootstrapped:
    """Label the occurrences of a word with senses, by Yarowsky's algorithm.

    `seeds` gives each sense some lemmas that show it when they are within `reach` tokens.
    """
    if len(seeds) < 2 or any(isinstance(words, str) for words in seeds.values()):
        raise ClassicError('Give two or more senses a list of seeds each: {"factory": ["power"]}.')
    found, senses = find_occurrences(docs, word, pos, reach), list(seeds)
    wanted = [{seed.lower() for seed in words} for words in seeds.values()]
    hits = np.array([[not words.isdisjoint(o.left + o.right) for words in wanted] for o in found])
    seeded = np.where(hits.sum(axis=1) == 1, hits.argmax(axis=1), -1)
    if missing := [sense for y, sense in enumerate(senses) if y not in seeded]:
        raise ClassicError(f"No {word!r} has just the seeds of the sense {missing[0]!r} near it.")
    X, names = presence_matrix(map(_collocations, found))
    discourses, labels = np.array([occurrence.doc_number for occurrence in found]), seeded
    for round in range(1, ROUNDS + 1):
        strengths = _strengths(X, labels, len(senses), round * GROWTH)
        best = np.column_stack([X.multiply(s).max(axis=1).toarray() for s in strengths.T])
        labels = np.where(seeded >= 0, seeded, np.where(best.any(axis=1), best.argmax(axis=1), -1))
        labels = _one_sense_per_discourse(labels, discourses, len(senses))
    rules = [
        DecisionRule(f"near: {seed}", sense, np.inf) for sense in senses for seed in seeds[sense]
    ]
    learned = (
        DecisionRule(names[f], senses[y], float(strengths[f, y])) for f, y in np.argwhere(strengths)
    )
    return Bootstrapped(
        rules + sorted(learned, key=lambda rule: -rule.strength),
        [(o.token, senses[y] if y >= 0 else None) for o, y in zip(found, labels, strict=True)],
    )


def _collocations(occurrence: Occurrence) -> Iterator[str]:
    """Those of stop words alone tell too little, and spread mistakes."""
    left, right, near = occurrence.left[:2], occurrence.right[:2], set(occurrence.near)
    yield from (f"near: {word}" for word in near)
    for words in ([*left[:1], "_"], [*left[::-1], "_"], ["_", *right[:1]], ["_", *right]):
        if near.intersection(words):
            yield " ".join(words)


def _strengths(X: sparse.csr_array, labels: ndarray, n_senses: int, n_rules: int) -> ndarray:
    """[collocation, sense], with 0 for all but each sense's `n_rules` commonest sure rules."""
    members = (labels[:, None] == np.arange(n_senses)).astype(float)
    counts = X.T @ members
    scaled = counts * members.sum(axis=0).min() / members.sum(axis=0)
    others = scaled.sum(axis=1, keepdims=True) - scaled
    strengths = np.log((scaled + SMOOTHING) / (others + SMOOTHING))
    support = counts * ((strengths > MIN_STRENGTH) & (counts > 1))
    ranks = np.argsort(np.argsort(-support, axis=0, kind="stable"), axis=0)
    return strengths * ((support > 0) & (ranks < n_rules))


def _one_sense_per_discourse(labels: ndarray, discourses: ndarray, n_senses: int) -> ndarray:
    votes = np.zeros((discourses.max() + 1, n_senses))
    np.add.at(votes, (discourses[labels >= 0], labels[labels >= 0]), 1)
    is_agreed = votes.max(axis=1) >= np.maximum(1, MIN_AGREEMENT * votes.sum(axis=1))
    return np.where((labels < 0) & is_agreed[discourses], votes.argmax(axis=1)[discourses], labels)
