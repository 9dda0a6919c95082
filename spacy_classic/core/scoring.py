"""Matching predicted words with gold ones, as the CoNLL 2018 evaluation (`udeval`) does."""

from collections.abc import Callable, Iterable
from difflib import SequenceMatcher
from itertools import accumulate, groupby
from typing import Any

import numpy as np
from spacy.scorer import PRFScore
from spacy.tokens import Doc, Token
from spacy.training import Example

from .words import form, is_word, multiword_spans

Extent = tuple[int, int]


def letter_offsets(doc: Doc) -> list[int]:
    """Where each token starts, and the last one ends, in the text without its whitespace."""
    return list(accumulate((len("".join(token.text.split())) for token in doc), initial=0))


def token_words(doc: Doc) -> dict[Extent, list[Token]]:
    """The words of each token, by where it starts and ends among the `letter_offsets`."""
    at, ends = letter_offsets(doc), {span.start: span.end for span in multiword_spans(doc)}
    result, end = {}, 0
    for token in doc:
        if token.i >= end and is_word(token):
            end = ends.get(token.i, token.i + 1)
            result[at[token.i], at[end]] = (
                list(doc[token.i : end]) if end > token.i + 1 else [token]
            )
    return result


def word_pairs(example: Example) -> list[tuple[Token | None, Token | None]]:
    """Every predicted word in order, with any gold word that it matches, and the other gold words.

    Words match if their extents are equal. Where either side has a multiword token, they match by
    their forms.
    """
    predicted, gold = sides = token_words(example.predicted), token_words(example.reference)
    fused = sorted(at for side in sides for at, words in side.items() if len(words) > 1)
    regions = np.zeros(max((end for _, end in fused), default=0), int)  # by letter, from 1
    for number, (start, end) in enumerate(fused, 1):
        regions[start:end] = regions[start] or number

    def region(extent: Extent) -> int:
        start, end = extent
        return regions[start] if end <= len(regions) and regions[start] == regions[end - 1] else 0

    def by_region(side: dict[Extent, list[Token]]) -> dict[int, list[Token]]:
        return {
            k: [word for at in group for word in side[at]]
            for k, group in groupby(side, region)
            if k
        }

    matches = {
        words[0].i: gold[at][0] for at, words in predicted.items() if at in gold and not region(at)
    }
    wanted = by_region(gold) if fused else {}
    for number, words in by_region(predicted).items() if fused else ():
        others = wanted.get(number, [])
        forms = ([form(word).lower() for word in side] for side in (words, others))
        for i, j, size in SequenceMatcher(None, *forms, autojunk=False).get_matching_blocks():  # type: ignore[call-overload]
            matches |= {words[i + k].i: others[j + k] for k in range(size)}
    found = {word.i for word in matches.values()}
    return [
        *((word, matches.get(word.i)) for words in predicted.values() for word in words),
        *((None, word) for words in gold.values() for word in words if word.i not in found),
    ]


def score_tokens(examples: Iterable[Example]) -> dict[str, float | None]:
    """The precision, recall and F1 of tokens, in which a multiword token is one, and of words."""
    tokens, words = PRFScore(), PRFScore()
    for example in (eg for eg in examples if not eg.reference.has_unknown_spaces):
        tokens.score_set(set(token_words(example.predicted)), set(token_words(example.reference)))
        for word, gold in word_pairs(example):
            is_found, is_gold = word is not None, gold is not None
            count(words, predicted=is_found, gold=is_gold, correct=is_found and is_gold)
    scores = {"token_acc": tokens.precision}  # as spaCy's tokenizer has it
    for name, score in (("token", tokens), ("word", words)):
        scores |= {f"{name}_{key}": value for key, value in score.to_dict().items()}
    return {key: value if len(tokens) else None for key, value in scores.items()}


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
