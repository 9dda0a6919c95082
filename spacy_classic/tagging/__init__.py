"""Part-of-speech taggers, and what other components need in order to build on them."""

from .crf import CRFTaggerSettings
from .hmm import HMMSettings
from .inputs import check_tag_inputs, kept_tagger, tag_scheme, tagged_batch, training_inputs
from .memm import MEMMSettings
from .neural import NeuralTagger
from .settings import LabellerSettings
from .taggers import CRFTagger, HMMTagger, MEMMTagger
from .tagset import Tag

__all__ = [
    "CRFTagger",
    "CRFTaggerSettings",
    "HMMSettings",
    "HMMTagger",
    "LabellerSettings",
    "MEMMSettings",
    "MEMMTagger",
    "NeuralTagger",
    "Tag",
    "check_tag_inputs",
    "kept_tagger",
    "tag_scheme",
    "tagged_batch",
    "training_inputs",
]
