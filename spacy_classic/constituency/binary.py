"""Trees in the binary form that grammars are learned from.

A chain of phrases over the same words becomes one node. A phrase with many children grows from
its head child through partial nodes, first to the right and then to the left. The grammars note
which labels each symbol stands for, so a derivation gives back the original phrases exactly.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from .analysis import Analysis, Phrase

ROOT = ""  # the label of the phrase that joins several top nodes
MAX_HISTORY = 5

HeadChooser = Callable[[str, Sequence[str]], int]


@dataclass(slots=True, eq=False)
class Node:
    """A node of a binarised tree, over the words start:end."""

    start: int
    end: int
    category: str  # a word's tag, or the label of the phrase whose children are joined here
    chain: tuple[str, ...] = ()  # the labels of the phrases over these words, outermost first
    children: tuple["Node", ...] = ()  # none or two
    head: int = 0  # the position of the head word
    parent: str = ROOT  # the label of the phrase around the chain, or around a partial's phrase
    outside: tuple[str, ...] = ()  # a partial node's missing siblings, the next to join first

    @property
    def label(self) -> str:
        """The outermost label over these words."""
        return self.chain[0] if self.chain else self.category

    @property
    def is_partial(self) -> bool:
        """Whether it joins only some of a phrase's children."""
        return bool(self.children) and not self.chain


def leftmost(label: str, children: Sequence[str]) -> int:
    """Choose every phrase's first child as its head."""
    return 0


def binarize(analysis: Analysis, choose_head: HeadChooser = leftmost) -> list[Node]:
    """Return the nodes of a tree's binary form, each after its children."""
    nodes = [Node(i, i + 1, tag, head=i) for i, tag in enumerate(analysis.tags)]
    tops = dict(enumerate(nodes))  # the nodes that have no parent yet, by their first word
    partials: dict[Node, list[Node]] = {}
    for start, end, label in reversed([Phrase(0, len(nodes), ROOT), *analysis.phrases]):
        children = [tops.pop(start)]
        while children[-1].end < end:
            children.append(tops.pop(children[-1].end))
        if len(children) > 1:
            joined = _join(children, label, choose_head(label, [c.label for c in children]))
            nodes += joined
            partials[joined[-1]] = joined[:-1]
            for child in children:
                child.parent = label
        top = tops[start] = nodes[-1] if len(children) > 1 else children[0]
        if label != ROOT or len(children) > 1:
            top.chain = (label, *top.chain)
    for whole, parts in partials.items():
        for part in parts:
            part.parent = (whole.parent, *whole.chain)[-2]
    return nodes


def _join(children: list[Node], label: str, head: int) -> list[Node]:
    modifiers = [*children[head + 1 :], *reversed(children[:head])]
    inner, joined = children[head], []
    names = [("<" if m.start < inner.start else ">") + m.label for m in modifiers]
    for i, modifier in enumerate(modifiers, 1):
        pair = (modifier, inner) if modifier.start < inner.start else (inner, modifier)
        inner = Node(pair[0].start, pair[1].end, label, (), pair, inner.head)
        inner.outside = tuple(names[i : i + MAX_HISTORY])
        joined.append(inner)
    return joined
