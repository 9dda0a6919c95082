"""The base of the components that give each word one label: their probabilities and reasons."""

from collections.abc import Iterable, Sequence
from heapq import nlargest
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy import ndarray
from spacy.attrs import IDS
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.component import Component, S
from ..core.pipe import BasePipe
from ..errors import ClassicError
from ..features.sentences import Sentences
from .chain import STRONGEST, ChainModel
from .explanation import END, START, Explanation, explain
from .lattice import Constraints, Lattice, Posteriors

CONTEXT = 100  # tokens on each side that are first searched for a sentence's ends

M = TypeVar("M", bound=ChainModel)
Part = Doc | Span


class Chain(NamedTuple):
    """One sentence's lattice, and its emissions before and after any constraints."""

    lattice: Lattice
    free: ndarray
    emissions: ndarray


class Labeller(BasePipe[M]):
    """A subclass says how labels lie on a Doc. Another, or the same, says how to score them."""

    writes: tuple[str, ...] = ()  # the token attributes that hold its labels
    beam: float = np.inf  # in log space

    def label_names(self, model: M) -> list[tuple[str, ...]]:
        """For each label, the name to show, and any others that users may call it by."""
        raise NotImplementedError

    def preset(self, batch: Batch, model: M) -> Constraints:
        """The labels that agree with what is on the words."""
        raise NotImplementedError

    def analysis(self, sent: Part, batch: Batch, model: M, path: list[int]) -> Any:
        """What `nbest` makes of a label for each word."""
        raise NotImplementedError

    def own_label(self, token: Token) -> str:
        """A name of the label on a token, if it has one."""
        raise NotImplementedError

    def starts(self, batch: Batch, *, constrained: bool) -> ndarray:
        return batch.starts

    def batch(self, parts: Sequence[Part], model: M) -> Batch:
        batch = Batch(parts, [*self.writes, *(name for name in model.columns if name in IDS)])
        self.require(batch, model.columns)
        return batch

    def sentences(self, batch: Batch, model: M, starts: ndarray) -> Sentences:
        """The words, cut at `starts`, with all the columns that the model reads."""
        return batch.sentences(starts)

    def nbest(self, sent: Part, k: int, *, constrained: bool = False) -> list[tuple[Any, float]]:
        """The k likeliest analyses, best first, each with its log p(labels | words).

        With `constrained`, only those that agree with the labels on the Doc.
        """
        model = self.get_model()
        batch, chains = self.chains(sent, constrained)
        best: list[tuple[float, list[int]]] = [(0.0, [])] if k > 0 else []
        for lattice, free, emissions in chains:
            log_z = float(whole(lattice, free).log_z[0])
            own = lattice.nbest(emissions, k)
            # The ith best so far with the jth best here has (i + 1)(j + 1) - 1 better ones.
            pairs = [(a, b) for i, a in enumerate(best) for b in own[: k // (i + 1)]]
            pairs = nlargest(k, pairs, key=lambda pair: pair[0][0] + pair[1][1])
            best = [(total + score - log_z, path + more) for (total, path), (more, score) in pairs]
        return [(self.analysis(sent, batch, model, path), min(0.0, score)) for score, path in best]

    def log_prob(self, sent: Part, *, constrained: bool = False) -> float:
        """log p(labels | words) of the best analysis, or of the best that agrees with the Doc."""
        return next((score for _, score in self.nbest(sent, 1, constrained=constrained)), -np.inf)

    def distributions(
        self, sent: Part, names: Sequence[str], whitespace: str, constrained: bool
    ) -> list[dict[str, float]]:
        """For each token, the probability of each of the labels' names, likeliest first."""
        _, chains = self.chains(sent, constrained)
        rows = (row for lattice, _, own in chains for row in whole(lattice, own).marginals)
        distinct, groups = np.unique(names, return_inverse=True)

        def distribution(row: ndarray) -> dict[str, float]:
            p = np.bincount(groups, row)
            return {str(distinct[i]): min(1.0, float(p[i])) for i in np.argsort(-p) if p[i] > 0}

        return [{whitespace: 1.0} if t.text.isspace() else distribution(next(rows)) for t in sent]

    def chains(self, sent: Part, constrained: bool) -> tuple[Batch, list[Chain]]:
        """The words, and a chain for each of the sentences that `annotate` would see in them."""
        if not isinstance(sent, Doc | Span):
            raise ClassicError(f"{self.name} takes a sentence as a Span or a Doc.")
        model = self.get_model()
        batch = self.batch([sent], model)
        sentences = self.sentences(batch, model, self.starts(batch, constrained=constrained))
        preset, chains = self.preset(batch, model) if constrained else None, []
        for sentence, place in sentences.runs(1):
            lattice, free = model.chain(sentence)
            chains.append(
                Chain(lattice, free, preset.select(place).apply(free) if preset else free)
            )
        return batch, chains

    def sentence(self, sent: Span, model: M) -> tuple[Batch, Sentences]:
        """The words as one sentence."""
        batch = self.batch([sent], model)
        return batch, self.sentences(batch, model, np.arange(len(batch.words)) == 0)


class Explainable(Labeller[Any], Component[S, Any]):
    """For the models that are a LinearChain."""

    def explain(self, token: Token, *, against: str | None = None) -> Explanation:
        """Why the token has its label, or the best one if it has none, and not the next best."""
        if not isinstance(token, Token):
            raise ClassicError("explain takes a Token. For an entity, pass its first: span[0].")
        if token.text.isspace():
            raise ClassicError("Whitespace is hidden from the model, so there is no reason for it.")
        if own := self.own_label(token):
            self._called(own)  # a ruler may have set a label that the model knows nothing of
        model, sent = self.get_model(), sentence_around(token.doc[token.i : token.i + 1])
        batch, sentence = self.sentence(sent, model)
        places = (batch.words + sent.start).tolist()
        t = places.index(token.i)
        preset = self.preset(batch, model)
        return explain(
            model,
            sentence,
            t,
            names=[names[0] for names in self.label_names(model)],
            places=places,
            allowed=preset.allowed[preset.rows[t]],
            rivals=self._called(against),
        )

    def strongest_features(self, label: str, n: int = 20) -> list[tuple[str, float]]:
        """The features that speak most for a label, with their weights."""
        if not 0 <= n <= STRONGEST:
            raise ClassicError(f"n is {n}, but a model names {STRONGEST} features for each label.")
        labels = np.flatnonzero(self._called(label))
        return _largest((pair for y in labels for pair in self.get_model().strongest(y)), n)

    def strongest_transitions(
        self, label: str | None = None, n: int = 20
    ) -> list[tuple[tuple[str, str], float]]:
        """The pairs of neighbouring labels with the highest weights, of those that have `label`."""
        model, chosen = self.get_model(), np.append(self._called(label), False)
        names = [names[0] for names in self.label_names(model)]
        before, after = [*names, START], [*names, END]
        table = model.lattice.transitions[: len(before)]
        pairs = np.argwhere((chosen[:, None] | chosen) & np.isfinite(table)).tolist()
        return _largest((((before[q], after[y]), float(table[q, y])) for q, y in pairs), n)

    def _called(self, name: str | None) -> ndarray:
        """Which labels have a name. All have None."""
        labels = self.label_names(self.get_model())
        mask = np.array([name is None or name in names for names in labels])
        if not mask.any():
            known = ", ".join(dict.fromkeys(names[0] for names in labels))
            raise ClassicError(f"{self.name} has no label {name!r}. It has {known}.")
        return mask


def whole(lattice: Lattice, emissions: ndarray) -> Posteriors:
    """The posteriors of one sentence."""
    return lattice.posteriors(emissions, np.array([0, len(emissions)]))


def sentence_around(span: Span) -> Span:
    """The sentences that a span lies in, found in time that does not grow with the Doc."""
    doc, reach = span.doc, CONTEXT
    while True:
        first, last = max(0, span.start - reach), min(len(doc), span.end + reach)
        batch = Batch([doc[first:last]])
        starts = (batch.words[batch.starts] + first).tolist()
        # Near the cut, the rule may lack what it needs to go by.
        before = [0] * (first == 0) + [i for i in starts if i <= span.start][2 * (first > 0) :]
        after = [i for i in starts if i >= span.end] + [last] * (last == len(doc))
        if before and after:
            return doc[before[-1] : after[0]]
        reach *= 8


def _largest(weighted: Iterable[tuple[Any, float]], n: int) -> list[tuple[Any, float]]:
    """What occurs twice counts by its larger weight."""
    best = dict(sorted(weighted, key=lambda pair: pair[1]))
    return sorted(best.items(), key=lambda pair: -pair[1])[:n]
