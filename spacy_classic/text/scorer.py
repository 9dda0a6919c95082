"""Sentence F1 and lemma accuracy, as `udeval` counts them."""

from collections.abc import Callable, Iterable
from itertools import accumulate, pairwise
from operator import attrgetter
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc
from spacy.training import Example

from ..core.scoring import Extent, score_attributes


def score_sentences(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the precision, recall and F1 of whole sentences."""
    score = PRFScore()
    for example in examples:
        if example.reference.has_annotation("SENT_START"):
            score.score_set(_sentences(example.predicted), _sentences(example.reference))
    scores = {"sents_p": score.precision, "sents_r": score.recall, "sents_f": score.fscore}
    return scores if len(score) else dict.fromkeys(scores)


def score_lemmas(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the accuracy of lemmas."""
    return score_attributes(examples, {"lemma_acc": attrgetter("lemma")}, unknown_is_right=True)


def make_senter_scorer() -> Callable:
    """Return the scorer that is registered as `spacy_classic.SenterScorer.v1`."""
    return score_sentences


def make_lemma_scorer() -> Callable:
    """Return the scorer that is registered as `spacy_classic.LemmaScorer.v1`."""
    return score_lemmas


def _sentences(doc: Doc) -> set[Extent]:
    lengths = (len("".join(sent.text.split())) for sent in doc.sents)
    return set(pairwise(accumulate(filter(None, lengths), initial=0)))
