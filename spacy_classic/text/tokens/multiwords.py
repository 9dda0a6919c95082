"""The words of multiword tokens: a logistic regression accepts or refuses each analysis.

A first one reads only the token and its stem, so it is asked once for each spelling. Where it is in
doubt, a second reads the neighbours too, and the best analysis wins if its score is above 0. In
training, each tenth of the data sees the lexicons of the other nine, so that the weights learn to
judge tokens that are new.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache
from itertools import accumulate, compress, count, pairwise, repeat
from math import inf
from typing import Annotated, NamedTuple

import numpy as np
from numpy import ndarray

from ...features import spelling
from ...io.schema import Array
from .analyses import BETWEEN, LONGEST, Analyser, Lexicons, fold, learn_lexicons, productive_rules
from .gold import GoldToken, Paragraph, folds
from .pieces import share_spelling

HOPELESS, SURE = -4.0, 3.0  # the scores of a token alone, between which its neighbours are asked
L1, L2 = 0.02, 1.0
PRUNE = 0.005
REMEMBERED = 100_000


class MultiwordState(Lexicons):
    """The lexicons, and the features' weights in the two regressions."""

    features: list[str]
    weights: Annotated[ndarray, Array(np.float32, 2, "features")]


class Split(NamedTuple):
    """A token's pieces, if it has letters enough, and its words' forms if they are not those."""

    pieces: list[str] | None
    forms: list[str]


class Reading(NamedTuple):
    """An analysis of a token, with its score but for the neighbours, and the name of its rule."""

    split: Split
    score: float
    rule: str


class Multiwords:
    """A trained model of multiword tokens."""

    def __init__(self, state: MultiwordState, lang: str) -> None:
        self._lang, self._analyser = lang, Analyser(state, lang)
        self._alone, self._in_context = (
            dict(zip(state["features"], row, strict=True)) for row in state["weights"].tolist()
        )
        self._readings = lru_cache(REMEMBERED)(self._read)
        self._is_idle = not state["analyses"]

    def splits(self, tokens: list[str]) -> dict[int, Split]:
        """Return the words of each multiword token among these, by its place."""
        splits = {}
        for i in () if self._is_idle else compress(count(), map(self._readings, tokens)):
            best = 0.0
            for split, score, rule in self._readings(tokens[i]):
                if score < inf:
                    score += _score(self._in_context, self._analyser.context(tokens, i, rule))
                if score > best:
                    splits[i], best = split, score
        return splits

    def _read(self, token: str) -> list[Reading]:
        """The analyses that have a chance. If one is sure, its score is infinite."""
        if not self._analyser.may_split(token):
            return []
        scored = [(_score(self._alone, a.features), a) for a in self._analyser.analyses(token)]
        likely = [(score, analysis) for score, analysis in scored if score > HOPELESS]
        return [
            Reading(
                self._further(_split(token, words.split(BETWEEN), self._lang)),
                inf if score > SURE and len(likely) == 1 else _score(self._in_context, features),
                rule,
            )
            for score, (words, rule, features) in likely
        ]

    def _further(self, split: Split) -> Split:
        """The first piece may surely be several words itself, as in "couldn't've"."""
        if split.pieces and not split.forms:
            for (pieces, forms), score, _ in self._readings(split.pieces[0]):
                if pieces and not forms and score == inf:
                    return Split([*pieces, *split.pieces[1:]], [])
        return split


def _score(weights: dict[str, float], features: Iterable[str]) -> float:
    return sum(map(weights.get, features, repeat(0.0)))


def fit_multiwords(paragraphs: Sequence[Paragraph], lang: str) -> MultiwordState:
    """Learn which tokens are split, and into what."""
    parts = folds(_without_typos(paragraphs, lang))
    counts = [Counter(_row(token, lang) for p in part for token in p) for part in parts]
    total = sum(counts, Counter())
    rules = productive_rules(total)
    rows, answers = [], []
    for part, held_out in zip(parts, counts, strict=True):
        analyser = Analyser(learn_lexicons(total - held_out, rules), lang)
        analyses = cache(analyser.analyses)
        for paragraph in part:
            texts = [token.text for token in paragraph]
            for i, token in enumerate(paragraph):
                for words, rule, features in (
                    analyses(token.text) if len(token.text) <= LONGEST else ()
                ):
                    rows.append((features, analyser.context(texts, i, rule)))
                    answers.append(words == _row(token, lang)[1])
    if len(set(answers)) < 2:  # with nothing to learn from, the tokens that were seen are trusted
        return {**learn_lexicons(total, []), "features": ["bias"], "weights": np.ones((2, 1), "f")}
    alone = _regression([features for features, _ in rows], answers)
    in_context = _regression([features + around for features, around in rows], answers)
    features = sorted(alone | in_context)
    weights = np.array([[w.get(name, 0) for name in features] for w in (alone, in_context)], "f")
    return {**learn_lexicons(total, rules), "features": features, "weights": weights}


def _regression(rows: list[list[str]], answers: list[bool]) -> dict[str, float]:
    from ...features.document_terms import presence_matrix  # these import scipy, which is slow
    from ...linear.classifiers import ClassifierSettings, fit_scores

    X, features = presence_matrix(rows)
    Y, settings = np.array(answers, float)[:, None], ClassifierSettings(l1=L1, l2=L2)
    W, b = fit_scores(X, Y, settings, exclusive=False)
    weights = W[:, 0]
    weights[features.index("bias")] += b[0]
    return {name: w for name, w in zip(features, weights.tolist(), strict=True) if abs(w) > PRUNE}


def _without_typos(paragraphs: Sequence[Paragraph], lang: str) -> list[Paragraph]:
    """Keep "dont" for "don't", which is common and is no word, but not "its" for "it's"."""
    tokens = [token for paragraph in paragraphs for token in paragraph]
    words = {fold(token.text, lang) for token in tokens if len(token.words) == 1}
    typos = Counter(fold(token.text, lang) for token in tokens if token.is_typo)
    doubtful = {typo for typo, n in typos.items() if n == 1 or typo in words}
    return [
        [t for t in p if not (t.is_typo and fold(t.text, lang) in doubtful)] for p in paragraphs
    ]


def _row(token: GoldToken, lang: str) -> tuple[str, str, str]:
    return fold(token.text, lang), fold(BETWEEN.join(token.words), lang), token.pos


def _split(token: str, words: list[str], lang: str) -> Split:
    """Give the words the token's letter case."""
    folded = fold(token, lang)
    if "".join(words) == folded and len(folded) == len(token):
        cuts = accumulate(map(len, words), initial=0)
        return Split([token[start:end] for start, end in pairwise(cuts)], [])
    if len(token) > 1 and token.isupper():
        words = ["".join(spelling.capitalize(c, lang) for c in word) for word in words]
    elif token[0].isupper():
        words = [spelling.capitalize(words[0], lang), *words[1:]]
    return Split(share_spelling(token, words), words)
