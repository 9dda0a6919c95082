"""How well aspects are found, whatever their labels, and how many of those get the right one."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.training import Example

from ..spans import Layer, by_characters, has_layer


def score_aspects(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return precision, recall and F1 of the spans, and the accuracy of the right ones' labels."""
    terms, right = PRFScore(), 0
    for example in (eg for eg in examples if has_layer(eg.reference, Layer.aspects)):
        found, gold = (
            {segment[:2]: segment.label for segment in by_characters(doc, Layer.aspects)[0]}
            for doc in (example.predicted, example.reference)
        )
        terms.score_set(set(found), set(gold))
        right += len(found.items() & gold.items())
    scores = {f"spans_aspects_{name}": value for name, value in terms.to_dict().items()}
    scores["aspect_polarity_acc"] = right / max(terms.tp, 1)
    return scores if len(terms) else dict.fromkeys(scores)


def make_aspect_scorer() -> Callable:
    """Return the scorer of `classic_aspects`."""
    return score_aspects
