"""The neural tagger."""

from thinc.api import Model

from ..core.pipe import Scorer
from ..layers import NeuralChain, NeuralLabeller
from .label_scheme import TagScheme
from .morphology import HasMorphology
from .tagset import TaggerState, Tagset


class TagChain(NeuralChain, HasMorphology):
    """The tags and the morphology that go with a network."""

    state: TaggerState

    def __init__(self, state: TaggerState) -> None:
        super().__init__(state)
        self.tagset = Tagset(state["labels"])
        self.n_labels = len(self.tagset.labels)


class NeuralTagger(NeuralLabeller):
    """The component `classic_neural_tagger`, which tags with a network."""

    factory = "classic_neural_tagger"
    model_class = TagChain

    def __init__(
        self,
        lang: str,
        name: str,
        model: Model,
        *,
        morphology: bool = True,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, model, overwrite=overwrite, scorer=scorer)
        self.label_scheme = TagScheme(lang, morphology=morphology)
