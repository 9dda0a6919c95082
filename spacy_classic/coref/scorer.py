"""The scores of coreference over Examples."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..core.scoring import letter_offsets
from . import metrics
from .store import GROUP, get_mentions

Extent = tuple[int, int]


def score_coref(
    examples: Iterable[Example], *, singletons: bool | None = None, **kwargs: Any
) -> dict[str, Any]:
    """Return the scores of the examples' clusters. Partly marked Docs are scored as in GAP.

    By default, singletons count if the gold marks them.
    """
    pairs, gap = [], PRFScore()
    for example in (eg for eg in examples if GROUP in eg.reference.spans):
        key, response = _clusters(example.reference), _clusters(example.predicted)
        if example.reference.spans[GROUP].attrs.get("partial"):
            gap += _gap(example.reference, key, response)
        else:
            pairs.append((key, response))
    if singletons is None:
        singletons = metrics.has_singletons([len(cluster) for key, _ in pairs for cluster in key])
    totals = np.zeros((len(metrics.METRICS), 2, 2))
    for pair in pairs:
        totals += metrics.tallies(*([c for c in side if singletons or len(c) > 1] for side in pair))
    scores = {
        f"coref_{name}": value if pairs else None for name, value in metrics.scores(totals).items()
    }
    return scores | {"coref_gap_f": gap.fscore if len(gap) else None}


def make_coref_scorer(singletons: bool | None = None) -> Callable:
    """Return the scorer that the config names `spacy_classic.CorefScorer.v1`."""
    return partial(score_coref, singletons=singletons)


def _clusters(doc: Doc) -> list[list[Extent]]:
    at, clusters = letter_offsets(doc), defaultdict(list)
    for start, end, label in get_mentions(doc) if GROUP in doc.spans else ():
        clusters[label].append((at[start], at[end]))
    return list(clusters.values())


def _gap(gold: Doc, key: list[list[Extent]], response: list[list[Extent]]) -> PRFScore:
    """A name is found if a mention in the pronoun's cluster ends within it or starts with it."""
    (first, last), score = gold.spans[GROUP].attrs["partial"], PRFScore()
    anaphor = gold.char_span(first, last, alignment_mode="expand")
    assert anaphor is not None
    pronoun = tuple(letter_offsets(gold)[i] for i in (anaphor.start, anaphor.end))
    found = next((cluster for cluster in response if pronoun in cluster), [])
    for cluster in key:
        for start, end in (name for name in cluster if name != pronoun):
            is_found = any(start < j <= end or i == start for i, j in found)
            score.tp += is_found and pronoun in cluster
            score.fp += is_found and pronoun not in cluster
            score.fn += not is_found and pronoun in cluster
    return score
