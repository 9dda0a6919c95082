"""Scoring a pipeline's translations."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from spacy.training import Example

from ..alignment.view import get_target
from .bleu import BleuReference, bleu
from .view import get_translated_words


def score_bleu(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the corpus BLEU of the examples that have a target and a translation."""
    counts = [
        BleuReference(" ".join(target).split()).counts(words)
        for example in examples
        if (target := get_target(example.reference))
        and (words := get_translated_words(example.predicted)) is not None
    ]
    return {"bleu": float(bleu(np.sum(counts, axis=0))) if counts else None}


def make_bleu_scorer() -> Callable:
    """Return `score_bleu`, for the registry of scorers."""
    return score_bleu
