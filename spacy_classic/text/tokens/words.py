"""From tokens to words: the pieces of multiword tokens, and the norms of special cases."""

from collections.abc import Callable, Mapping, Sequence
from itertools import accumulate
from operator import add
from typing import NamedTuple

from ...core.words import Multiword
from .multiwords import Split
from .special_cases import Case


class Words(NamedTuple):
    """What a Doc is made from. The norms come with their words' places."""

    texts: list[str]
    spaces: list[bool]
    multiwords: Sequence[Multiword] = ()
    norms: Sequence[tuple[int, str]] = ()


def special_norms(tokens: Words, cases: Sequence[tuple[list[int], Case]]) -> dict[int, str]:
    """Return the norm, or "", of each token of a special case, by its place."""
    norms = {at: norm for cuts, case in cases for at, (_, norm) in zip(cuts, case, strict=False)}
    starts = accumulate(map(add, map(len, tokens.texts[:-1]), tokens.spaces), initial=0)
    return {i: norms[start] for i, start in enumerate(starts) if start in norms}


def with_words(
    tokens: Words,
    splits: Mapping[int, Split],
    special: Mapping[int, str],
    usual_norms: Callable[[str, list[str]], list[str]],
) -> Words:
    """Put words in the place of each multiword token, unless it is of a special case."""
    texts: list[str] = []
    spaces: list[bool] = []
    multiwords, norms, done = [], [], 0
    for i in sorted({*splits, *special}):
        texts += tokens.texts[done:i]
        spaces += tokens.spaces[done:i]
        token, is_spaced, first, done = tokens.texts[i], tokens.spaces[i], len(texts), i + 1
        pieces, forms = Split(None, []) if i in special else splits[i]
        if not pieces and is_spaced and len(forms) == len(token) + 1:
            pieces, is_spaced = [*token, " "], False
        if pieces:
            multiwords.append(Multiword(first, first + len(pieces), forms))
        found = usual_norms(token, pieces) if pieces else [special.get(i, "")]
        norms += [(place, norm) for place, norm in enumerate(found, first) if norm]
        texts += pieces or [token]
        spaces += [False] * (len(texts) - first - 1) + [is_spaced]
    return Words(texts + tokens.texts[done:], spaces + tokens.spaces[done:], multiwords, norms)
