"""The libraries of the extra `transformers`, which are imported only when they are needed."""

from importlib import import_module
from typing import Any

from ..errors import ClassicError


def library(name: str) -> Any:
    """Return a module of the extra, or raise an error that says how to install it."""
    try:
        return import_module(name)
    except ImportError:
        raise ClassicError(
            f"This needs the package {name.partition('.')[0]}. Install it with "
            '`pip install "spacy-classic[transformers]"`'
        ) from None
