"""Chunks derived from a constituency tree, by the conventions of CoNLL-2000.

A chunk is the part of a phrase up to its head that is no other chunk: "the old man" but not "of
the sea". An adjective phrase before a noun and an adverb between verbs melt into the chunk around
them, a chain of verb phrases is one chunk, and a possessive mark opens the chunk after it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import groupby

from .annotation import Segment

CHUNK_TYPES = ("NP", "VP", "PP", "ADJP", "ADVP", "SBAR", "PRT", "CONJP", "INTJ", "LST", "UCP")

_RENAMED = {"WHNP": "NP", "WHPP": "PP", "WHADJP": "ADJP", "WHADVP": "ADVP"}
_PUNCTUATION = (",", ".", ":", "``", "''", "-LRB-", "-RRB-", "HYPH", "NFP", "CC")
_VERBS = ("VB", "MD", "TO")
# The phrases that are only modifiers when they stand before the head of each kind.
_MODIFIERS = {
    "NP": ("ADJP", "ADVP", "UCP", "NML", "NX", "NAC", "QP", "VP", "PRN"),
    "ADJP": ("ADVP", "ADJP", "QP", "NML"),
    "ADVP": ("ADVP", "QP"),
}


@dataclass(eq=False)
class _Node:
    start: int
    end: int
    label: str
    children: list["_Node"] = field(default_factory=list)


def chunks_of(tags: Sequence[str], phrases: Iterable[tuple[int, int, str]]) -> list[Segment]:
    """Return the chunks of a sentence, given its tags and its phrases in pre-order."""
    owners: list[_Node | None] = [None] * len(tags)  # the phrase whose chunk each word is in
    around = [root := _Node(0, len(tags), "")]
    for start, end, label in phrases:
        while around[-1].end <= start:
            around.pop()
        around[-1].children.append(node := _Node(start, end, _RENAMED.get(label, label)))
        around.append(node)
    waiting: list[tuple[_Node, _Node | None]] = [(root, None)]
    while waiting:
        node, heir = waiting.pop()
        below = _descend(node, heir or node, tags)
        for i in _outside(node, [child for child, _ in below]):
            owners[i] = heir or node
        waiting += below
    for i, tag in enumerate(tags[:-1]):
        if tag == "POS":
            owners[i] = owners[i + 1] if getattr(owners[i + 1], "label", "") == "NP" else owners[i]
    chunks = []
    for owner, run in groupby(range(len(tags)), owners.__getitem__):
        words = [i for i in run if tags[i] not in _PUNCTUATION]
        if owner and words and (type := _type(owner, tags[words[0]])):
            chunks.append(Segment(words[0], words[-1] + 1, type))
    return chunks


def _descend(node: _Node, owner: _Node, tags: Sequence[str]) -> list[tuple[_Node, _Node | None]]:
    """The children that are not melted in, each with the phrase that its words go to."""
    direct = _outside(node, node.children)
    words = [i for i in direct if tags[i] not in _PUNCTUATION]
    head = words[-1] if words else -1
    if node.label != "VP":
        modifiers = _MODIFIERS.get(node.label, ())
        melts = {
            child
            for child in node.children
            if child.label in modifiers
            and (child.end <= head or child.label in ("NML", "NX", "QP"))
        }
        passes_on = node.label == "S" and owner is not node
        return [
            (child, owner if passes_on and child.label == "VP" else None)
            for child in node.children
            if child not in melts
        ]
    result: list[tuple[_Node, _Node | None]] = []
    chain_end = head + 1  # where the chain of verbs has got to
    for child, after in zip(node.children, [*node.children[1:], None], strict=False):
        verbal = child.label == "VP" or (child.label == "S" and _is_bare(child))
        before_verb = child.end <= head or (
            after and after.label == "VP" and child.start == chain_end
        )
        if child.label == "ADVP" and before_verb and (owner is not node or direct[0] < child.start):
            chain_end = max(chain_end, child.end)
        else:
            joins = verbal and child.start == (chain_end if words else node.start)
            result.append((child, owner if joins else None))
    return result


def _outside(node: _Node, children: Sequence[_Node]) -> list[int]:
    """The node's words that are in none of these."""
    edges = [
        node.start,
        *(edge for child in children for edge in (child.start, child.end)),
        node.end,
    ]
    return [i for gap in map(range, edges[::2], edges[1::2]) for i in gap]


def _is_bare(clause: _Node) -> bool:
    """Whether a clause has no subject: "wants [to go]"."""
    first = clause.children[0] if clause.children else None
    return first is not None and first.label == "VP" and first.start == clause.start


def _type(owner: _Node, tag: str) -> str | None:
    if owner.label in CHUNK_TYPES:
        return owner.label
    if owner.label in ("NML", "NX", "NAC", "QP"):
        return "NP"
    return "VP" if owner.label == "SINV" and tag.startswith(_VERBS) else None
