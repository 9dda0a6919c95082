"""The language model component: `doc._.perplexity` and `token._.surprisal`."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any, Generic, Self, TypeVar

import numpy as np
from spacy.tokens import Doc, Span
from spacy.training import Example

from ..core.batch import Batch
from ..core.component import Component, S
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..core.words import form, is_word
from ..features.given import Words, checked
from ..features.sentences import Sentences
from ..io.storage import State
from . import view
from .estimation import estimate
from .model import FACTORY, LanguageModel, NgramModel, perplexity
from .settings import NgramSettings
from .text import BOS, EOS

L = TypeVar("L", bound=LanguageModel)


class LanguageModelPipe(Component[S, L], Generic[S, L]):
    """What the pipes of all language models do. A string has spaces between its words."""

    def annotate(self, docs: Sequence[Doc], model: L) -> None:
        """A token with spaces in it is several words, and has the sum of their surprisals."""
        if not (docs := [doc for doc in docs if self.overwrite or not view.is_scored(doc)]):
            return
        batch = Batch(docs)
        sentences = batch.sentences()
        text = model.encode(_lines(sentences))
        log10 = model.log10_probs(text).astype(np.float64)
        ends = np.flatnonzero(model.encode(sentences.spell(sentences.words)) == EOS)
        sizes = np.diff(ends, prepend=-1) - 2
        tokens, is_word = batch.words.repeat(sizes), (text != BOS) & (text != EOS)
        bits = np.bincount(tokens, log10[is_word], batch.doc_offsets[-1]) * -math.log2(10)
        bits[np.bincount(tokens, minlength=len(bits)) == 0] = np.nan
        owners = batch.doc_of_word[sentences.offsets[:-1]][np.cumsum(text == BOS) - 1]
        totals, counts = (np.bincount(owners, x, len(docs)) for x in (log10, text != BOS))
        for i, (start, end) in enumerate(pairwise(batch.doc_offsets)):
            view.store(docs[i], bits[start:end], float(totals[i]), int(counts[i]))

    def log_prob(self, sent: Sentence) -> float:
        """Return the natural logarithm of the probability of these words, as a whole sentence."""
        return self.get_model().log10(_line(sent)) * math.log(10)

    def log_probs(self, sentences: Iterable[Sentence]) -> np.ndarray:
        """Return the same for many sentences at once, which is much faster."""
        return self.get_model().score(map(_line, checked(sentences))).log10 * math.log(10)

    def next_words(self, start: Sentence = "", k: int = 10) -> list[tuple[str, float]]:
        """Return the k likeliest words after this start of a sentence, with their probabilities."""
        return self.get_model().next_words(_line(start), k)

    def sample(self, start: Sentence = "", *, seed: int = 0, max_words: int = 100) -> list[str]:
        """Return words that are drawn to follow this start, until the sentence ends."""
        return self.get_model().sample(_line(start), seed=seed, max_words=max_words)


class NgramLM(LanguageModelPipe[NgramSettings, NgramModel]):
    """The `classic_ngram_lm` pipe, which gives Docs their perplexity and tokens their surprisal."""

    factory = FACTORY
    model_class = NgramModel

    def fit(self, data: TrainingData) -> State:
        return {**estimate(lines_of(data), self.settings).state}

    def load(self, path: str | Path) -> Self:
        """Take an ARPA file, or the binary one that `spacy-classic lm train` wrote."""
        self._model = NgramModel.load(path)
        return self


def score_perplexity(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the examples' perplexity, and its inverse, since spaCy takes higher to be better."""
    found = [attrs for example in examples if (attrs := view.stored(example.predicted))]
    log10, tokens = (sum(attrs[key] for attrs in found) for key in ("log10", "tokens"))
    value = perplexity(log10, tokens) if tokens else None
    return {"lm_perplexity": value, "lm_likelihood": value and 1 / value}


def make_perplexity_scorer() -> Callable:
    """Return `score_perplexity`, for the registry of scorers."""
    return score_perplexity


def lines_of(data: TrainingData) -> Iterator[str]:
    """Yield the examples' sentences, with spaces between their words."""
    return (line for batch in data.gold_batches(()) for line in _lines(batch.sentences()))


def _line(words: Sentence) -> Words:
    return " ".join(map(form, filter(is_word, words))) if isinstance(words, Doc | Span) else words


def _lines(sentences: Sentences) -> list[str]:
    words = sentences.spell(sentences.words)
    return [" ".join(words[start:end]) for start, end in pairwise(sentences.offsets.tolist())]
