"""The lemmatizer component, which writes `token.lemma_`."""

from collections.abc import Sequence

import numpy as np
from spacy.tokens import Doc

from ..core.batch import Batch
from ..core.component import Component
from ..core.training import TrainingData
from ..features.sentences import distinct_rows
from ..io.storage import State
from .lemma_model import LemmaModel, LemmaSettings, LemmaTuner, fit_lemmas

TAGS = ("TAG", "POS")


class Lemmatizer(Component[LemmaSettings, LemmaModel]):
    """The component `classic_lemmatizer`, which finds lemmas by dictionary and by rule."""

    factory = "classic_lemmatizer"
    model_class = LemmaModel
    learns_from = ("LEMMA",)
    tuner_class = LemmaTuner

    def fit(self, data: TrainingData) -> State:
        """Learn from the gold tags that the pipeline will supply, and without the others."""
        gold = data.gold([*TAGS, "LEMMA"])
        if not gold.columns["LEMMA"].any():
            raise data.lacks("lemmas")
        unread = {name for name in TAGS if not data.supplies(name)}
        scheme = set(gold.spell(np.unique(gold.columns["TAG"]))) - {""}
        labels = data.tagger_labels()
        if labels and len(scheme & labels) <= len(scheme) / 2:  # the tagger has a scheme of its own
            unread.add("TAG")
        gold = gold.with_columns(**dict.fromkeys(unread, np.zeros_like(gold.words)))
        state = fit_lemmas(gold, self.lang)
        reads_tags = any(tag for tag, _ in state["tags"])
        return {**state, "tag_scheme": sorted(scheme | labels) if reads_tags else []}

    def tune(self, data: TrainingData, tuner: LemmaTuner) -> float:
        gold, columns = data.gold(["LEMMA"]), tuner.start.columns
        batch = Batch(data.tuning_inputs(columns), columns)
        self.require(batch, columns)
        self.require_scheme(batch, tuner.start.tag_scheme)
        tags = {k: batch.column(k) if k in columns else np.zeros_like(gold.words) for k in TAGS}
        return tuner.learn(gold.with_columns(**tags))

    def annotate(self, docs: Sequence[Doc], model: LemmaModel) -> None:
        batch = Batch(docs, ["LEMMA", *model.columns])
        self.require(batch, model.columns)
        self.require_scheme(batch, model.tag_scheme)
        words = batch.column("ORTH")
        tags = [batch.column(k) if k in model.columns else np.zeros_like(words) for k in TAGS]
        firsts, groups, _ = distinct_rows([words, *tags])
        spelled = ([batch.strings[id] for id in c[firsts].tolist()] for c in (words, *tags))
        lemmas = batch.tokens["ORTH"].copy()  # whitespace is its own lemma
        lemmas[batch.words] = batch.string_ids(map(model.lemma, *spelled))[groups]
        old = batch.tokens["LEMMA"]
        batch.write(LEMMA=lemmas if self.overwrite else np.where(old == 0, lemmas, old))
