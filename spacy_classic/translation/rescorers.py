"""The trained pipes that rescore, which a translator holds and saves as parts of itself.

Such a pipe has `log_probs(sentences)` or `log_probs(sources, targets)`. It is made again by its
factory's name, so that this package needs to know none of them.
"""

import inspect
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, Any, TypedDict, cast

import numpy as np
import spacy
import srsly
from numpy import ndarray
from spacy.language import Language

from ..errors import ClassicError
from ..io.schema import Array, Rule, check_part, check_state
from .model import TranslationModel
from .rescoring import Rescoring

_NO_TOKENIZER = {"nlp": {"tokenizer": {"@tokenizers": "spacy_classic.Pretokenized.v1"}}}

Pipelines = str | Path | Language | Sequence[str | Path | Language]


class RescorerState(TypedDict):
    """A pipe: its pipeline's language, its factory and config as JSON, and its `to_bytes`."""

    lang: str
    factory: str
    config: str
    data: Annotated[ndarray, Array(np.uint8, None)]


class RescoringState(TypedDict):
    """The pipes by the names of their features, and the weights of all features."""

    pipes: Annotated[dict[str, RescorerState], Rule(lambda state: state["pipes"], "is empty")]
    weights: ndarray


class Rescorer:
    """A copy of a trained pipe, as a function from sources and targets to log probabilities."""

    def __init__(self, state: RescorerState) -> None:
        self.state = state
        nlp = spacy.blank(state["lang"], config=_NO_TOKENIZER)
        config = srsly.json_loads(state["config"])
        self._pipe = cast(Any, nlp.add_pipe(state["factory"], config=config))
        self._pipe.from_bytes(state["data"].tobytes())
        parameters = inspect.signature(self._pipe.log_probs).parameters.values()
        self._reads_source = sum(p.default is p.empty for p in parameters) > 1

    def __call__(self, sources: list[list[str]], targets: list[list[str]]) -> ndarray:
        return self._pipe.log_probs(*([sources] if self._reads_source else []), targets)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self.state,)


def find_rescorers(pipelines: Pipelines) -> dict[str, Rescorer]:
    """Return each pipe that can rescore, by its name. A string may be paths with commas between."""
    found: dict[str, Rescorer] = {}
    for source in _each(pipelines):
        nlp = source if isinstance(source, Language) else _load(source)
        if not (pipes := [item for item in nlp.pipeline if hasattr(item[1], "log_probs")]):
            raise ClassicError(
                f"Cannot rescore with {'this pipeline' if source is nlp else source}: it has no "
                "classic_neural_lm or classic_seq2seq."
            )
        for name, pipe in pipes:
            config = dict(nlp.config.interpolate()["components"][name])
            state: RescorerState = {
                "lang": str(nlp.lang),
                "factory": config.pop("factory"),
                "config": srsly.json_dumps(config),
                "data": np.frombuffer(cast(Any, pipe).to_bytes(), np.uint8),
            }
            rescorer = Rescorer(state)
            rescorer([["."]], [["."]])  # an untrained pipe says so now, and not after training
            found[f"{name} {len(found) + 1}" if name in found else name] = rescorer
    return found


def rescoring_state(rescoring: Rescoring) -> RescoringState:
    """Return all that is saved of a translator's rescoring."""
    models: Any = rescoring.models
    return {"pipes": {name: models[name].state for name in models}, "weights": rescoring.weights}


def restore_rescoring(state: RescoringState, model: TranslationModel) -> Rescoring:
    """Return the rescoring that was saved with a model."""
    check_state(state, RescoringState)
    size = len(model.weights) + len(state["pipes"])
    check_part("weights", state["weights"], ndarray, Array(np.float64, size))
    models = {name: Rescorer(part) for name, part in state["pipes"].items()}
    return Rescoring(models, state["weights"], model.detokenizer)


def _each(pipelines: Pipelines) -> Iterable[str | Path | Language]:
    if isinstance(pipelines, str) and not Path(pipelines).exists():
        return filter(None, map(str.strip, pipelines.split(",")))
    return [pipelines] if isinstance(pipelines, str | Path | Language) else pipelines


def _load(name: str | Path) -> Language:
    try:
        return spacy.load(name)
    except (OSError, ValueError, ImportError) as error:
        raise ClassicError(f"Cannot rescore with {name}: {error}") from None
