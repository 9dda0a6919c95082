"""The component of the linear parser."""

from dataclasses import replace
from typing import Any

from spacy.tokens import Doc

from ..core.batch import Batch
from ..core.component import Component
from ..core.pipe import Scorer
from ..core.training import TrainingData
from ..features.sentences import Sentences
from ..io.storage import State
from ..tagging import TagReaderState, tag_scheme, training_inputs
from .component import Parser, ParserModel
from .gold import further_trees, training_trees
from .linear import LinearParser, LinearParserState, ParserSettings, fit_parser
from .systems import Arcs
from .transitions import SPREAD, Parses, check_beam
from .tuning import ParserTuner


class LinearModelState(LinearParserState, TagReaderState):
    """The state of the linear parser's component."""


class LinearModel(LinearParser, ParserModel):
    """A linear parser, with the tagger that it runs on Docs without tags, if it has one."""

    state: LinearModelState


class DependencyParser(Parser, Component[ParserSettings, Any]):
    """The component `classic_dep_parser`, which parses with a linear model."""

    factory = "classic_dep_parser"
    model_class = LinearModel
    tuner_class = ParserTuner
    takes_silver = True
    temperature = 2.0

    def __init__(
        self,
        lang: str,
        name: str,
        settings: ParserSettings,
        *,
        beam: int,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        check_beam(beam)
        self.beam = beam

    def fit(self, data: TrainingData) -> State:
        gold, arcs, relations = training_trees(data)
        inputs, tagger = training_inputs(data, self.settings.columns, self.lang)
        state = fit_parser(
            replace(gold, columns=inputs),
            arcs,
            relations,
            self.settings,
            lang=self.lang,
            seed=data.seed,
            title=self.name,
        )
        scheme = tag_scheme(data, inputs.get("TAG"), tagger)
        return {**state, "tag_scheme": scheme, "tagger": tagger and tagger.to_bytes()}

    def has_gold(self, doc: Doc) -> bool:
        """Heads without relations teach it too."""
        return super().has_gold(doc) or bool(doc.to_array("HEAD").any())

    def tune(self, data: TrainingData, tuner: ParserTuner) -> float:
        model: Any = tuner.start
        gold, arcs, relations = further_trees(data, model.relations)
        batch = self.tagged(data.tuning_inputs(model.columns), model)
        columns = {name: batch.column(name) for name in model.columns}
        return tuner.learn(replace(gold, columns=columns), arcs, relations)

    def parse(
        self,
        model: LinearModel,
        batch: Batch,
        sentences: Sentences,
        given: Arcs,
        beam: int,
        k: int = 1,
        spread: float = SPREAD,
    ) -> Parses:
        return model.parse(sentences, given, beam, k=k, spread=spread)

    def whole_state(self, model: LinearModel) -> State:  # type: ignore[override]
        saved = model.knowledge and model.knowledge.for_attributes(model.attribute_names)
        return super().whole_state(model) | {"knowledge": saved}
