"""The bundled pipelines."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from .errors import ClassicError

if TYPE_CHECKING:
    from spacy.language import Language


BUNDLES = ("en", "en_web")  # the folders of models/

# What spaCy's own pipelines call the pipes that do the same job
_SPACY_NAMES = {"tagger": "crf_tagger", "morphologizer": "crf_tagger", "parser": "dep_parser"}
# Code for en_core_web may name these, which en_web has no need of.
_PASSED_OVER = {"en_web": ("tok2vec", "transformer", "textcat")}
_WHITESPACE = ([[{"IS_SPACE": True}]], {"TAG": "_SP", "POS": "SPACE"})


def bundled_config(name: str) -> Any:
    """Return the config of a bundled pipeline."""
    from spacy import util

    from .io.storage import MODELS

    if name not in BUNDLES:
        raise ClassicError(
            f"There is no bundled pipeline {name!r}, only {', '.join(map(repr, BUNDLES))}. "
            "Open one that you trained with spacy.load."
        )
    return util.load_config(MODELS / name / "config.cfg")


def load(name: str = "en", **kwargs: Any) -> "Language":
    """Return a bundled pipeline: "en", or "en_web" to stand in for en_core_web.

    The keywords are those of `spacy.load`. `exclude` may also name "vectors".
    """
    from spacy import util

    from . import __version__
    from .core.word_vectors import give_vectors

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
        others = (*_PASSED_OVER.get(name, ()), *(["vectors"] if option == "exclude" else ()))
        _check_pipes(option, (pipe for pipe in kwargs[option] if pipe not in others), pipes)
    _check_pipes("config", config["components"], [*pipes, *config["nlp"]["pipeline"]])
    title = name.replace("en", "classic", 1)
    meta = {"name": title, "version": __version__, "license": "CC BY-SA 4.0"}
    nlp = util.load_model_from_config(config, meta=meta, auto_fill=True, **kwargs)
    _point_to_weights(nlp, name)
    if "vectors" not in kwargs.get("exclude", ()) and not nlp.vocab.vectors.size:
        give_vectors(nlp.vocab)
    return nlp


def _point_to_weights(nlp: "Language", name: str) -> None:
    """A pipe that has no weights in the pipeline's own folder shares those of its language."""
    from .io.storage import MODELS

    pipe: Any
    for pipe_name, pipe in nlp.components:
        factory = nlp.get_pipe_meta(pipe_name).factory
        if factory == "attribute_ruler":  # it is there for users' rules, and warns if it has none
            pipe.add(*_WHITESPACE)
        elif (MODELS / name / factory).is_dir():
            pipe.bundle = name


def _check_pipes(option: str, names: Iterable[str], pipes: list[str]) -> None:
    """spaCy passes over a name that the pipeline does not have."""
    for name in names:
        if name not in pipes:
            meant = f"classic_{_SPACY_NAMES.get(name, name)}"
            advice = f"Here it is {meant!r}" if meant in pipes else f"It has {', '.join(pipes)}"
            raise ClassicError(f"`{option}` names {name!r}, which the pipeline lacks. {advice}.")
