"""Tagging accuracy."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from spacy.training import Example

from ..core.scoring import score_attributes


def score_tags(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the accuracy of fine tags, parts of speech and morphological features."""
    attributes = {"tag_acc": "tag", "pos_acc": "pos", "morph_acc": "morph.key"}
    return score_attributes(examples, {key: attrgetter(name) for key, name in attributes.items()})


def make_tagger_scorer() -> Callable:
    """Return the scorer that is registered as `spacy_classic.TaggerScorer.v1`."""
    return score_tags
