"""A tree for every sentence: one that is too long, or has no parse, is parsed in pieces."""

import numpy as np

from .analysis import Analysis, Phrase, Query, including, shifted
from .model import TreebankModel

GLUE = "X"  # the Penn Treebank's label for what cannot be bracketed
PIECE_WORDS = 60

_PAUSES = dict.fromkeys([*".?!;:。；", "--", "—", "..."], 2) | dict.fromkeys(",)，、", 1)


def parse(model: TreebankModel, query: Query, max_length: int) -> tuple[Analysis, bool]:
    """Return a tree that has the required phrases, and whether it was made of pieces."""
    n = len(query.words)
    whole = _relaxing(model, query) if n <= max_length else None
    analysis = whole or _in_pieces(model, query, min(max_length, PIECE_WORDS))
    return with_constraints(query, analysis), whole is None


def with_constraints(query: Query, analysis: Analysis) -> Analysis:
    """Put on a tree those of the query's tags and labels that the grammar could not give it."""
    tags = [given or found for given, found in zip(query.tags, analysis.tags, strict=True)]
    return Analysis(tags, including(analysis.phrases, query.required, GLUE))


def _relaxing(model: TreebankModel, query: Query) -> Analysis | None:
    """If the grammar has no tree with these tags or labels, take one that they can be put on."""
    untagged = query._replace(tags=[""] * len(query.tags))
    unlabelled = untagged._replace(required=[p._replace(label="") for p in query.required])
    tries = [query]
    if any(query.tags):
        tries.append(untagged)
    if query.required:
        tries.append(unlabelled)
    return next(filter(None, map(model.best, tries)), None)


def _in_pieces(model: TreebankModel, query: Query, limit: int) -> Analysis:
    tags: list[str] = []
    phrases = [Phrase(0, len(query.words), GLUE)]
    waiting = _halves(query)
    while waiting:
        piece = waiting.pop()
        analysis = _relaxing(model, piece) if len(piece.words) <= limit else None
        if analysis is None and len(piece.words) > 1:
            waiting += _halves(piece)
            continue
        analysis = analysis or Analysis([model.lexicon.likeliest_tag(piece.words[0])], [])
        phrases += shifted(analysis.phrases, len(tags))
        tags += analysis.tags
    return Analysis(tags, phrases)


def _halves(query: Query) -> list[Query]:
    """Cut outside the required phrases, near the middle, at a pause if there is one. Last first."""
    n = len(query.words)
    if n == 1:
        return [query]
    cuts = np.arange(1, n)
    blocked = np.zeros(n + 1, int)
    for start, end, _ in query.required:
        if end - start < n:
            blocked[[start + 1, end]] += (1, -1) if end > start + 1 else 0
    distances = abs(cuts - n / 2)
    pauses = np.array([_PAUSES.get(word, 0) for word in query.words[:-1]]) * (distances <= n / 3)
    cut = int(cuts[np.lexsort((distances, -pauses, np.cumsum(blocked)[cuts]))[0]])
    return [query.piece(cut, n), query.piece(0, cut)]
