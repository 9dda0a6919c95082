"""What a disambiguator saves: a Lesk, and for the supervised one its classifiers."""

from typing import Any, NotRequired, TypedDict

from numpy import ndarray

from ..core.model import Model
from ..core.pipe import bundled_model
from ..errors import ClassicError
from ..features.texts import Texts
from ..lexical import BUNDLED
from .lesk import Lesk, LeskMethod
from .supervised import SenseClassifiers
from .targets import Candidates, Targets

LESK = "classic_lesk"


class SenseState(TypedDict):
    """A LeskState and a ClassifiersState. Only the bundled classifiers have "bundled" as Lesk."""

    lesk: Any
    classifiers: NotRequired[Any]


class SenseModel(Model):
    """Scores senses by its classifiers if it has any, and otherwise by Lesk."""

    state: SenseState

    def __init__(self, state: SenseState) -> None:
        super().__init__(state)
        self.lesk = bundled_lesk() if state["lesk"] == BUNDLED else Lesk(state["lesk"])
        classifiers = state.get("classifiers")
        self.classifiers = SenseClassifiers(classifiers, self.lesk) if classifiers else None

    def scores(
        self, texts: Texts, targets: Targets, candidates: Candidates, method: LeskMethod
    ) -> ndarray:
        """Return the log of each candidate's probability, up to a constant for its target."""
        if self.classifiers:
            return self.classifiers.scores(texts, targets, candidates)
        return self.lesk.scores(texts, targets, candidates, method)


def bundled_lesk() -> Lesk:
    """Return the English Lesk that comes with the package."""
    if not (model := bundled_model(LESK, SenseModel, "en")):
        raise ClassicError("No senses are bundled. Set `wordnet` to the path of WordNet.")
    return model.lesk
