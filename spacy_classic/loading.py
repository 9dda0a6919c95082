"""The bundled pipelines."""

from typing import TYPE_CHECKING, Any

from .errors import ClassicError

if TYPE_CHECKING:
    from spacy.language import Language


def bundled_config(name: str) -> Any:
    from spacy import util

    from .core.storage import MODELS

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
    overrides = util.dict_to_dot(kwargs.pop("config", {}), for_overrides=True)
    for setting, value in overrides.items():
        *sections, key = setting.split(".")
        block = config
        for section in sections:
            block = block.setdefault(section, {})
        block[key] = value
    meta = {"name": "classic", "version": __version__, "license": "CC BY-SA 4.0"}
    return util.load_model_from_config(config, meta=meta, auto_fill=True, **kwargs)
