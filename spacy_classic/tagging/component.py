"""The base of the tagger components, which write `token.tag_`, `token.pos_` and `token.morph`."""

import re
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy import ndarray
from spacy.parts_of_speech import IDS as UPOS
from spacy.tokens import Doc, Token

from ..core.batch import Batch
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.sentences import Sentences
from ..io import checks
from ..io.storage import State
from ..sequence.labeller import Labeller, Part
from ..sequence.lattice import Constraints
from .morphology import fit_morphology
from .tagset import Tag, Tagset

COLUMNS = ("TAG", "POS")
WRITTEN = (*COLUMNS, "MORPH")
FEATURES = re.compile(r"_|[^|=]*=[^|=]*(\|[^|=]*=[^|=]*)*")
WHITESPACE = Tag("_SP", "SPACE")


class Tagger(Labeller[Any]):
    """Its model has a `tagset`, and a `morphology` or None."""

    writes = WRITTEN
    learns_from = WRITTEN

    def __init__(self, *args: Any, morphology: bool = True, **kwargs: Any) -> None:
        """Without `morphology`, it still learns the features, but does not write them."""
        super().__init__(*args, **kwargs)
        self.morphology = morphology

    @property
    def labels(self) -> tuple[str, ...]:
        model = self.find_model()
        labels = model.tagset.labels if model else ()
        return self.with_added_labels(sorted({y.tag or y.pos for y in labels}))

    def restore(self, state: State) -> None:
        super().restore(state)
        if model := self._model:
            checks.fits(all(y.pos in UPOS for y in model.tagset.labels), "tags", "tokens")
            for analysis in model.morphology.analyses if model.morphology else ():
                checks.fits(FEATURES.fullmatch(analysis), "features", "tokens")

    def annotate(self, docs: Sequence[Doc], model: Any) -> None:
        batch = self.batch(docs, model)
        sentences = self.sentences(batch, model, batch.starts)
        preset = not self.overwrite and any(batch.tokens[name].any() for name in COLUMNS)
        labels = np.full(len(batch.is_space), -1)
        constraints = model.tagset.constraints(sentences) if preset else None
        labels[batch.words] = model.decode(sentences, constraints, self.beam)
        columns = {}
        for name, values in zip(
            COLUMNS, zip(*_with_whitespace(model.tagset), strict=True), strict=True
        ):
            columns[name] = self._merged(batch.tokens[name], batch.string_ids(values)[labels])
        if self.morphology and model.morphology:
            tags = {name: column[batch.words] for name, column in columns.items()}
            found = np.full(len(labels), -1)
            found[batch.words] = model.morphology.predict(sentences.with_columns(**tags))
            ids = batch.string_ids([*model.morphology.analyses, "_"])
            columns["MORPH"] = self._merged(batch.tokens["MORPH"], ids[found])
        batch.write(**columns)

    def _merged(self, old: ndarray, new: ndarray) -> ndarray:
        return np.where((old == 0) | (self.overwrite & (new != 0)), new, old)

    def morphology_state(self, gold: Sentences, seed: int, title: str) -> State:
        return {"morphology": fit_morphology(gold, lang=self.lang, seed=seed, title=title)}

    def marginals(
        self,
        sent: Part,
        *,
        attribute: Literal["tag", "pos"] | None = None,
        constrained: bool = False,
    ) -> list[dict[str, float]]:
        """For each token, the probability of each tag, likeliest first.

        These are the fine tags if the model has them, unless `attribute` is "pos".
        """
        if attribute not in (None, *Tag._fields):
            raise ClassicError(f'attribute is {attribute!r}, but must be "tag" or "pos".')
        labels = _with_whitespace(self.get_model().tagset)
        names = [getattr(y, attribute) if attribute else y.tag or y.pos for y in labels]
        return self.distributions(sent, names[:-1], names[-1], constrained)

    def own_label(self, token: Token) -> str:
        return token.tag_ if self.get_model().tagset.labels[-1].tag else token.pos_

    def label_names(self, model: Any) -> list[tuple[str, ...]]:
        return [(y.tag or y.pos, y.pos) for y in model.tagset.labels]

    def preset(self, batch: Batch, model: Any) -> Constraints:
        return model.tagset.constraints(batch.sentences())

    def analysis(self, sent: Part, batch: Batch, model: Any, path: list[int]) -> list[Tag]:
        labels, words = _with_whitespace(model.tagset), iter(path)
        return [labels[-1 if token.text.isspace() else next(words)] for token in sent]

    def tagset_of(self, gold: Sentences, data: TrainingData) -> Tagset:
        if not any(gold.columns[name].any() for name in COLUMNS):
            raise data.lacks("tags (TAG or POS; XPOS or UPOS in CoNLL-U)")
        tagset = Tagset.of(gold)
        if len(tagset.labels) == 1:
            raise ClassicError(
                f"Cannot train {self.name}: the examples have only one label, "
                f"{'/'.join(filter(None, tagset.labels[0]))}, so there is nothing to tell apart."
            )
        return tagset


def _with_whitespace(tagset: Tagset) -> list[Tag]:
    """The labels, and last the one for whitespace, with the halves that the others have."""
    has_tag, has_pos = map(any, zip(*tagset.labels, strict=True))
    return [*tagset.labels, Tag(WHITESPACE.tag * has_tag, WHITESPACE.pos * has_pos)]
