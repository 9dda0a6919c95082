"""thinc layers, written against `ops.xp`, and the bases of the components that train them."""

from .component import NeuralComponent, gold_words
from .labeller import NeuralChain, NeuralLabeller

__all__ = ["NeuralChain", "NeuralComponent", "NeuralLabeller", "gold_words"]
