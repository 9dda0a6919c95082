"""The sequence-to-sequence component, which writes `doc._.translation`.

The span group "translation" has each source that was read, labelled with what was written for it.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from itertools import islice, pairwise

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span
from spacy.vocab import Vocab

from ..alignment import view as alignment
from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.given import checked, words_of
from ..io.storage import State
from ..layers.fitting import Descent, NetworkTuner, seeded, use_precision
from ..translation import (
    fit_detokenizer,
    get_translation,
    sentence_pairs,
    set_translation,
    spaced_pairs,
)
from .model import Output, Seq2SeqModel
from .network import pair_batches
from .search import Sampling
from .settings import Search, Seq2SeqSettings
from .training import add_gradient, listed_pairs, short_pairs, train

SEVERAL = 0.1  # if this share of the sources have several sentences, a Doc is one source
FAINTEST = 0.1  # of the attention weights that are drawn


class _Tuner(NetworkTuner):
    def restart(self, start: Seq2SeqModel) -> None:
        self.begin(start, start.new_network())
        self.descent = Descent(self.network, start.settings)


class Seq2Seq(Component[Seq2SeqSettings, Seq2SeqModel]):
    """The `classic_seq2seq` pipe, which translates, spells out or summarises by a network."""

    factory = "classic_seq2seq"
    model_class = Seq2SeqModel
    tuner_class = _Tuner
    learns_from = (alignment.GROUP,)

    def __init__(
        self,
        lang: str,
        name: str,
        settings: Seq2SeqSettings,
        *,
        beam: int = Search.beam,
        length_penalty: float = Search.length_penalty,
        no_repeat: int = Search.no_repeat,
        quantize: bool = False,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.search, self.quantize = Search(beam, length_penalty, no_repeat), quantize

    def get_model(self) -> Seq2SeqModel:
        use_precision((model := super().get_model()).network, self.quantize)
        return model

    def fit(self, data: TrainingData) -> State:
        if not (pairs := list(spaced_pairs(data.examples()))):
            raise data.lacks("targets (doc._.target, or `source ||| target` lines)")
        sample = Batch([example.reference for example in data.sample])
        sentences = np.bincount(sample.doc_of_word[sample.starts], minlength=len(sample.docs))
        model = train(
            (pair[:2] for pair in pairs),
            self.settings,
            held_out=sentence_pairs(data.held_out().examples()),
            detokenizer=fit_detokenizer(pair[1:] for pair in pairs),
            by_sentence=not self.settings.summary and bool(np.mean(sentences > 1) < SEVERAL),
            seed=data.seed,
        )
        return {**model.state}

    def tune(self, data: TrainingData, tuner: _Tuner) -> float:
        model = tuner.start
        given = listed_pairs(sentence_pairs(data.examples()), model.detokenizer)
        pairs = short_pairs(model.coding, given)
        with seeded(tuner.next_step()):
            return sum(
                tuner.descent.step(partial(add_gradient, tuner.network, batch))
                for _, batch in pair_batches(pairs, model.settings.batch)
            )

    def annotate(self, docs: Sequence[Doc], model: Seq2SeqModel) -> None:
        if not (docs := [doc for doc in docs if self.overwrite or get_translation(doc) is None]):
            return
        batch = Batch(docs)
        opens_doc = np.diff(batch.doc_of_word, prepend=-1) > 0
        sentences = batch.sentences(None if model.state["by_sentence"] else opens_doc)
        spelled, cuts = sentences.spell(sentences.words), sentences.offsets
        sources = [_split(spelled[start:end]) for start, end in pairwise(cuts.tolist())]
        outputs = (ranked[0] for ranked in model.generate(sources, self.search))
        found = zip(
            sources, outputs, batch.words[cuts[:-1]], batch.words[cuts[1:] - 1], strict=True
        )
        counts = np.bincount(batch.doc_of_word[cuts[:-1]], minlength=len(docs))
        for doc, first, count in zip(docs, batch.doc_offsets, counts.tolist(), strict=False):
            parts = list(islice(found, count))
            set_translation(
                doc,
                " ".join(output.text for _, output, _, _ in parts),
                sum(output.log_prob for _, output, _, _ in parts),
                in_pieces=any(model.is_long(source) for source, *_ in parts),
                spans=[
                    Span(doc, a - first, b + 1 - first, output.text) for _, output, a, b in parts
                ],
                words=[word for _, output, _, _ in parts for word in output.words],
            )

    def nbest(self, sent: Sentence, k: int) -> list[tuple[Output, float]]:
        """Return up to k outputs for one source, best first, with their scores."""
        if k < 1:
            raise ClassicError(f"k is {k}, but must be at least 1.")
        Search(k)  # which is how wide the beam will be
        (found,) = self.get_model().generate([self._words(sent)], self.search, k)
        return [(output, output.score) for output in found]

    def sample(
        self, sent: Sentence, k: int = 1, *, seed: int = 0, temperature: float = 1.0
    ) -> list[Output]:
        """Draw k outputs for one source. A lower temperature keeps closer to the likeliest."""
        if not (k >= 1 and temperature > 0):
            raise ClassicError("k must be at least 1, and the temperature above 0.")
        sampling = Sampling(np.random.default_rng(seed), temperature)
        found = self.get_model().generate([self._words(sent)] * k, self.search, 1, sampling)
        return [output for (output,) in found]

    def log_prob(self, sent: Sentence, target: Sentence | None = None) -> float:
        """Return the natural logarithm of a target's probability, by default `doc._.target`'s."""
        if target is None and not (
            isinstance(sent, Doc) and (target := alignment.get_target(sent))
        ):
            raise ClassicError("Give log_prob a target, or a Doc that has doc._.target.")
        return float(self.log_probs([sent], [target])[0])

    def log_probs(self, sources: Iterable[Sentence], targets: Iterable[Sentence]) -> ndarray:
        """Return the same for many pairs at once, which is much faster."""
        sides = [list(map(self._words, checked(side))) for side in (sources, targets)]
        if len(sides[0]) != len(sides[1]):
            raise ClassicError(f"There are {len(sides[0])} sources and {len(sides[1])} targets.")
        return self.get_model().log_probs(*sides)

    def attention(self, sent: Sentence) -> alignment.Alignment:
        """Return the best output's attention as an alignment, which a notebook draws."""
        ((output, _),) = self.nbest(words := self._words(sent), 1)
        if (weights := output.attention) is None:
            raise ClassicError(f"{self.name} has no attention, or this source goes in pieces.")
        alignment.set_target(doc := Doc(Vocab(), words), output.words)
        is_drawn = (weights >= FAINTEST) | (
            weights == weights.max(axis=1, keepdims=True, initial=0)
        )
        links = [(i, j) for i, j in np.argwhere(is_drawn.T).tolist()]
        alignment.store(doc, links=links, posteriors=weights.T[is_drawn.T].tolist())
        return alignment.Alignment(doc, links)

    def _words(self, sent: Sentence) -> list[str]:
        if not isinstance(sent, Doc | Span | str):
            return _split(words_of(sent))
        sentences = Batch([self.upstream.tokenize(sent)]).sentences()
        return _split(sentences.spell(sentences.words))


def _split(words: Iterable[str]) -> list[str]:
    """A token with spaces in it, as a merged one has, is several words."""
    return [word for token in words for word in token.split(" ") if word]
