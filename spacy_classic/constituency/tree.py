"""The tree that users see. No method recurses, so a tree may be of any depth."""

from collections.abc import Iterable, Iterator
from typing import Any

from spacy.tokens import Span, Token

from . import brackets, drawing
from .heads import PENN_HEADS, HeadFinder
from .steps import CLOSE, Open, Step, is_word

Word = Token | str


class Tree:
    """A label over other trees and words. The words are Tokens if the tree is of a Doc."""

    def __init__(self, label: str, children: Iterable["Tree | Word"] = ()) -> None:
        self.label = label
        self.children = tuple(children)
        self.parent: Tree | None = None
        self.in_pieces = False  # whether the parser had to put the sentence together from parts
        self._heads = PENN_HEADS
        for child in self.children:
            if isinstance(child, Tree):
                child.parent = self

    @classmethod
    def from_brackets(cls, text: str) -> "Tree":
        """Read one tree, such as "(S (NP (PRP It)) (VP (VBZ works)))"."""
        return cls.from_steps(brackets.read_one(text))

    @classmethod
    def from_nltk(cls, tree: Any) -> "Tree":
        """Convert an nltk.Tree. A (word, tag) leaf, as its chunkers give, is a tagged word."""

        def steps() -> Iterator[Step]:
            waiting = [tree]
            while waiting:
                node = waiting.pop()
                if isinstance(node, list):
                    yield Open(str(node.label()))  # type: ignore[attr-defined]
                    waiting += (CLOSE, *reversed(node))
                elif isinstance(node, tuple):
                    yield from (Open(node[1]), brackets.unescape(node[0]), CLOSE)
                else:
                    yield node if node is CLOSE else brackets.unescape(str(node))

        return cls.from_steps(steps())

    @classmethod
    def from_steps(cls, steps: Iterable[Step], heads: HeadFinder = PENN_HEADS) -> "Tree":
        """Build a tree from what `steps` yields, with these rules for its heads."""
        labels: list[str] = []
        children: list[list[Any]] = [[]]
        for step in steps:
            if isinstance(step, Open):
                labels.append(step.label)
                children.append([])
            elif step is CLOSE:
                tree = cls(labels.pop(), children.pop())
                tree._heads = heads
                children[-1].append(tree)
            else:
                children[-1].append(step)
        return children[0][0]

    def copy(self) -> "Tree":
        """Return a tree over the same words that can be changed without changing this one."""
        tree = Tree.from_steps(self.steps(), self._heads)
        tree.in_pieces = self.in_pieces
        return tree

    def steps(self) -> Iterator[Step]:
        """Yield the tree as its brackets would be read: Open(label), each word, and CLOSE."""
        return (Open(node.label) if isinstance(node, Tree) else node for node in self._walk())

    def subtrees(self) -> Iterator["Tree"]:
        """Yield this tree and all those in it, in pre-order."""
        return (node for node in self._walk() if isinstance(node, Tree))

    def leaves(self) -> list[Word]:
        """Return the words, in order."""
        return [node for node in self._walk() if isinstance(node, Token | str)]

    @property
    def is_preterminal(self) -> bool:
        """Whether this is a tag over one word."""
        return len(self.children) == 1 and not isinstance(self.children[0], Tree)

    @property
    def span(self) -> Span | None:
        """The words as a labelled Span. None for an empty node, or if the tree is not of a Doc."""
        words = self.leaves()
        if words and isinstance(words[0], Token) and isinstance(words[-1], Token):
            return Span(words[0].doc, words[0].i, words[-1].i + 1, self.label)
        return None

    @property
    def head(self) -> Word | None:
        """The head word, by the head rules. None for an empty node."""
        node: Tree | Word = self
        while isinstance(node, Tree):
            children = [child for child in node.children if _has_words(child)]
            if not children:
                return None
            labels = [child.label if isinstance(child, Tree) else "" for child in children]
            node = children[self._heads(node.label, labels)]
        return node

    def pretty(self) -> str:
        """Return the brackets on indented lines."""
        return brackets.write_indented(self.steps())

    def to_svg(self) -> str:
        """Return an SVG picture of the tree."""
        return drawing.svg(self.steps())

    def to_nltk(self) -> Any:
        """Return an nltk.Tree, with brackets in words escaped, since NLTK prints them bare."""
        from nltk import Tree as NLTKTree

        open_trees: list[Any] = [[]]
        for step in self.steps():
            if step is CLOSE:
                open_trees.pop()
            elif isinstance(step, Open):
                open_trees[-1].append(tree := NLTKTree(brackets.escape(step.label), []))
                open_trees.append(tree)
            else:
                open_trees[-1].append(brackets.escape(str(step)))
        return open_trees[0][0]

    def __repr__(self) -> str:
        return brackets.write(self.steps())

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and str(self) == str(other)

    def __hash__(self) -> int:
        return hash(str(self))

    def __reduce__(self) -> tuple[Any, ...]:
        """A copy has strings for words, since Tokens cannot be pickled."""
        return Tree.from_steps, ([str(s) if is_word(s) else s for s in self.steps()], self._heads)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def _walk(self) -> Iterator[Any]:
        waiting: list[Any] = [self]
        while waiting:
            yield (node := waiting.pop())
            if isinstance(node, Tree):
                waiting += (CLOSE, *reversed(node.children))


def _has_words(node: Tree | Word) -> bool:
    return not isinstance(node, Tree) or any(isinstance(n, Token | str) for n in node._walk())
