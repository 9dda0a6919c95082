"""The Lesk component and the supervised one."""

import numpy as np
from spacy.tokens import Token

from ..core.training import TrainingData
from ..errors import ClassicError
from ..io.storage import State
from ..linear.reasons import Explanation, explain_scores
from .component import Disambiguator
from .model import LESK
from .supervised import LeskSettings, WSDSettings, fit_classifiers
from .targets import Candidates


class LeskDisambiguator(Disambiguator[LeskSettings]):
    """The pipe `classic_lesk`, which compares each sense's description with the context."""

    factory = LESK

    def fit(self, data: TrainingData) -> State:
        return {"lesk": self.fit_lesk(data)[0].state}


class SupervisedDisambiguator(Disambiguator[WSDSettings]):
    """The pipe `classic_wsd`, which has a classifier for each word that it has seen."""

    factory = "classic_wsd"

    def fit(self, data: TrainingData) -> State:
        lesk, labelled = self.fit_lesk(data)
        classifiers = fit_classifiers(lesk, labelled, self.settings, data.seed, self.name)
        return {"lesk": lesk.state, "classifiers": classifiers}

    def explain(self, token: Token, key: str | None = None) -> Explanation:
        """Return the features that speak for and against a token's sense, by default its best."""
        model = self.get_model()
        _, texts, target = self.target_at(token, model.lesk)
        if not len(target.entries):
            raise ClassicError(f"{token.text!r} has no senses in the inventory.")
        candidates = Candidates.of(target.entries, model.lesk.inventory)
        names, scores = ["Lesk"], model.scores(texts, target, candidates, self.method)[None]
        if model.classifiers:
            names, scores = model.classifiers.evidence(texts, target, candidates)
        keys = model.lesk.inventory.keys(candidates.senses)
        return explain_scores(names, scores, np.zeros(len(keys)), keys, key)
