"""The classic models of NLP as spaCy components.

spaCy imports this package in every program, and the `align` command runs without spaCy, so it
imports next to nothing itself.
"""

from .errors import ClassicError
from .extensions import register_extensions
from .loading import load

__version__ = "0.2.0"

__all__ = ["ClassicError", "load", "register_extensions"]
