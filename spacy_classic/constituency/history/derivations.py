"""Trees as sequences of decisions, in the manner of Sagae and Lavie (2005).

    SHIFT y    push the next word, under the chain of phrases y, which may be empty
    LEFT y     join the top two nodes of the stack as y, with the head on the right
    RIGHT y    the same, with the head on the left

A label y is a chain of phrases over the same words, or a part of a phrase that is still to grow
from its head. Every tree of n words thus takes 2n - 1 decisions, which lets a beam compare them
step by step. And every such sequence gives a tree, since parts are simply left out of it.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from ...dependency import LEFT, MOVES, RIGHT, SHIFT
from ..analysis import Analysis
from ..binary import ROOT, HeadChooser, binarize

WORDS_FOR_A_CHAIN = 20_000  # a chain of phrases must occur more than once in so many words

Label = tuple[str, ...]  # a part has ROOT before its phrase's label
Decision = tuple[int, Label]


def derivation(analysis: Analysis, heads: HeadChooser) -> list[Decision]:
    """Return the decisions that build a tree."""
    decisions: list[Decision] = []
    waiting = binarize(analysis, heads)[-1:]
    while waiting:
        node = waiting.pop()
        move = SHIFT if not node.children else RIGHT if node.children[0].head == node.head else LEFT
        decisions.append((move, (ROOT, node.category) if node.is_partial else node.chain))
        waiting += node.children
    return decisions[::-1]


def number_actions(derivations: Sequence[list[Decision]]) -> tuple[list[Label], ndarray, ndarray]:
    """Return the labels, commonest first; int32[actions, 2], each a move and a label's number;
    and the actions of the derivations, each of which takes up twice its number of words.

    A rare chain is cut down to its innermost phrase.
    """
    counts = Counter(decision for decisions in derivations for decision in decisions)
    rare = counts.total() // (2 * WORDS_FOR_A_CHAIN)
    kept = {
        (move, label): (move, label if n > rare or label[:1] == (ROOT,) else label[-1:])
        for (move, label), n in counts.items()
    }
    uses = Counter[Label]()
    for decision, (_, label) in kept.items():
        uses[label] += counts[decision]
    labels = list(dict.fromkeys([(), *sorted(uses, key=lambda label: (-uses[label], label))]))
    pairs = {decision: (move, labels.index(label)) for decision, (move, label) in kept.items()}
    actions = sorted({(SHIFT, 0), *pairs.values()})
    numbers = {decision: actions.index(pair) for decision, pair in pairs.items()}
    taken = [a for decisions in derivations for a in (*map(numbers.__getitem__, decisions), 0)]
    return labels, np.array(actions, np.int32), np.array(taken, np.int32)


def phrases_of(label: Sequence[str], *, is_last: bool) -> list[str]:
    """Return the phrases that a label stands for. A part that is left at the end is a phrase."""
    is_part = ROOT in label[:1]
    return [] if is_part and not is_last else [name for name in label if name != ROOT]


def label_name(label: Sequence[str]) -> str:
    """Write a label for a reader: "S+VP" for a chain, and "NP…" for a part."""
    return "+".join(phrases_of(label, is_last=True)) + "…" * (ROOT in label[:1])


def action_name(move: int, label: Sequence[str]) -> str:
    """Write an action for a reader."""
    return f"{MOVES[move]} {label_name(label)}".strip()
