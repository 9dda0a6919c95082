"""How tags lie on a Doc: in `token.tag_`, `token.pos_` and `token.morph`."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import numpy as np
from numpy import ndarray
from spacy.parts_of_speech import IDS as UPOS
from spacy.tokens import Doc, Span, Token

from ..core.batch import Batch
from ..core.training import TrainingData
from ..core.words import is_word
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io.storage import State
from ..sequence.label_scheme import LabelScheme
from ..sequence.lattice import Constraints
from .morphology import fit_morphology
from .tagset import Tag, Tagset

COLUMNS = ("TAG", "POS")
WRITTEN = (*COLUMNS, "MORPH")
FEATURES = re.compile(r"_|[^|=]*=[^|=]*(\|[^|=]*=[^|=]*)*")
WHITESPACE = Tag("_SP", "SPACE")


class TagScheme(LabelScheme):
    """A label is a pair of tags. The model has a `tagset`, and a `morphology` or None."""

    attributes = WRITTEN

    def __init__(self, lang: str, *, morphology: bool) -> None:
        """Without `morphology`, features are still learned, but not written."""
        self.lang, self.morphology = lang, morphology

    def labels(self, model: Any) -> list[str]:
        return sorted({y.tag or y.pos for y in model.tagset.labels})

    def label_names(self, model: Any) -> list[tuple[str, ...]]:
        return [(y.tag or y.pos, y.pos) for y in model.tagset.labels]

    def marginal_names(self, model: Any, attribute: str | None) -> list[str]:
        if attribute not in (None, *Tag._fields):
            raise ClassicError(f'attribute is {attribute!r}, but must be "tag" or "pos".')
        labels = _with_whitespace(model.tagset)
        return [getattr(y, attribute) if attribute else y.tag or y.pos for y in labels]

    def label_on(self, token: Token, model: Any) -> str:
        return token.tag_ if model.tagset.labels[-1].tag else token.pos_

    def has_preset(self, batch: Batch) -> bool:
        return any(map(batch.has_any, COLUMNS))

    def preset(self, batch: Batch, sentences: Sentences, model: Any) -> Constraints:
        return model.tagset.constraints(sentences)

    def write(
        self, batch: Batch, sentences: Sentences, labels: ndarray, model: Any, *, overwrite: bool
    ) -> None:
        def merged(name: str, values: Sequence[str], chosen: ndarray) -> ndarray:
            """Each word has its chosen value and whitespace has the last, unless one is kept."""
            old, new = batch.tokens[name], batch.chosen_ids(values, batch.of_tokens(chosen, -1))
            if not batch.has_any(name):
                return new
            return np.where((old == 0) | (overwrite & (new != 0)), new, old)

        tags, pos = _halves(model.tagset)
        columns = {"TAG": merged("TAG", tags, labels), "POS": merged("POS", pos, labels)}
        if self.morphology and model.morphology:
            of_words = {name: column[batch.words] for name, column in columns.items()}
            analyses = model.morphology.predict(sentences.with_columns(**of_words))
            columns["MORPH"] = merged("MORPH", [*model.morphology.analyses, "_"], analyses)
        batch.write(**columns)

    def analysis(self, sent: Doc | Span, batch: Batch, path: list[int], model: Any) -> list[Tag]:
        labels, words = _with_whitespace(model.tagset), iter(path)
        return [labels[next(words) if is_word(token) else -1] for token in sent]

    def has_gold(self, doc: Doc) -> bool:
        return any(map(doc.has_annotation, WRITTEN))

    def find_labels(self, data: TrainingData) -> tuple[Sentences, State]:
        gold = data.gold(WRITTEN)
        labels = gold_tagset(gold, data).to_state()
        morphology = fit_morphology(gold, lang=self.lang, seed=data.seed, title=data.name)
        return gold, {"labels": labels, "morphology": morphology}

    def gold_labels(self, batch: Batch, model: Any) -> tuple[ndarray, Constraints]:
        return batch.starts, model.tagset.constraints(batch.sentences())

    def known_values(self, model: Any) -> dict[str, Sequence[str]]:
        return dict(zip(COLUMNS, zip(*model.tagset.labels, strict=True), strict=True))

    def check(self, model: Any) -> None:
        if not all(y.pos in UPOS for y in model.tagset.labels):
            raise ValueError("it has a part of speech that spaCy does not know")
        if model.morphology and not all(map(FEATURES.fullmatch, model.morphology.analyses)):
            raise ValueError("it has morphological features that spaCy cannot read")


def gold_tagset(gold: Sentences, data: TrainingData) -> Tagset:
    """Return the tags of the gold sentences, or refuse them if there are fewer than two."""
    if not any(gold.columns[name].any() for name in COLUMNS):
        raise data.lacks("tags (TAG or POS; XPOS or UPOS in CoNLL-U)")
    tagset = Tagset.of(gold)
    if len(tagset.labels) == 1:
        raise ClassicError(
            f"Cannot train {data.name}: the examples have only one label, "
            f"{'/'.join(filter(None, tagset.labels[0]))}, so there is nothing to tell apart."
        )
    return tagset


@lru_cache(16)
def _halves(tagset: Tagset) -> tuple[tuple[str, ...], ...]:
    return tuple(zip(*_with_whitespace(tagset), strict=True))


def _with_whitespace(tagset: Tagset) -> list[Tag]:
    """The labels, and last the one for whitespace, with the halves that the others have."""
    has_tag, has_pos = map(any, zip(*tagset.labels, strict=True))
    whitespace = Tag(WHITESPACE.tag if has_tag else "", WHITESPACE.pos if has_pos else "")
    return [*tagset.labels, whitespace]
