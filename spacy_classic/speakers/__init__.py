"""Quotations, and who speaks them."""

from .component import Speakers

__all__ = ["Speakers"]
