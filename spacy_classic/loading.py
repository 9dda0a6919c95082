"""The bundled pipelines."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .errors import ClassicError

if TYPE_CHECKING:
    from spacy.language import Language


# What spaCy's own pipelines call the pipes that do the same job
_SPACY_NAMES = {"tagger": "crf_tagger", "morphologizer": "crf_tagger", "parser": "dep_parser"}


def bundled_config(name: str) -> Any:
    """Return the config of a bundled pipeline."""
    from spacy import util

    from .io.storage import MODELS

    configs = {path.parent.name: path for path in MODELS.glob("*/config.cfg")}
    if name not in configs:
        raise ClassicError(
            f"There is no bundled pipeline {name!r}, only {', '.join(map(repr, configs))}. "
            "Open one that you trained with spacy.load."
        )
    return util.load_config(configs[name])


def load(name: str = "en", **kwargs: Any) -> "Language":
    """Return a bundled pipeline. The keywords are those of `spacy.load`."""
    from spacy import util

    from . import __version__

    config = bundled_config(name)
    pipes = list(config["nlp"]["pipeline"])
    overrides = util.dict_to_dot(kwargs.pop("config", {}), for_overrides=True)
    for setting, value in overrides.items():
        *sections, key = setting.split(".")
        block = config
        for section in sections:
            block = block.setdefault(section, {})
        block[key] = value
    for option in kwargs.keys() & {"exclude", "disable", "enable"}:
        names = kwargs[option]
        kwargs[option] = [names] if isinstance(names, str) else list(names)
        _check_pipes(option, kwargs[option], pipes)
    _check_pipes("config", config["components"], [*pipes, *config["nlp"]["pipeline"]])
    meta = {"name": "classic", "version": __version__, "license": "CC BY-SA 4.0"}
    return util.load_model_from_config(config, meta=meta, auto_fill=True, **kwargs)


def _check_pipes(option: str, names: Iterable[str], pipes: list[str]) -> None:
    """spaCy passes over a name that the pipeline does not have."""
    for name in names:
        if name not in pipes:
            meant = f"classic_{_SPACY_NAMES.get(name, name)}"
            advice = f"Here it is {meant!r}" if meant in pipes else f"It has {', '.join(pipes)}"
            raise ClassicError(f"`{option}` names {name!r}, which the pipeline lacks. {advice}.")
