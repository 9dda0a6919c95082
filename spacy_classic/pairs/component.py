"""The component that scores or labels a Doc together with its `._.target`."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from math import log
from typing import Annotated, Any, TypedDict
from zlib import crc32

import numpy as np
from numpy import ndarray
from scipy.special import expit, log_softmax, softmax
from spacy.tokens import Doc
from spacy.training import Example
from thinc.api import Model as Network

from ..alignment.view import stored
from ..core import doc_vectors
from ..core.batch import batches
from ..core.model import Model
from ..core.pipeline import Sentence
from ..core.training import TrainingData
from ..errors import ClassicError
from ..io.schema import Rule
from ..layers import GoldBatch, NeuralComponent, Words
from ..layers.from_docs import uses_static_vectors
from ..layers.two_texts import in_vocab, whole_texts
from ..search import Hit, evaluate_run
from ..search.hits import RERANKER
from .networks import NAME, published_labels

MATCH = "match"  # the one label of a score
MAX_WORDS, RUN = 400, 128  # of a text that are read, and the pairs that are run at once


class PairState(TypedDict):
    """With one label, its probability is a sigmoid. Several exclude each other."""

    labels: Annotated[list[str], Rule(lambda state: len(state["labels"]) > 0)]


class PairModel(Model):
    """What a network has learned besides its weights."""

    state: PairState


class PairScorer(NeuralComponent):
    """The pipe `classic_pairs`. It writes `doc.cats`, and with two towers `doc.vector`."""

    factory = "classic_pairs"
    model_class = PairModel
    architectures = ("DSSM", "ConvRanker", "InferSent", "TransformerPairs")
    network_name = NAME

    def __init__(
        self,
        lang: str,
        name: str,
        model: Network,
        *,
        tokenizer: Callable[[str], Doc],
        **settings: Any,
    ) -> None:
        super().__init__(lang, name, model, **settings)
        self.tokenizer = tokenizer

    @property
    def labels(self) -> tuple[str, ...]:
        """Those that it has learned. A score has just "match"."""
        return self.with_added_labels(self._model.state["labels"] if self._model else ())

    def has_gold(self, doc: Doc) -> bool:
        return bool(doc.cats)

    def default_model(self) -> PairModel | None:
        if not (labels := published_labels(self.model)):
            return None
        self.model.initialize()
        return PairModel({"labels": list(labels) if len(labels) > 1 else [MATCH]})

    def train(self, data: TrainingData) -> None:
        examples = self._taught(data.examples())
        if not (examples or self._added_labels):
            raise data.lacks("pairs with a target and a label")
        labels = sorted(
            {*self._added_labels, *(name for eg in examples for name in eg.reference.cats)}
        )
        if self._crosses and len(labels) > 1:
            raise ClassicError(
                f"DSSM scores how well texts match, and cannot learn the labels {labels}."
            )
        is_same = len({tuple(eg.reference.cats.items()) for eg in examples}) == 1 < len(examples)
        if is_same and not (self._crosses or self.is_streamed):
            raise ClassicError(
                f"Cannot train {self.name}: all the pairs have the same label. Only DSSM learns "
                "from matching pairs alone: see configs/dssm.cfg."
            )
        corpus = whole_texts([example.predicted for example in data.sample]).sentences
        self.start_network(data, corpus, self.model.ops.alloc((1, len(labels))))
        self._model = PairModel({"labels": labels})

    def predict(self, docs: Sequence[Doc]) -> tuple[ndarray, ndarray | None]:
        """Return the probabilities for the Docs that have a target, and any vectors for all."""
        paired = [doc for doc in docs if _target(doc) is not None]
        p = self.probabilities(paired, [_target(doc) or "" for doc in paired])
        return p, self.vectors(docs) if self.model.has_ref("tower") else None

    def set_annotations(self, docs: Sequence[Doc], predictions: Any) -> None:
        (p, vectors), paired = predictions, [doc for doc in docs if _target(doc) is not None]
        self.check_predicted(len(p), len(paired))
        for doc, row in zip(paired, p.tolist(), strict=True):
            cats = dict(zip(self.labels, row, strict=True))
            doc.cats = doc.cats | cats if self.overwrite else cats | doc.cats
        space = self._space() if vectors is not None else 0
        for doc, vector in zip(docs, () if vectors is None else vectors, strict=False):
            if self.overwrite or not doc_vectors.stored(doc):
                doc_vectors.store(doc, doc_vectors.StoredVector(vector, None, len(vector), space))

    def probabilities(self, texts: Sequence[Sentence], targets: Sequence[Sentence]) -> ndarray:
        """Return float[pairs, labels] for some texts and their targets."""
        scores = self._scores(texts, targets)
        return expit(scores) if scores.shape[1] == 1 else softmax(scores, axis=1)

    def marginals(self, text: Sentence, target: Sentence | None = None) -> dict[str, float]:
        """Return each label's probability, the likeliest first. A Doc may have its own target."""
        target = _target(text) if target is None and isinstance(text, Doc) else target
        if target is None:
            raise ClassicError(f"{self.name} needs a second text. Set doc._.target, or pass it.")
        row = self.probabilities([text], [target])[0].tolist()
        return dict(sorted(zip(self.labels, row, strict=True), key=lambda pair: -pair[1]))

    def nbest(
        self, text: Sentence, k: int, target: Sentence | None = None
    ) -> list[tuple[str, float]]:
        """Return the k likeliest labels, each with its log probability."""
        return [(label, log(p)) for label, p in self.marginals(text, target).items() if p][
            : max(k, 0)
        ]

    def vectors(self, texts: Sequence[Sentence]) -> ndarray:
        """Return a vector for each text, if the network has two towers."""
        self.get_model()
        if not self.model.has_ref("tower"):
            raise ClassicError(
                f"{self.name} reads two texts together. Only DSSM and InferSent give vectors."
            )
        runs = (whole_texts(run, MAX_WORDS) for run in batches(map(self._doc, texts), RUN))
        return np.vstack(
            [self.model.ops.to_numpy(self.model.get_ref("tower").predict(w)) for w in runs]
        )

    def rerank(self, query: Sentence, hits: Sequence[Hit], label: str | None = None) -> list[Hit]:
        """Return the hits of a search in its own order, scored by a label's probability."""
        scores, labels = self._scores([query] * len(hits), [hit.text for hit in hits]), self.labels
        if (label := label or (labels[0] if len(labels) == 1 else "")) not in labels:
            raise ClassicError(f"Name the label to rank by: one of {', '.join(labels)}.")
        scores = scores.astype(float)  # so that the likeliest do not all round to 1
        p = expit(scores) if len(labels) == 1 else softmax(scores, axis=1)
        pairs = zip(hits, p[:, labels.index(label)].tolist(), strict=True)
        return sorted(
            (hit.mixed(0, RERANKER, share) for hit, share in pairs), key=lambda h: -h.score
        )

    def learn(self, examples: list[Example], model: Any) -> float:
        if taught := self._taught(examples):
            if self.model.attrs.get("published"):
                raise ClassicError(
                    f"Cannot update {self.name}'s published head. Call nlp.initialize first."
                )
            return super().learn(taught, model)
        return 0.0

    def read_gold(self, examples: list[Example]) -> GoldBatch:
        Y = np.zeros((len(examples), len(self.labels)))
        for row, example in zip(Y, examples, strict=True):
            for label, p in example.reference.cats.items():
                if label not in self.labels:
                    raise self.lacks_label(label)
                row[self.labels.index(label)] = p
        texts, targets = [eg.predicted for eg in examples], list(map(_gold_target, examples))
        return GoldBatch(examples, self._input(texts, targets), Y)  # type: ignore[arg-type]

    def get_loss(self, examples: Iterable[Example], scores: Any) -> tuple[float, Any]:
        gold = examples if isinstance(examples, GoldBatch) else self.read_gold(list(examples))
        self.check_predicted(len(scores), len(gold))
        S, Y = self.model.ops.to_numpy(scores).astype(float), gold.targets
        if self._crosses:
            loss, gradient = _ranking_loss(S, Y[:, 0], gold)
        elif Y.shape[1] == 1:
            loss, gradient = (np.logaddexp(0, S) - Y * S).sum(), expit(S) - Y
        else:
            loss, gradient = (
                -(Y * log_softmax(S, axis=1)).sum(),
                softmax(S, axis=1) * Y.sum(1)[:, None] - Y,
            )
        return float(loss), self.model.ops.asarray(gradient / len(gold), dtype="float32")

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the accuracy, and for a score the MAP and MRR of each text's targets.

        If all the pairs match, the other pairs' targets are the wrong ones.
        """
        taught = self._taught(examples)
        scores: dict[str, Any] = dict.fromkeys(
            ["pairs_score", "pairs_acc", "pairs_map", "pairs_mrr"]
        )
        if not taught:
            return scores
        S, Y = (
            np.array([[doc.cats.get(label, 0.0) for label in self.labels] for doc in docs])
            for docs in zip(*((eg.predicted, eg.reference) for eg in taught), strict=True)
        )
        # spaCy's own reader gives the input Docs only their text.
        if bare := [i for i, eg in enumerate(taught) if _target(eg.predicted) is None]:
            targets = [_gold_target(taught[i]) or "" for i in bare]
            S[bare] = self.probabilities([taught[i].predicted for i in bare], targets)
        right = S.argmax(axis=1) == Y.argmax(axis=1) if Y.shape[1] > 1 else (S >= 0.5) == (Y >= 0.5)
        scores["pairs_score"] = scores["pairs_acc"] = float(right.mean())
        if Y.shape[1] > 1:
            return scores
        if (Y >= 0.5).all() and self._crosses:
            U, V = (
                self.vectors(texts)
                for texts in zip(*((e.predicted, _gold_target(e)) for e in taught), strict=True)
            )
            ranks = np.array([(V @ u >= v @ u - 1e-6).sum() for u, v in zip(U, V, strict=True)])
            return scores | dict.fromkeys(
                ["pairs_score", "pairs_map", "pairs_mrr"], float((1 / ranks.clip(min=1)).mean())
            )
        run, judged = defaultdict[str, dict](dict), defaultdict[str, dict](dict)
        for i, example in enumerate(taught):
            id = f"{crc32(str(i).encode())}"  # so that ties are broken by no order of the file
            run[example.text][id], judged[example.text][id] = S[i, 0], int(Y[i, 0] >= 0.5)
        if mixed := {text: own for text, own in judged.items() if len(set(own.values())) > 1}:
            found = evaluate_run(run, mixed)
            scores |= {"pairs_map": found["MAP"], "pairs_mrr": found["MRR"]}
            scores["pairs_score"] = (
                found["MAP"] if 2 * len(mixed) > len(judged) else scores["pairs_acc"]
            )
        return scores

    def check_network(self, model: PairModel) -> None:
        super().check_network(model)
        if not (self.reads_docs or uses_static_vectors(self.model)):
            self.probabilities(["a"], ["b"])  # which fails unless there is an output for each label

    @property
    def _crosses(self) -> bool:
        return self.model.attrs.get("crosses", False)

    def _scores(self, texts: Sequence[Sentence], targets: Sequence[Sentence]) -> ndarray:
        parts = [np.zeros((0, len(self.get_model().state["labels"])), np.float32)]
        for i in range(0, len(texts), RUN):
            output = self.model.predict(self._input(texts[i : i + RUN], targets[i : i + RUN]))
            table = self.model.ops.to_numpy(output)
            parts.append(table.diagonal()[:, None] if self._crosses else table)
        return np.vstack(parts)

    def _input(self, texts: Sequence[Sentence], targets: Sequence[Sentence]) -> Words:
        docs = list(map(self._doc, [*texts, *targets]))
        return whole_texts([in_vocab(doc, docs[0].vocab) for doc in docs], MAX_WORDS)

    def _doc(self, text: Sentence) -> Doc:
        if not isinstance(text, str):
            if isinstance(doc := self.upstream.tokenize(text), Doc) and len(doc) <= 2 * MAX_WORDS:
                return doc
            text = doc[: 2 * MAX_WORDS].text
        return self.tokenizer(text[: 20 * MAX_WORDS])

    def _space(self) -> int:
        """A number that tells its vectors from those of other weights."""
        layer = next(node for node in self.model.get_ref("tower").walk() if node.has_param("W"))
        return crc32(
            self.model.ops.to_numpy(layer.get_param("W")).ravel()[:64].astype("<f4").tobytes()
        )

    def _taught(self, examples: Iterable[Example]) -> list[Example]:
        return [eg for eg in examples if eg.reference.cats and _gold_target(eg) is not None]


def _target(doc: Doc) -> str | None:
    """The text of `doc._.target`."""
    if "words" not in (attrs := stored(doc)):
        return None
    pairs = zip(attrs["words"], attrs["spaces"], strict=True)
    return "".join(f"{word} " if space else word for word, space in pairs).rstrip()


def _gold_target(example: Example) -> str | None:
    return (
        _target(example.predicted)
        if "words" in stored(example.predicted)
        else _target(example.reference)
    )


def _ranking_loss(S: ndarray, y: ndarray, gold: GoldBatch) -> tuple[float, ndarray]:
    """A softmax over the batch's targets for each pair that matches. Beside it, a sigmoid on each
    pair and on the mean of the wrong ones sets the constant that makes a probability."""
    texts = np.array([crc32(example.text.encode()) for example in gold])
    targets = np.array([crc32((_gold_target(example) or "").encode()) for example in gold])
    is_own = np.eye(len(S), dtype=bool)
    is_wrong = ~((texts[:, None] == texts) & (y >= 0.5)) & (targets[:, None] != targets)
    log_p = log_softmax(np.where(is_own | is_wrong, S, -1e4), axis=1)
    weights = 0.1 * (is_own + is_wrong / is_wrong.sum(axis=1, keepdims=True).clip(min=1))
    Y = np.diag(y)
    loss = -y @ log_p.diagonal() + (weights * (np.logaddexp(0, S) - Y * S)).sum()
    return loss, y[:, None] * np.exp(log_p) - Y + weights * (expit(S) - Y)
