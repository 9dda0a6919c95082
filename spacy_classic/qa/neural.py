"""`classic_qa` with a network, which scores where the answer starts and ends."""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model as Network

from ..core.model import Model
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.ranking import top_indices
from ..layers import GoldBatch, NeuralComponent, Words
from ..layers.two_texts import in_vocab, whole_texts
from .bilstm import shortened
from .model import Found
from .networks import NAME, NEVER, has_published_head
from .ranker import softmax
from .reading import Reading, gold_answers
from .view import GROUP, get_question

MAX_WORDS, EDGES = 30, 30  # of an answer, and the likeliest starts and ends that are joined
RUN = 64  # the texts that are read at once


class NeuralReader(Reading, NeuralComponent):
    """The pipe `classic_qa` with a BiLSTM or a Transformer. It needs no other pipe."""

    architectures = ("SpanRanker", "BiLSTMReader", "TransformerReader")
    network_name = NAME
    model_class = Model
    learns_from = (GROUP,)
    labels = ()

    def __init__(
        self,
        lang: str,
        name: str,
        model: Network,
        *,
        tokenizer: Callable[[str], Doc],
        n_answers: int = 3,
        threshold: float = 0.02,
        **settings: Any,
    ) -> None:
        super().__init__(lang, name, model, **settings)
        self.set_up(tokenizer, n_answers, threshold)

    def default_model(self) -> Model | None:
        if has_published_head(self.model):
            self.model.initialize()
            return Model({"settings": None})
        return None

    def get_model(self) -> Model:
        if model := self.find_model():
            return model
        raise ClassicError(
            f"{self.name} is not trained. Train it with `spacy train configs/neural_qa.cfg` or "
            "transformer_qa.cfg, or name a published model that was trained on SQuAD."
        )

    def train(self, data: TrainingData) -> None:
        if not (examples := self._taught(data.sample)):
            raise data.lacks("questions with answers")
        self.start_network(data, self.read_gold(examples).words.sentences)
        self._model = Model({"settings": None})

    def find(self, docs: Sequence[Doc], questions: Sequence[str], k: int) -> list[list[Found]]:
        self.get_model()
        found: list[list[Found]] = [[] for _ in docs]
        asked = [
            i
            for i, doc in enumerate(docs)
            if doc.text.strip() and any(map(str.isalnum, questions[i]))
        ]
        for run in (asked[i : i + RUN] for i in range(0, len(asked), RUN)):
            words = self._input([docs[i] for i in run], [questions[i] for i in run])
            scores = self.model.ops.to_numpy(self.model.predict(words))
            for i, (start, end) in zip(run, pairwise(words.sentences.offsets), strict=False):
                found[i] = _spans(scores[start:end], k)
        return found

    def predict(self, docs: Sequence[Doc]) -> list[list[tuple[Span, float]]]:
        asked = self.to_be_asked(docs)
        return self.answer(asked, list(map(self.question_of, asked)), self.n_answers)

    def set_annotations(self, docs: Sequence[Doc], predictions: Any) -> None:
        self.check_predicted(len(predictions), len(asked := self.to_be_asked(docs)))
        self.write(asked, predictions)

    def learn(self, examples: list[Example], model: Any) -> float:
        if not (taught := self._taught(examples)):
            return 0.0
        if self.reads_docs:
            return super().learn(taught, model)
        gold = self.read_gold(taught)
        X, is_kept = shortened(self.model, gold.words, gold.targets)
        scores, backprop = self.model.begin_update(X)
        whole = np.full((len(is_kept), 2), NEVER, np.float32)
        whole[is_kept] = self.model.ops.to_numpy(scores)
        loss, gradient = self.get_loss(gold, whole)
        backprop(gradient[self.model.ops.asarray(np.flatnonzero(is_kept))])
        return loss

    def read_gold(self, examples: list[Example]) -> GoldBatch:
        docs = [example.reference for example in examples]
        words = self._input(docs, [_question(example) for example in examples])
        return GoldBatch(examples, words, list(map(gold_answers, docs)))

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        gold = examples if isinstance(examples, GoldBatch) else self.read_gold(list(examples))
        self.check_predicted(len(scores), gold.words.sentences.offsets[len(gold)])
        table, loss = self.model.ops.to_numpy(scores), 0.0
        gradient = np.zeros_like(table)
        for answers, (start, end) in zip(
            gold.targets, pairwise(gold.words.sentences.offsets), strict=False
        ):
            for side in (0, 1):
                logits = np.append(table[start:end, side], [0])
                right, d = (
                    sorted({answer[side] - side for answer in answers}) or [-1],
                    softmax(logits),
                )
                loss -= np.log(d[right].sum() + 1e-30)
                d[right] -= softmax(logits[right])
                gradient[start:end, side] = d[:-1] / len(gold)
        return float(loss), self.model.ops.asarray(gradient)

    def _input(self, docs: Sequence[Doc], questions: Sequence[str]) -> Words:
        both = [*docs, *map(self.tokenizer, questions)]
        return whole_texts([in_vocab(doc, docs[0].vocab) for doc in both])

    def _taught(self, examples: Iterable[Example]) -> list[Example]:
        return [
            eg
            for eg in examples
            if GROUP in eg.reference.spans and _question(eg) and eg.text.strip()
        ]


def _question(example: Example) -> str:
    return (get_question(example.reference) or get_question(example.predicted) or "").strip()


def _spans(scores: ndarray, k: int) -> list[Found]:
    """The start and the end are scored apart, so the pairs that are no span give up their share."""
    starts, ends = (softmax(np.append(column, [0]).astype(float)) for column in scores.T)
    firsts, lasts = top_indices(starts[:-1], EDGES), top_indices(ends[:-1], EDGES)
    sizes = lasts - firsts[:, None]
    p = (starts[firsts, None] * ends[lasts] * ((sizes >= 0) & (sizes < MAX_WORDS))).ravel()
    p /= p.sum() + starts[-1] * ends[-1]
    best = ((*divmod(i, len(lasts)), p[i]) for i in top_indices(p, k) if p[i])
    return [Found(int(firsts[i]), int(lasts[j]) + 1, float(share)) for i, j, share in best]
