"""The Lesk component and the supervised one."""

from typing import Any

import numpy as np
from numpy import ndarray
from spacy.tokens import Token

from ..core.model import Model
from ..core.pipe import bundled_model
from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.texts import Texts
from ..io.storage import State
from ..lexical import BUNDLED, load_wordnet
from ..linear.reasons import Explanation, explain_scores
from .component import Disambiguator
from .counting import Labelled, fit_lesk
from .lesk import Lesk, Method
from .reading import read_gold
from .sources import from_labels, from_wordnet
from .supervised import Classifiers, fit_classifiers
from .targets import Candidates, Targets

LESK = "classic_lesk"


class SenseModel(Model):
    """Only the bundled classifiers refer to the bundled Lesk. Any others hold their own."""

    def __init__(self, state: State) -> None:
        super().__init__(state)
        self.lesk: Lesk = _bundled_lesk() if state["lesk"] == BUNDLED else Lesk(state["lesk"])
        self.classifiers = state.get("classifiers") and Classifiers(state["classifiers"], self.lesk)


class FittedDisambiguator(Disambiguator):
    model_class = SenseModel

    def default_model(self) -> SenseModel | None:
        """With a glossary, it is Lesk until it is trained."""
        if self.glossary:
            return SenseModel({"lesk": self.untrained(self.glossary_state())})
        return super().default_model()

    def whole_state(self, model: SenseModel) -> State:
        lesk = model.lesk
        return model.state | {
            "lesk": lesk.state | {"knowledge": lesk.knowledge and lesk.knowledge.state}
        }

    def fit_lesk(self, data: TrainingData) -> tuple[Lesk, Labelled]:
        """The inventory is the glossary, or WordNet if the labels are its keys, or the labels."""
        gold = read_gold(data)
        if self.glossary:
            inventory = self.glossary_state(gold.words())
        elif not gold.has_wordnet_keys:
            inventory = from_labels(
                gold.labels(self.lang), self.lang, self.stop_words, gold.words()
            )
        elif self.wordnet:
            inventory = from_wordnet(load_wordnet(self.wordnet), self.stop_words)
        else:
            inventory = _bundled_lesk().inventory.state
        start = Lesk(self.untrained(inventory))
        labelled = gold.labelled(start.inventory, self.name)
        return Lesk(fit_lesk(start, labelled)), labelled


class LeskDisambiguator(FittedDisambiguator):
    factory = LESK

    def __init__(self, *args: Any, method: str, prior: bool, examples: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.method = Method(method, prior, examples)
        self.method.check()

    def fit(self, data: TrainingData) -> State:
        return {"lesk": self.fit_lesk(data)[0].state}

    def scores(
        self, model: SenseModel, texts: Texts, targets: Targets, candidates: Candidates
    ) -> ndarray:
        return model.lesk.scores(texts, targets, candidates, self.method)


class SupervisedDisambiguator(FittedDisambiguator):
    factory = "classic_wsd"

    def fit(self, data: TrainingData) -> State:
        lesk, labelled = self.fit_lesk(data)
        classifiers = fit_classifiers(lesk, labelled, self.settings, data.seed, self.name)
        return {"lesk": lesk.state, "classifiers": classifiers}

    def scores(
        self, model: SenseModel, texts: Texts, targets: Targets, candidates: Candidates
    ) -> ndarray:
        if model.classifiers:
            return model.classifiers.scores(texts, targets, candidates)
        return model.lesk.scores(texts, targets, candidates, self.method)

    def explain(self, token: Token, key: str | None = None) -> Explanation:
        """The features that speak for a sense, by default the best, and against it."""
        model = self.get_model()
        _, texts, target = self.target_at(token, model.lesk)
        if not len(target.entries):
            raise ClassicError(f"{token.text!r} has no senses in the inventory.")
        candidates = Candidates.of(target.entries, model.lesk.inventory)
        names, scores = ["Lesk"], self.scores(model, texts, target, candidates)[None]
        if model.classifiers:
            names, scores = model.classifiers.evidence(texts, target, candidates)
        keys = model.lesk.inventory.keys(candidates.senses)
        return explain_scores(names, scores, np.zeros(len(keys)), keys, key)


def _bundled_lesk() -> Lesk:
    if not (model := bundled_model(LESK, SenseModel, "en")):
        raise ClassicError("No senses are bundled. Set `wordnet` to the path of WordNet.")
    return model.lesk
