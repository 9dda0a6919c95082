"""The sentiment of labelled Docs, from their `cats`."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
from spacy.tokens import Doc
from spacy.training import Example

from ..core.training import TrainingData
from ..errors import ClassicError
from ..features.texts import Texts
from ..io.tables import to_number
from .fitting import RatedTexts
from .view import get_sentiment

SIGNS = {"positive": 1, "pos": 1, "negative": -1, "neg": -1, "neutral": 0, "neu": 0}


def rating(doc: Doc) -> float | None:
    """Return the best label's sign, or the label if it is a number. None where there is no label.

    A text that is as positive as it is negative, or is neither, is neutral.
    """
    if not doc.cats:
        return None
    label = max(doc.cats, key=doc.cats.__getitem__)
    if label.lower() in SIGNS and len(doc.cats) == 1:  # a single category may be denied
        return SIGNS[label.lower()] * (1 if doc.cats[label] >= 0.5 else -1)
    if label.lower() in SIGNS:
        best = {SIGNS.get(name.lower(), 0) for name, p in doc.cats.items() if p == doc.cats[label]}
        return sum(best) if doc.cats[label] else 0
    with suppress(ValueError):
        number = to_number(label)
        return number if doc.cats[label] else None
    raise ClassicError(
        f"The label {label!r} is no sentiment. Labels must be positive, negative and neutral, or "
        "numbers that rise from the worst to the best."
    )


def polarities(ratings: Sequence[float]) -> np.ndarray:
    """Scale ratings to run from -1 to 1. A scale with no negative numbers is neutral in its middle.

    Such a scale starts at 0 or 1, and ends at 5, 10 or 100 if its ratings lie just below that.
    """
    values = np.array(ratings, float)
    if values.min() >= 0:
        top = next((n for n in (5, 10, 100) if 0.8 * n <= values.max() <= n), values.max())
        top = values.max() if values.min() == 0 and values.max() == 4 else top
        values -= (float(values.min() >= 1) + top) / 2
    return values / (np.abs(values).max() or 1)


def rated_texts(texts: Texts, ratings: Sequence[float]) -> RatedTexts:
    """Return the texts with their ratings as polarities. The ratings must not all be equal."""
    if len(set(ratings)) < 2:
        raise ClassicError("A lexicon cannot be learned from texts that all have the same label.")
    return RatedTexts(texts, polarities(ratings))


def training_texts(data: TrainingData, columns: Sequence[str]) -> RatedTexts:
    """Return the examples that have a sentiment label, with these token attributes."""
    ratings = [rating(example.reference) for example in data.examples()]
    kept = [i for i, value in enumerate(ratings) if value is not None]
    if not kept:
        raise data.lacks("sentiment labels")
    texts = data.input_texts(columns).select(np.array(kept))
    return rated_texts(texts, [value for value in ratings if value is not None])


def score_sentiment(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the correlation with the labels, and the share of polar ones with the right sign."""
    rated = ((rating(eg.reference), eg.predicted) for eg in examples)
    pairs = [(value, get_sentiment(doc).score) for value, doc in rated if value is not None]
    if not pairs:
        return dict.fromkeys(["sentiment_acc", "sentiment_r"])
    gold, scores = polarities([value for value, _ in pairs]), np.array([s for _, s in pairs])
    right = (np.sign(gold) == np.sign(scores))[gold != 0]
    return {
        "sentiment_acc": float(right.mean()) if len(right) else 0.0,
        "sentiment_r": float(np.corrcoef(gold, scores)[0, 1]) if gold.std() * scores.std() else 0.0,
    }


def make_sentiment_scorer() -> Callable:
    """Return the scorer of `classic_sentiment`."""
    return score_sentiment
