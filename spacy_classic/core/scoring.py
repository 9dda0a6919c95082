"""Matching predicted words with gold ones, as the CoNLL 2018 evaluation (`udeval`) does."""

from collections.abc import Callable, Iterable
from typing import Any

from spacy.scorer import PRFScore
from spacy.tokens import Doc, Token
from spacy.training import Example

Extent = tuple[int, int]


def extents(doc: Doc) -> dict[Extent, Token]:
    """The words by where they start and end in the text without its whitespace."""
    result, start = {}, 0
    for token in doc:
        if end := len("".join(token.text.split())):
            result[start, start + end] = token
            start += end
    return result


def word_pairs(example: Example) -> list[tuple[Token | None, Token | None]]:
    """Every predicted word and every gold word, side by side where their extents are equal."""
    predicted, gold = extents(example.predicted), extents(example.reference)
    return [(predicted.get(extent), gold.get(extent)) for extent in predicted | gold]


def count(score: PRFScore, *, predicted: bool, gold: bool, correct: bool) -> None:
    """Add one word or span to the true and false positives and negatives."""
    score.tp += correct
    score.fp += predicted and not correct
    score.fn += gold and not correct


def score_attributes(
    examples: Iterable[Example],
    attributes: dict[str, Callable[[Token], Any]],
    *,
    unknown_is_right: bool = False,
) -> dict[str, float | None]:
    """The F1 of each attribute over words, which with gold tokens is its accuracy.

    A word without the gold value is left out, or counts as right. With no gold at all, None.
    """
    pairs = [pair for example in examples for pair in word_pairs(example)]
    scores: dict[str, float | None] = {}
    for key, get in attributes.items():
        score = PRFScore()
        for word, gold in pairs:
            if gold is None or get(gold) or unknown_is_right:
                correct = word is not None and gold is not None and get(gold) in (0, get(word))
                count(score, predicted=word is not None, gold=gold is not None, correct=correct)
        has_gold = any(gold is not None and get(gold) for _, gold in pairs)
        scores[key] = score.fscore if has_gold else None
    return scores
