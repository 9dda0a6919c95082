"""Pretraining by the masked language model and next-sentence prediction (Devlin et al. 2019).

The loss is the mean cross-entropy of the hidden pieces, plus that of whether a window's second part
follows its first. Only BERT's own family has a head for that, and the others learn from the masks.
"""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from numpy import ndarray
from thinc.api import Ops, fix_random_seed
from thinc.types import ArrayXd

from ..core.model import Settings
from ..errors import ClassicError, check_range
from ..io.progress import progress
from ..layers.adam import AdamW
from ..layers.devices import current_ops
from ..layers.positions import sinusoids
from . import heads
from .bert import MASKED, Bert, body_sizes, head_sizes, random_weights
from .encoder import Encoder
from .families import FAMILIES, read_shape
from .masking import ALONE, MaskedBatch, masked_batches, read_runs
from .pieces import train_tokenizer

HELD_OUT, MOST_HELD_OUT = 0.02, 500  # of the runs
WARM_UP = 0.06  # of the steps


@dataclass(frozen=True)
class PretrainingSettings(Settings):
    """The first four are those of a new model, which is made unless a published one is named."""

    depth: int = 4
    width: int = 256
    vocabulary: int = 8000
    lowercase: bool = False
    name: str | None = None
    length: int = 64
    batch: int = 2048
    epochs: int | None = None
    learn_rate: float | None = None
    next_sentence: bool = True
    seed: int = 0

    def check(self) -> None:
        check_range("depth", self.depth, 1, 100)
        check_range("width", self.width, 32, 4096)
        if self.width % 32:
            raise ClassicError(f"width is {self.width}, but must be a multiple of 32.")
        check_range("vocabulary", self.vocabulary, 10, 1_000_000)
        check_range("length", self.length, 8, 8192)
        check_range("batch", self.batch, 1)
        check_range("epochs", self.epochs, 1)
        check_range("learn_rate", self.learn_rate, 0, 1)
        check_range("seed", self.seed, 0, 2**32 - 1)


class Epoch(NamedTuple):
    """A model after so many epochs, and its figures on text that was held out."""

    number: int
    encoder: Encoder
    loss: float  # for a hidden piece, in nats
    next_sentence: float | None  # the share of pairs that it judges rightly


class Tally(NamedTuple):
    """The sums that those figures come from."""

    loss: float
    guesses: int
    right_pairs: int
    pairs: int


def pretrain(lines: Callable[[], Iterable[str]], settings: PretrainingSettings) -> Iterator[Epoch]:
    """Learn from some text, and yield the model before the first epoch and after each.

    `lines` is called once for a new model's vocabulary, and once to read the text.
    """
    fix_random_seed(settings.seed)
    is_new, random = settings.name is None, np.random.default_rng(settings.seed)
    encoder = _with_heads(
        _new(lines(), settings) if is_new else Encoder.published(str(settings.name)), settings
    )
    length, bert = min(settings.length, encoder.shape.longest), encoder.bert
    runs = read_runs(lines(), encoder.pieces, length)
    if len(runs.firsts) < 2:
        raise ClassicError("There is too little text to pretrain on.")
    order, n_held = random.permutation(len(runs.firsts)), int(HELD_OUT * len(runs.firsts))
    held, runs = map(runs.select, np.split(order, [np.clip(n_held, 1, MOST_HELD_OUT)]))
    pairs = settings.next_sentence and heads.has_next_sentence_head(bert)
    batches = partial(masked_batches, length=length, size=settings.batch, pairs=pairs)
    trials = list(batches(held, encoder.pieces, random))
    yield _assessed(0, encoder, trials)
    n_epochs = settings.epochs or (10 if is_new else 2)
    peak = settings.learn_rate or (0.256 / encoder.shape.width if is_new else 5e-5)
    adam, n_windows, done = AdamW(bert.network), n_epochs * len(runs.firsts), 0
    for number in range(1, n_epochs + 1):
        with progress(total=len(runs.firsts), desc=f"epoch {number}", unit=" windows") as bar:
            for batch in batches(runs, encoder.pieces, random):
                learn(bert, batch, 0.0 if is_new else 0.1)
                share = (done + len(batch.relations) / 2) / n_windows
                adam.step(peak * min(share / WARM_UP, (1 - share) / (1 - WARM_UP)))
                done += len(batch.relations)
                bar.update(len(batch.relations))
        yield _assessed(number, encoder, trials)


def learn(bert: Bert, batch: MaskedBatch, dropout: float | None) -> Tally:
    """Score a batch. With a `dropout`, also add the gradient of the loss."""
    ops, is_train = bert.ops, dropout is not None
    vectors, backprop = bert(batch.inputs, dropout)
    d_vectors, is_pair = ops.alloc(vectors.shape), batch.relations != ALONE
    tasks = [
        (heads.masked_scores, batch.places, batch.answers),
        (heads.next_sentence_scores, batch.inputs.offsets[:-1][is_pair], batch.relations[is_pair]),
    ]
    p_right = [np.zeros(0)] * len(tasks)
    for i, (head, places, answers) in enumerate(tasks):
        if len(places):
            scores, backprop_head = head(bert, vectors[rows := ops.asarray(places)], is_train)
            p_right[i], d_scores = _cross_entropy(ops, scores, answers)
            if is_train:
                d_vectors[rows] = backprop_head(d_scores)
    if is_train:
        backprop(d_vectors)
    guesses, pairs = p_right
    loss = -float(np.log(np.maximum(guesses, 1e-30)).sum())
    return Tally(loss, len(guesses), int((pairs > 0.5).sum()), len(pairs))


def _cross_entropy(ops: Ops, scores: ArrayXd, answers: ndarray) -> tuple[ndarray, ArrayXd]:
    """Return the probability of each answer, and the gradient of the mean loss."""
    p = heads.softmax(scores)
    places = ops.asarray(np.arange(len(answers)) * p.shape[1] + answers)
    right = p.reshape(-1)[places]
    p.reshape(-1)[places] = right - 1
    p /= len(answers)
    return ops.to_numpy(right), p


def _assessed(number: int, encoder: Encoder, trials: list[MaskedBatch]) -> Epoch:
    total = Tally(*np.sum([learn(encoder.bert, batch, None) for batch in trials], axis=0).tolist())
    accuracy = total.right_pairs / total.pairs if total.pairs else None
    return Epoch(number, encoder, total.loss / max(total.guesses, 1), accuracy)


def _new(lines: Iterable[str], settings: PretrainingSettings) -> Encoder:
    """Its positions start as sinusoids, from which attention soon learns to find a neighbour."""
    pieces = train_tokenizer(lines, settings.vocabulary, settings.lowercase)
    config = {
        "model_type": "bert",
        "vocab_size": pieces.tokenizer.get_vocab_size(),
        "hidden_size": settings.width,
        "num_hidden_layers": settings.depth,
        "num_attention_heads": settings.width // 32,
        "intermediate_size": 4 * settings.width,
        "max_position_embeddings": settings.length,
    }
    weights = random_weights(body_sizes(read_shape(config)))
    positions = sinusoids(np.arange(settings.length), settings.width)
    weights["positions.E"] = positions / settings.width**0.5
    return Encoder(config, pieces, weights)


def _with_heads(encoder: Encoder, settings: PretrainingSettings) -> Encoder:
    """Return the model with the heads for pretraining and no others. Any that it lacks is new."""
    shape, family = encoder.shape, FAMILIES[encoder.shape.family]
    if encoder.pieces.mask is None:
        raise ClassicError(
            f"{settings.name} has no mask among its pieces, and cannot be pretrained."
        )
    parts = [*MASKED, *(("pooler", "next_sentence") if "next_sentence" in family.heads else ())]
    learned = parts if settings.next_sentence else MASKED
    weights = random_weights({part: head_sizes(shape)[part] for part in learned})
    wanted = {*body_sizes(shape), *parts, "masked_words"}
    weights |= {k: v for k, v in encoder.bert.weights().items() if k.rpartition(".")[0] in wanted}
    dropped = ("id2label", "label2id", "_num_labels", "problem_type", "dtype", "torch_dtype")
    config = {key: value for key, value in encoder.config.items() if key not in dropped}
    config["architectures"] = [family.masked_class]
    config["tie_word_embeddings"] = "masked_words.E" not in weights
    return Encoder(config, encoder.pieces, weights, ops=current_ops())
