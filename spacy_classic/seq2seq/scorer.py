"""Scoring a pipeline's summaries by ROUGE, which the package rouge-score counts."""

import re
import sys
from collections.abc import Callable, Iterable
from statistics import fmean
from types import SimpleNamespace
from typing import Any

from spacy.training import Example

from ..alignment.view import get_target
from ..translation import get_translation

KINDS = ("rouge1", "rouge2", "rougeL")


def rouge(pairs: Iterable[tuple[str, str]]) -> dict[str, float | None]:
    """Return the mean F1 of summaries, each after its reference, on words in lower case."""
    from rouge_score.rouge_scorer import RougeScorer

    words = SimpleNamespace(tokenize=lambda text: re.findall(r"[^\W_]+", text.lower()))
    score = RougeScorer(KINDS, tokenizer=words).score  # its own tokenizer keeps only ASCII
    scores = [score(reference, summary) for reference, summary in pairs]
    return {kind: fmean(s[kind].fmeasure for s in scores) if scores else None for kind in KINDS}


def score_rouge(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return ROUGE for the examples that have a target and a summary."""
    pairs = [
        (" ".join(target), summary)
        for example in examples
        if (target := get_target(example.reference))
        and (summary := get_translation(example.predicted)) is not None
    ]
    try:
        return rouge(pairs)
    except ImportError:  # this comes after the training, which must not be lost for it
        print('Warning: for ROUGE, `pip install "spacy-classic[rouge]"`.', file=sys.stderr)
        return dict.fromkeys(KINDS)


def make_rouge_scorer() -> Callable:
    """Return `score_rouge`, for the registry of scorers."""
    return score_rouge
