"""The component `classic_transformer`: vectors, a classifier's labels, and BERT's heads."""

import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Tok2Vec
from spacy.scorer import Scorer, get_ner_prf
from spacy.tokens import Doc, Span
from spacy.training import Example
from thinc.api import Model

from ..core import doc_vectors
from ..core.pipe import BasePipe
from ..core.training import TrainingData
from ..errors import ClassicError, check_range, plain_in_spacy_command
from ..features.given import listed_words
from ..io.storage import State
from . import heads
from .bert import Inputs
from .encoder import Encoder
from .labels import NO_PIECE, SAME_PIECE, entity_types, write_entities, write_tags
from .picture import Attention
from .pieces import MASKS
from .pooling import finish_vectors, pool_windows
from .tok2vec import KIND, EncoderShim, Reading

Text = str | Doc | Span | Sequence[str]
_MASK = re.compile(rf"\s*(?:{'|'.join(map(re.escape, MASKS))})")


class TransformerPipe(BasePipe[Any], Tok2Vec):
    """A pipe around `spacy_classic.Transformer.v1`, which others may listen to as to a tok2vec."""

    factory = "classic_transformer"

    def __init__(
        self, lang: str, name: str, model: Model, *, quantize: bool = False, overwrite: bool = False
    ) -> None:
        if not (isinstance(model, Model) and model.name == KIND):
            raise ClassicError(f"The model of {name} must be spacy_classic.Transformer.v1.")
        BasePipe.__init__(self, lang, name, overwrite=overwrite)
        self.model, self.listener_map, self.cfg = model, {}, {}
        self.shim.use_quantize(quantize)

    @property
    def shim(self) -> EncoderShim:
        return self.model.shims[0]

    @property
    def labels(self) -> tuple[str, ...]:
        """The labels of a published classifier, once it has been read."""
        if not (self.shim.loaded and self._classifies):
            return ()
        labels = self.shim.encoder.shape.labels
        return tuple(filter(None, dict.fromkeys(entity_types(labels)))) if self._finds else labels

    @property
    def _classifies(self) -> bool:
        """Whether it writes labels. They would bind the pipes that listen to it, as presets."""
        return bool(heads.classifier_parts(self.shim.encoder.bert)) and not self.listeners

    @property
    def _finds(self) -> bool:
        """Whether its classifier finds entities."""
        shape = self.shim.encoder.shape
        return shape.task == "tokens" and "O" in shape.labels

    def find_model(self) -> Encoder:
        return self.shim.encoder

    def restore(self, state: State) -> None:
        self.shim.take(Encoder.from_state(state, self.shim.ops))

    def predict(self, docs: Iterable[Doc]) -> list[Any]:
        """Return each Doc's tensor, and leave the Docs as they are."""
        return self.model.predict(docs) if (docs := list(docs)) else []

    def annotate(self, docs: Sequence[Doc], model: Encoder) -> None:
        reading, _ = self.shim.read(docs)
        tensors, _ = self.shim.by_token(docs, reading)
        self.set_annotations(docs, [t.copy() for t in tensors] if len(docs) > 1 else tensors)
        self._write_vectors(docs, model, reading)
        if self._classifies:
            write = self._write_cats if model.shape.task == "texts" else self._write_tokens
            write(docs, model, reading)

    def _write_vectors(self, docs: Sequence[Doc], model: Encoder, reading: Reading) -> None:
        (texts, *_), windows, vectors = reading
        pooled = pool_windows(model.pooling, self.shim.ops.to_numpy(vectors), windows.offsets)
        means, space = windows.text_means(pooled, len(docs)), model.fingerprint
        for doc, text, vector in zip(
            docs, texts, finish_vectors(model.pooling, means), strict=True
        ):
            if self.overwrite or not doc_vectors.stored(doc):
                values = vector if len(text.ids) else np.zeros_like(vector)
                doc_vectors.store(doc, doc_vectors.StoredVector(values, None, len(values), space))

    def _write_cats(self, docs: Sequence[Doc], model: Encoder, reading: Reading) -> None:
        firsts = reading.vectors[self.shim.ops.asarray(reading.windows.offsets[:-1])]
        scores = heads.label_scores(model.bert, firsts)
        if model.shape.scores != "raw":
            is_exclusive = model.shape.scores == "softmax"
            scores = heads.softmax(scores) if is_exclusive else (1 + np.tanh(scores / 2)) / 2
        for doc, row in zip(docs, reading.windows.text_means(scores, len(docs)), strict=True):
            cats = dict(zip(model.shape.labels, row.tolist(), strict=True))
            doc.cats = doc.cats | cats if self.overwrite else cats | doc.cats

    def _write_tokens(self, docs: Sequence[Doc], model: Encoder, reading: Reading) -> None:
        """A token has the label of its first piece, which is the one that is trained."""
        (_, firsts, counts), windows, vectors = reading
        best = np.full(len(counts), NO_PIECE)
        if len(rows := windows.rows[firsts[counts > 0]]):
            scores = heads.label_scores(model.bert, vectors[self.shim.ops.asarray(rows)])
            best[counts > 0] = scores.argmax(axis=1)
        best[1:][(firsts[1:] < (firsts + counts)[:-1]) & (counts[1:] > 0)] = SAME_PIECE
        write = write_entities if self._finds else write_tags
        extents = pairwise(accumulate(map(len, docs), initial=0))
        for doc, (start, end) in zip(docs, extents, strict=True):
            write(doc, model.shape.labels, best[start:end], self.overwrite)

    def fill_mask(self, text: Text, k: int = 5, *, mask: int = 0) -> list[tuple[str, float]]:
        """Return the k likeliest pieces for "[MASK]" or "<mask>" in a text, with probabilities.

        If the text has several masks, `mask` is the number of the one to fill.
        """
        check_range("k", k, 1)
        encoder, parts = self.shim.encoder, _MASK.split(_spelled(text))
        pieces = encoder.pieces
        if not heads.has_masked_head(encoder.bert) or pieces.mask is None:
            raise self._lacks("fill a mask", "distilbert/distilbert-base-uncased")
        if not 0 <= mask < len(parts) - 1:
            raise ClassicError(f"The text has {len(parts) - 1} of [MASK], and needs {mask + 1}.")
        windows = self.shim.windows([masked := pieces.cut_masked(parts)])
        row = windows.rows[np.flatnonzero(masked.ids == pieces.mask)[mask]]
        scores, _ = heads.masked_scores(
            encoder.bert, encoder.predict(windows)[row : row + 1], False
        )
        p = heads.softmax(self.shim.ops.to_numpy(scores))[0]
        best = np.argsort(-p, kind="stable")
        best = best[~np.isin(best, pieces.specials)][:k]
        return list(zip(pieces.spell(best.tolist()), p[best].tolist(), strict=True))

    def next_sentence(self, first: Text, second: Text) -> float:
        """Return the probability that the second text follows the first.

        If they do not fit one window, it reads the end of the first and the start of the second.
        """
        encoder = self.shim.encoder
        if not heads.has_next_sentence_head(encoder.bert):
            raise self._lacks("tell which sentence comes next", "google-bert/bert-base-uncased")
        a, b = (encoder.pieces.cut(_spelled(text)).ids for text in (first, second))
        ids, segments = encoder.pieces.frame_pair(a, b, self.shim.window)
        vectors, _ = encoder.bert(Inputs(ids, np.array([0, len(ids)]), segments))
        scores, _ = heads.next_sentence_scores(encoder.bert, vectors[:1], False)
        return float(heads.softmax(self.shim.ops.to_numpy(scores))[0, 0])

    def attention(self, text: Text) -> Attention:
        """Return the attention weights of every layer and head, for a text that fits a window."""
        encoder = self.shim.encoder
        ids = encoder.pieces.frame(encoder.pieces.cut(_spelled(text)).ids)
        if len(ids) > self.shim.window:
            raise ClassicError(
                f"The text has {len(ids):,} pieces, and attention spans {self.shim.window}. "
                "Give one sentence at a time."
            )
        weights = np.stack(list(map(self.shim.ops.to_numpy, encoder.bert.attention(ids))))
        return Attention(encoder.pieces.spell(ids.tolist()), weights)

    def _lacks(self, ability: str, example: str) -> ClassicError:
        return ClassicError(
            f"{self.name} cannot {ability}: {self.shim.settings.name} has no head for that, or "
            f"has been fine-tuned. Use a pretrained model such as {example}."
        )

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Start from the published weights. With no examples, leave everything as it is."""
        with plain_in_spacy_command():
            if (
                self.shim.has_changed
                and not TrainingData(get_examples, nlp, self.name, may_stream=True).is_empty
            ):
                self.shim.take(None)
            width = self.shim.encoder.shape.width
            for listener in self.listeners:
                if listener.get_dim("nO") != width:
                    raise ClassicError(
                        f"A listener to {self.name} has the width {listener.get_dim('nO')}, but "
                        f"{self.shim.settings.name} gives {width}. Set its `width` to that."
                    )

    def update(self, examples: Iterable[Example], **settings: Any) -> dict[str, float]:
        """Run the encoder for the pipes that listen to it, whose gradients then fine-tune it."""
        if self.listeners:
            return Tok2Vec.update(self, examples, **settings)
        if not self.shim.settings.frozen:
            with plain_in_spacy_command():
                raise ClassicError(
                    f"Cannot update {self.name}: it learns from the pipes that listen to it, and "
                    "none does. To keep it as it is, set its model's `frozen`, or list it in "
                    "frozen_components. To teach it plain text, run `spacy-classic pretrain`."
                )
        return settings.get("losses") or {}

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        """Return the scores of a published classifier."""
        if not (labels := self.labels):
            return {}
        if (shape := self.shim.encoder.shape).task == "texts":
            is_multiple = shape.scores != "softmax"
            return Scorer.score_cats(examples, "cats", labels=labels, multi_label=is_multiple)
        return get_ner_prf(examples) if self._finds else Scorer.score_token_attr(examples, "tag")


def _spelled(text: Text) -> str:
    if isinstance(text, Doc | Span):
        return text.text
    return text if isinstance(text, str) else " ".join(listed_words(text))
