"""The user's feature functions, which give a token further features."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import spacy
from numpy import ndarray

from ..core.batch import Batch
from ..core.words import is_word
from ..errors import ClassicError
from .window import BAG


def feature_columns(batches: Iterable[Batch], functions: Sequence[str]) -> dict[str, ndarray]:
    """Return the column of what these registered functions say of each word, if there are any."""
    if not functions:
        return {}
    return {BAG: np.concatenate([_bags(batch, functions) for batch in batches])}


def _bags(batch: Batch, names: Sequence[str]) -> ndarray:
    functions = list(map(_registered, names))
    words = (token for part in batch.docs for token in part if is_word(token))
    bags = (
        tuple(dict.fromkeys(text for name, f in functions for text in _texts(name, f(word))))
        for word in words
    )
    return np.fromiter(bags, object, len(batch.words))


def _registered(name: str) -> tuple[str, Callable]:
    if name not in spacy.registry.misc:
        raise ClassicError(
            f"The feature function {name!r} is not in spacy.registry.misc. Import the code that "
            "registers it, or name its file with --code."
        )
    return name, spacy.registry.misc.get(name)


def _texts(function: str, features: Any) -> Iterable[str]:
    if isinstance(features, Mapping):
        features = _from_mapping(features)
    elif isinstance(features, str) or not isinstance(features, Iterable):
        features = [features]
    for text in features:
        if not isinstance(text, str):
            raise ClassicError(
                f"The feature function {function!r} gave {text!r}. It must give strings, or a dict "
                "of strings, whole numbers and booleans. Round a real number into a few classes."
            )
        yield text


def _from_mapping(features: Mapping[str, Any]) -> Iterable[Any]:
    """Yield "name=value" for a string or a whole number, and "name" for True."""
    for name, value in features.items():
        value = value.item() if isinstance(value, np.generic) else value
        if value is True:
            yield name
        elif value is not None and value is not False:
            yield f"{name}={value}" if isinstance(value, str | int) else value
