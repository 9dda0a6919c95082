"""The base of the components that give each word one label, and its probabilities.

A labeller is composed of two things. Its label scheme says how labels lie on a Doc. Its model
scores them: an HMM, a MEMM, a CRF or a network, each of which decodes on the one lattice.
"""

from collections.abc import Sequence
from heapq import nlargest
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy import ndarray
from spacy.attrs import IDS
from spacy.tokens import Doc, Span

from ..core.batch import Batch
from ..core.pipe import BasePipe
from ..core.pipeline import Sentence
from ..core.words import is_word
from ..features.sentences import Sentences
from ..io.storage import State
from .chain import ChainModel
from .label_scheme import LabelScheme
from .lattice import Constraints, Lattice, Posteriors
from .trellis import Trellis, distinct_names

CONTEXT = 100  # tokens on each side that are first searched for a sentence's ends

M = TypeVar("M", bound=ChainModel)
Part = Doc | Span


class Chain(NamedTuple):
    """One sentence's lattice, and its emissions before and after any constraints."""

    lattice: Lattice
    free: ndarray
    emissions: ndarray


class Labeller(BasePipe[M]):
    """A pipe that writes a chain model's best labels as its `label_scheme` says."""

    label_scheme: LabelScheme
    beam: float = np.inf  # in log space

    @property
    def labels(self) -> tuple[str, ...]:
        """The tags or the types of span that it can give."""
        model = self.find_model()
        return self.with_added_labels(self.label_scheme.labels(model) if model else ())

    def has_gold(self, doc: Doc) -> bool:
        return self.label_scheme.has_gold(doc)

    def restore(self, state: State) -> None:
        super().restore(state)
        if self._model:
            self.label_scheme.check(self._model)

    def annotate(self, docs: Sequence[Doc], model: M) -> None:
        scheme, batch = self.label_scheme, self.batch(docs, model)
        constrained = not self.overwrite and scheme.has_preset(batch)
        sentences = self.sentences(batch, model, scheme.starts(batch, constrained=constrained))
        preset = scheme.preset(batch, sentences, model) if constrained else None
        labels = self.decode(batch, sentences, preset, model)
        if constrained:
            labels = scheme.without_preset(batch, labels)
        scheme.write(batch, sentences, labels, model, overwrite=self.overwrite)

    def decode(
        self, batch: Batch, sentences: Sentences, preset: Constraints | None, model: M
    ) -> ndarray:
        """Return the label of each word of a batch."""
        return model.decode(sentences, preset, self.beam)

    def batch(self, parts: Sequence[Part], model: M) -> Batch:
        """Return the tokens with their labels and the attributes that the model reads."""
        read = [name for name in model.columns if name in IDS]
        batch = Batch(parts, [*self.label_scheme.attributes, *read])
        self.require(batch, model.columns)
        return batch

    def sentences(self, batch: Batch, model: M, starts: ndarray) -> Sentences:
        """Return the words, cut at `starts`, with all the columns that the model reads."""
        return batch.sentences(starts)

    def nbest(
        self, sent: Sentence, k: int, *, constrained: bool = False
    ) -> list[tuple[Any, float]]:
        """Return the k likeliest analyses, best first, each with its log p(labels | words).

        With `constrained`, only those that agree with the labels on the Doc.
        """
        model, sent = self.get_model(), self.as_doc(sent)
        batch, chains = self.chains(sent, constrained)
        best: list[tuple[float, list[int]]] = [(0.0, [])] if k > 0 else []
        for lattice, free, emissions in chains:
            log_z = float(sentence_posteriors(lattice, free).log_z[0])
            paths = lattice.nbest(emissions, k)
            # The ith best so far with the jth best here has (i + 1)(j + 1) - 1 better ones.
            pairs = [(a, b) for i, a in enumerate(best) for b in paths[: k // (i + 1)]]
            pairs = nlargest(k, pairs, key=lambda pair: pair[0][0] + pair[1][1])
            best = [(total + score - log_z, path + more) for (total, path), (more, score) in pairs]
        analysis = self.label_scheme.analysis
        return [(analysis(sent, batch, path, model), min(0.0, score)) for score, path in best]

    def log_prob(self, sent: Sentence, *, constrained: bool = False) -> float:
        """Return log p(labels | words) of the best analysis, or the best that fits the Doc."""
        return next((score for _, score in self.nbest(sent, 1, constrained=constrained)), -np.inf)

    def marginals(
        self, sent: Sentence, *, attribute: str | None = None, constrained: bool = False
    ) -> list[dict[str, float]]:
        """Return the probability of each label for each token, likeliest first.

        A tagger gives fine tags if it has them, unless `attribute` is "pos". For entities and
        chunks the labels are O, and each type's B, I, L and U.
        """
        *names, whitespace = self.label_scheme.marginal_names(self.get_model(), attribute)
        _, chains = self.chains(sent := self.as_doc(sent), constrained)
        posteriors = (sentence_posteriors(chain.lattice, chain.emissions) for chain in chains)
        rows = (row for sentence in posteriors for row in sentence.marginals)
        distinct, groups = np.unique(names, return_inverse=True)

        def distribution(row: ndarray) -> dict[str, float]:
            p = np.bincount(groups, row)
            return {str(distinct[i]): min(1.0, float(p[i])) for i in np.argsort(-p) if p[i] > 0}

        return [distribution(next(rows)) if is_word(t) else {whitespace: 1.0} for t in sent]

    def trellis(self, sent: Sentence) -> Trellis:
        """Return the Viterbi trellis of one sentence, in log scores and with no beam."""
        model = self.get_model()
        _, sentence = self.sentence(self.as_doc(sent), model)
        labels = distinct_names(self.label_scheme.label_names(model))
        return Trellis(*model.chain(sentence), sentence.spell(sentence.words), labels, log=True)

    def chains(self, sent: Part, constrained: bool) -> tuple[Batch, list[Chain]]:
        """Return the words, and a chain for each sentence that `annotate` would see in them."""
        scheme, model = self.label_scheme, self.get_model()
        batch = self.batch([sent], model)
        sentences = self.sentences(batch, model, scheme.starts(batch, constrained=constrained))
        preset = scheme.preset(batch, sentences, model) if constrained else None
        chains = []
        for sentence, place in sentences.runs(1):
            lattice, free = model.chain(sentence)
            chains.append(
                Chain(lattice, free, preset.select(place).apply(free) if preset else free)
            )
        return batch, chains

    def sentence(self, sent: Part, model: M) -> tuple[Batch, Sentences]:
        """Return the words of a span as one sentence."""
        batch = self.batch([sent], model)
        return batch, self.sentences(batch, model, np.arange(len(batch.words)) == 0)


def sentence_posteriors(lattice: Lattice, emissions: ndarray) -> Posteriors:
    """Run forward-backward on the emissions of one sentence."""
    return lattice.posteriors(emissions, np.array([0, len(emissions)]))


def sentence_around(span: Span) -> Span:
    """Return the sentences that a span lies in, in time that does not grow with the Doc."""
    doc, window = span.doc, CONTEXT
    while True:
        first, last = max(0, span.start - window), min(len(doc), span.end + window)
        batch = Batch([doc[first:last]])
        starts = (batch.words[batch.starts] + first).tolist()
        before = [i for i in starts if i <= span.start]
        after = [i for i in starts if i >= span.end]
        # Near the cut, the rule may lack what it needs to go by.
        before = before[2:] if first > 0 else [0, *before]
        if last == len(doc):
            after.append(last)
        if before and after:
            return doc[before[-1] : after[0]]
        window *= 8
