"""Tagging accuracy."""

from collections.abc import Callable, Iterable
from operator import attrgetter
from typing import Any

from spacy.training import Example

from ..core.scoring import score_attributes


def score_tags(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    return score_attributes(examples, {"tag_acc": attrgetter("tag"), "pos_acc": attrgetter("pos")})


def make_tagger_scorer() -> Callable:
    return score_tags
