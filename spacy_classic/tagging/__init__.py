"""Part-of-speech taggers, and what other components need in order to build on them."""

from .baum_welch import expected_counts
from .crf import CRFTaggerSettings
from .hmm import HMMSettings
from .hmm_tables import UNKNOWN, TableHMM
from .inputs import TagReader, TagReaderState, tag_scheme, tagged_batch, training_inputs
from .memm import MEMMSettings
from .neural import NeuralTagger
from .taggers import CRFTagger, HMMTagger, MEMMTagger
from .tagset import Tag

__all__ = [
    "UNKNOWN",
    "CRFTagger",
    "CRFTaggerSettings",
    "HMMSettings",
    "HMMTagger",
    "MEMMSettings",
    "MEMMTagger",
    "NeuralTagger",
    "TableHMM",
    "Tag",
    "TagReader",
    "TagReaderState",
    "expected_counts",
    "tag_scheme",
    "tagged_batch",
    "training_inputs",
]
