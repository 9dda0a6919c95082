"""MASC's trees, in the conventions of GUM's, so that one grammar can learn from both.

Markup, traces and speakers' false starts are dropped. Noun phrases are flat, without NML; what
stands in brackets is a PRN; and a quotation mark's tag says whether it opens or closes.
"""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from spacy_classic.constituency import brackets
from spacy_classic.constituency.steps import CLOSE, Open

FOLDER = Path(__file__).parents[1] / "assets" / "masc" / "trees"

_DROPPED = ("-NONE-", "CODE", "SU", "IP", "RS", "D")
_FLATTENED = ("NML", "REF", "EQUA")
_TAGS = {"PRO$": "PRP$", "HVS": "VBZ", "BES": "VBZ", "XXX": "XX", "'": '"'}
_BRACKETS = {
    "(": ("-LRB-", ["-LRB-"]),
    ")": ("-RRB-", ["-RRB-"]),
    **dict.fromkeys(["[", "<bracket>"], ("-LRB-", ["["])),
    **dict.fromkeys(["]", "<$$bracket>"], ("-RRB-", ["]"])),
}
_PHRASES = {
    *("S", "SBAR", "SBARQ", "SINV", "SQ", "FRAG", "RRC", "PRN", "PRT", "INTJ", "LST", "NAC", "X"),
    *("NP", "VP", "PP", "QP", "ADJP", "ADVP", "CONJP", "UCP", "WHNP", "WHPP", "WHADJP", "WHADVP"),
    *_FLATTENED,
}
_CATEGORY = re.compile(r"-\w+-$|.?[^-=|]*")


class Node(NamedTuple):
    """A phrase with its children, or a tag with its word."""

    label: str
    children: list

    def __str__(self) -> str:
        return f"({self.label} {' '.join(map(str, self.children))})"


def masc_trees(split: str) -> Iterator[str]:
    """Yield each tree of a split in brackets. One in a hundred is malformed, and is left out."""
    for path in sorted((FOLDER / split).glob("*/*.mrg")):
        for text in re.split(r"\n(?=\()", path.read_text("utf-8")):
            with suppress(ValueError):
                root = _nested(brackets.read_one(text))
                quotes = cycle(["``", "''"])
                tops = [top for child in root.children for top in _converted(child, quotes)]
                yield from [str(Node("ROOT", _with_parentheticals(tops)))] if tops else ()


def _nested(steps: list) -> Node:
    stack = [Node("", [])]
    for step in steps:
        if isinstance(step, Open):
            stack.append(Node(_CATEGORY.match(step.label)[0], []))
        else:
            child = stack.pop() if step is CLOSE else step
            stack[-1].children.append(child)
    return stack[0].children[0]


def _converted(node: Node | str, quotes: Iterator[str]) -> list[Node]:
    if isinstance(node, str):
        raise ValueError("a word has no tag")
    if node.label in _PHRASES:
        children = [new for child in node.children for new in _converted(child, quotes)]
        if node.label in _FLATTENED or not children:
            return children
        is_wrapped = node.label == "PRN"
        return [Node(node.label, children if is_wrapped else _with_parentheticals(children))]
    if node.label == "EDITED":
        return []
    (word,) = node.children
    if not isinstance(word, str):
        raise ValueError("a tag stands over a phrase")
    if word in _BRACKETS:
        return [Node(*_BRACKETS[word])]
    tag, word = _TAGS.get(node.label, node.label), brackets.escape(word)
    return [] if tag in _DROPPED else [Node(next(quotes) if tag == '"' else tag, [word])]


def _with_parentheticals(children: list[Node]) -> list[Node]:
    result: list[Node] = []
    opened: list[int] = []
    for child in children:
        result.append(child)
        if child.label == "-LRB-":
            opened.append(len(result) - 1)
        elif child.label == "-RRB-" and opened:
            first = opened.pop()
            if len(result) - first < len(children):
                result[first:] = [Node("PRN", result[first:])]
    return result
