"""thinc layers, written against `ops.xp`, and the base of the components that train them."""

from .component import NeuralChain, NeuralLabeller

__all__ = ["NeuralChain", "NeuralLabeller"]
