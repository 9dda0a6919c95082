"""The neural language model's component, which gives what the n-grams' does."""

from pathlib import Path
from typing import Any, Self

import numpy as np

from ...core.pipe import Scorer
from ...core.training import TrainingData
from ...io.storage import State
from ...layers.fitting import NetworkTuner, seeded, use_precision
from ..component import LanguageModelPipe, lines_of
from ..model import NEURAL_FACTORY
from .model import NeuralModel
from .settings import NeuralSettings
from .training import train


class _Tuner(NetworkTuner):
    def restart(self, start: NeuralModel) -> None:
        self.learner: Any = start.new_network()
        self.begin(start, self.learner.model)


class NeuralLM(LanguageModelPipe[NeuralSettings, NeuralModel]):
    """The `classic_neural_lm` pipe, which gives perplexity and surprisal by a network."""

    factory = NEURAL_FACTORY
    model_class = NeuralModel
    tuner_class = _Tuner

    def __init__(
        self,
        lang: str,
        name: str,
        settings: NeuralSettings,
        *,
        quantize: bool = False,
        overwrite: bool = False,
        scorer: Scorer | None = None,
    ) -> None:
        super().__init__(lang, name, settings, overwrite=overwrite, scorer=scorer)
        self.quantize = quantize

    def get_model(self) -> NeuralModel:
        use_precision((model := super().get_model()).network.model, self.quantize)
        return model

    def fit(self, data: TrainingData) -> State:
        held_out = lines_of(data.held_out())
        return {**train(lines_of(data), self.settings, held_out=held_out, seed=data.seed).state}

    def tune(self, data: TrainingData, tuner: _Tuner) -> float:
        lines, learner = tuner.start.lines(tuner.start.encode(lines_of(data))), tuner.learner
        batches = learner.batches(lines, learner.settings.batch, np.random.default_rng(0))
        with seeded(tuner.next_step()):
            return sum(learner.learn(batch, None) for batch in batches)

    def load(self, path: str | Path) -> Self:
        """Take the file that `spacy-classic lm train` wrote."""
        self.restore({**NeuralModel.load(path).state})
        return self
