"""Part-of-speech taggers."""

from .component import CRFTagger, HMMTagger, Tagger
from .crf import CRFTaggerSettings
from .hmm import HMMSettings
from .tagset import Tag

__all__ = ["CRFTagger", "CRFTaggerSettings", "HMMSettings", "HMMTagger", "Tag", "Tagger"]
