"""Attachment scores as `udeval` counts them: punctuation included, relation subtypes ignored."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Token
from spacy.training import Example

from ..core.scoring import count, word_pairs
from .arcs import NO_RELATION


def score_arcs(examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
    """Return the unlabelled and labelled attachment scores, and those of each relation."""
    unlabelled, labelled = PRFScore(), PRFScore()
    by_relation: dict[str, PRFScore] = defaultdict(PRFScore)
    for example in examples:
        if not example.reference.has_annotation("DEP"):
            continue
        pairs = word_pairs(example)
        to_gold = {word.i: gold.i for word, gold in pairs if word is not None and gold is not None}
        for word, gold in pairs:
            found, wanted = _relation(word), _relation(gold)
            if gold is not None and not wanted:
                continue
            attached = word is not None and gold is not None and bool(found)
            attached = attached and to_gold.get(word.head.i) == gold.head.i  # type: ignore[union-attr]
            right = attached and found == wanted
            count(unlabelled, predicted=word is not None, gold=gold is not None, correct=attached)
            if wanted == NO_RELATION:
                continue
            count(labelled, predicted=word is not None, gold=gold is not None, correct=right)
            for name in {found, wanted} - {""}:
                count(
                    by_relation[name], predicted=name == found, gold=name == wanted, correct=right
                )
    scores = {
        "dep_uas": unlabelled.fscore,
        "dep_las": labelled.fscore,
        "dep_las_per_type": {name: by_relation[name].to_dict() for name in sorted(by_relation)},
    }
    return scores if len(unlabelled) else dict.fromkeys(scores)


def make_parser_scorer() -> Callable:
    """Return the scorer that is registered as `spacy_classic.ParserScorer.v1`."""
    return score_arcs


def _relation(word: Token | None) -> str:
    return "" if word is None else word.dep_.lower().partition(":")[0]
