"""The things that a review talks about, and the opinion on each."""

from .component import AspectFinder, AspectSettings
from .summary import Order, Summary

__all__ = ["AspectFinder", "AspectSettings", "Order", "Summary"]
