"""How a passage's words and sentences match a question, as atoms of the ranker's features."""

from typing import Any, NamedTuple

import numpy as np
from numpy import ndarray

from ..lexical import Described, WordReader
from .candidates import Passage
from .questions import Question

ROLES = (
    "none",
    "type word",
    "next",
    "last",
    "previous",
    "earlier",
    "later",
    "last stop word",
    "stop word before",
    "next stop word",
    "stop word",
    "similar",
)
SIMILAR, DECAY, REACH = 0.72, 0.8, 12

_DECAYS = (DECAY ** np.arange(REACH)).astype(np.float32)


class Asked(NamedTuple):
    """A question, its words' description, and the role of each as a place in ROLES."""

    question: Question
    described: Described
    roles: ndarray


def prepare(question: Question, reader: WordReader) -> Asked:
    """Return a question as it is matched."""
    described, place, n = (
        reader.describe(question.words or [""]),
        question.place,
        len(question.words),
    )
    described.weight[place : place + len(question.asks.split())] = 0
    content, roles = np.flatnonzero(described.weight), np.full(max(n, 1), ROLES.index("stop word"))
    last = max((i for i in range(n) if question.words[i][0].isalnum()), default=0)
    stops = {
        "next stop word": question.after,
        "stop word before": place - 1,
        "last stop word": last,
    }
    for role, i in stops.items():
        roles[i : i + (i >= 0)] = ROLES.index(role)
    contents: dict[str, Any] = {
        "later": content,
        "earlier": content[content < place],
        "previous": content[content < place][-1:],
        "last": content[content > place][-1:],
        "next": content[content >= question.after][:1],
        "type word": [] if question.focus is None else [question.focus],
    }
    for role, chosen in contents.items():
        roles[chosen] = ROLES.index(role)
    return Asked(question, described, roles)


class Match:
    """`words` has atoms for each word, and `whole` those of the passage. Most are graded sums."""

    def __init__(self, passage: Passage, asked: Asked) -> None:
        own, theirs, n = passage.described, asked.described, len(passage)
        firsts, sentence, heads = passage.sentences.offsets[:-1], passage.sentence, passage.heads
        self.same = same = own.stem[:, None] == theirs.stem
        cosines = own.vector @ theirs.vector.T * (own.weight > 0)[:, None]
        near = np.maximum(
            same, np.where(cosines > SIMILAR, (cosines - 0.5) * 1.4, 0), dtype=np.float32
        )
        in_sentence = np.maximum.reduceat(near, firsts)
        # A word that many of the sentences have does not tell them apart.
        shares = theirs.weight / np.sqrt(in_sentence.sum(axis=0).clip(min=1))
        shares /= max(shares.sum(), 1e-6)
        self.weights = weights = (near * shares).max(axis=1)
        self.is_asked = same[:, theirs.weight > 0].any(axis=1)
        cover, exact = in_sentence @ shares, np.maximum.reduceat(same, firsts) @ shares
        pairs = np.zeros(n + 1, np.float32)  # the weight of the matching pair that ends at a word
        pairs[1:n] = ((same[:-1, :-1] & same[1:, 1:]) * (shares[:-1] + shares[1:] + 0.02)).max(
            axis=1, initial=0
        )
        paired = np.add.reduceat(pairs[:n], firsts)
        self.cover, self.paired, self.shares = cover, paired, shares
        total = cover + 0.3 * paired
        rivals = np.sort(np.append(total, [0]))
        lead = total - np.where(total == rivals[-1], rivals[-2], rivals[-1])
        roles = np.where(same, asked.roles, 99).min(axis=1)
        roles = np.where(roles < 99, roles, (weights > 0) * ROLES.index("similar"))
        spaced = np.arange(n) + REACH * (sentence + 1)  # so that no sum runs over a sentence's edge
        line = np.zeros(spaced[-1] + REACH + 2, np.float32)
        line[spaced] = weights
        self.left = np.convolve(line, _DECAYS)[spaced - 1]
        self.right = np.convolve(line, _DECAYS[::-1])[spaced + REACH]
        places, is_match = np.arange(n), weights > 0
        before = np.append([-1], np.maximum.accumulate(np.where(is_match, places, -1))[:-1])
        after = np.append(np.minimum.accumulate(np.where(is_match, places, n)[::-1])[-2::-1], [n])
        has_before, has_after = before >= passage.starts, after < passage.ends
        running = np.concatenate([[0], weights]).cumsum()
        is_inner = heads != places
        below = np.bincount(heads, weights * is_inner, n)
        further = np.bincount(heads, below * is_inner, n)
        up, up_twice = weights[heads] * is_inner, weights[heads[heads]] * is_inner * is_inner[heads]
        beside = (below[heads] - weights + 0.7 * (further[heads] - below)) * is_inner
        self.tree = (
            up + 0.7 * (up_twice + beside) + 0.4 * (below[heads[heads]] - up) * is_inner[heads]
        )
        focus = asked.question.focus
        is_focus = roles == ROLES.index("type word")
        self.words = {
            "role": roles,
            "cover": (cover * 12)[sentence],
            "exact": (exact * 8)[sentence],
            "paired": _graded(paired)[sentence],
            "lead": (np.clip(lead * 10, -6, 5) + 7)[sentence],
            "rank": (total[:, None] < rivals[-4:]).sum(axis=1)[sentence],
            "cover_before": (np.append([0], cover[:-1]) * 5)[sentence],
            "new_before": _graded(
                np.append([0], (in_sentence[:-1] - in_sentence[1:]).clip(min=0) @ shares)
            )[sentence],
            "left": _graded(self.left),
            "right": _graded(self.right),
            "all_left": _graded(running[:-1] - running[passage.starts]),
            "all_right": _graded(running[passage.ends] - running[1:]),
            "pair_left": _graded(np.append([0], pairs[: n - 1])),
            "pair_right": _graded(np.append(pairs[2:], [0])[:n]),
            "gap_left": _distance(places - before) * has_before,
            "gap_right": _distance(after - places) * has_after,
            "role_left": roles[before] * has_before,
            "role_right": roles[after.clip(max=n - 1)] * has_after,
            "head_role": roles[heads] * is_inner,
            "grand_role": roles[heads[heads]] * is_inner[heads],
            "below": _graded(below + 0.7 * further),
            "beside": _graded(beside),
            "tree": _graded(self.tree),
            "has_type_word": np.bincount(heads, is_focus * is_inner, n) > 0,
            "fit": np.zeros(n) if focus is None else cosines[:, focus].clip(min=0) * 9 + 1,
            "likeness": (cosines * (theirs.weight > 0)).max(axis=1).clip(min=0) * 8,
        }
        self.whole = {
            "best_cover": cover.max() * 12,
            "best_paired": _graded(paired.max()),
            "missing": (theirs.weight @ ~same.any(axis=0)).clip(max=5) * 2,
            "found": in_sentence.max(axis=0) @ shares * 12,
            "n_keywords": min(np.count_nonzero(theirs.weight), 8),
        }


def _graded(shares: ndarray) -> ndarray:
    """Steps that are finer near 0."""
    return np.ceil(np.sqrt(np.clip(shares, 1e-4, 1.2)) * 8 - 0.1)


def _distance(words: ndarray) -> ndarray:
    return np.minimum(words, np.minimum(3 + words // 3, 8))
