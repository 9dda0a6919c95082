"""Part-of-speech taggers, and what other components need in order to build on them."""

from .crf import CRFTaggerSettings
from .hmm import HMMSettings
from .inputs import TagReader, TagReaderState, tag_scheme, tagged_batch, training_inputs
from .memm import MEMMSettings
from .neural import NeuralTagger
from .taggers import CRFTagger, HMMTagger, MEMMTagger
from .tagset import Tag

__all__ = [
    "CRFTagger",
    "CRFTaggerSettings",
    "HMMSettings",
    "HMMTagger",
    "MEMMSettings",
    "MEMMTagger",
    "NeuralTagger",
    "Tag",
    "TagReader",
    "TagReaderState",
    "tag_scheme",
    "tagged_batch",
    "training_inputs",
]
