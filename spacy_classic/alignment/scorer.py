"""The alignment error rate (Och and Ney 2003), for links A, sure links S and possible links P.

    precision = |A & P| / |A|     recall = |A & S| / |S|
    AER = 1 - (|A & P| + |A & S|) / (|A| + |S|)

P includes S, and the sizes are summed over all pairs.
"""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.training import Example

from . import view
from .view import Link


def error_rate(
    pairs: Iterable[tuple[Iterable[Link], Iterable[Link], Iterable[Link]]],
) -> dict[str, Any]:
    """Return the AER, F, precision and recall of each pair's found, sure and possible links."""
    n_found = n_sure = allowed = recalled = 0
    for links in pairs:
        found, sure, possible = map(set, links)
        n_found, n_sure = n_found + len(found), n_sure + len(sure)
        allowed, recalled = allowed + len(found & (sure | possible)), recalled + len(found & sure)
    accuracy = (allowed + recalled) / max(n_found + n_sure, 1)
    scores = {
        "align_aer": 1 - accuracy,
        "align_f": accuracy,
        "align_p": allowed / max(n_found, 1),
        "align_r": recalled / max(n_sure, 1),
    }
    return scores if n_sure or allowed else dict.fromkeys(scores)


def score_links(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Score the predicted links of the examples that have gold ones."""
    return error_rate(
        (_on_gold_tokens(example), sure, view.get_links(example.reference, "possible") or ())
        for example in examples
        if (sure := view.get_links(example.reference)) is not None
    )


def make_alignment_scorer() -> Callable:
    """Return `score_links`, for the registry of scorers."""
    return score_links


def _on_gold_tokens(example: Example) -> list[Link]:
    links, gold_tokens = view.get_links(example.predicted) or (), example.alignment.x2y
    return [(int(k), j) for i, j in links for k in gold_tokens[i]]
