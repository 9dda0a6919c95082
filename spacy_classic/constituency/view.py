"""`span._.tree`: the getter and the setter."""

from collections.abc import Sequence
from typing import Any

from spacy.tokens import Doc, Span, Token

from ..core.words import form
from ..errors import ClassicError
from . import brackets, store
from .brackets import escape
from .heads import PENN_HEADS, HeadFinder
from .steps import Step, is_word, to_analysis, to_steps, without_root
from .store import GROUP, StoredTree
from .tree import Tree


def get_tree(span: Span) -> Tree | None:
    """Return the node over exactly these words with the span's label, or else the highest."""
    if not (words := store.words_of(span)):
        return None
    stored = store.read(store.words_of(_sentence(words[0])))
    if not (steps := _steps(stored)):
        return None
    rules = span.doc.spans[GROUP].attrs.get("head_rules")
    tree = Tree.from_steps(steps, PENN_HEADS if rules is None else HeadFinder(rules))
    tree.in_pieces = bool(stored.record and stored.record.get("in_pieces"))
    if len(words) == len(stored.words) and not span.label and words[0] == stored.words[0]:
        return tree
    nodes = _nodes_over(tree, words)
    return next((node for node in nodes if node.label == span.label_), nodes[0] if nodes else None)


def set_tree(sent: Span, tree: Any) -> None:
    """Take a Tree, an nltk.Tree or brackets over the sentence's words. None removes its tree."""
    words = store.words_of(sent)
    if not words or words != store.words_of(_sentence(words[0])):
        raise ClassicError(f"A tree can be set only on a whole sentence, not on {sent.text!r}.")
    if tree is None:
        store.write(sent.doc, [StoredTree(words, [], None)], keep=True)
        return
    if not isinstance(tree, Tree):
        tree = Tree.from_brackets(tree) if isinstance(tree, str) else Tree.from_nltk(tree)
    steps = without_root(list(tree.steps()))
    leaves = [step for step in steps if is_word(step)]
    if [escape(str(leaf)) for leaf in leaves] != [escape(form(word)) for word in words]:
        raise ClassicError(
            f"The tree's words are {list(map(str, leaves))}, but the sentence's are "
            f"{[form(word) for word in words]}."
        )
    analysis = to_analysis(steps)
    is_plain = all(analysis.tags) and to_steps(leaves, analysis) == steps
    record = {} if is_plain else {"shape": store.shape(steps)}
    store.write(sent.doc, [StoredTree(words, analysis.phrases, record)], keep=True)
    for word, tag in zip(words, analysis.tags, strict=True) if is_plain else ():
        word.tag_ = tag


def bracket_lines(doc: Doc) -> list[str]:
    """Return a line of brackets for each sentence, which is empty if it has no tree."""
    if GROUP not in doc.spans:
        raise ClassicError(
            "There are no constituency trees to write. The pipeline needs classic_pcfg_parser or "
            "classic_cfg_parser, and a corpus needs brackets."
        )
    return [brackets.write(_steps(sentence)) + "\n" for sentence in store.read_all(doc)]


def _steps(sentence: StoredTree) -> list[Step]:
    if not sentence.phrases and sentence.record is None:
        return []
    steps = sentence.shaped
    if steps and to_analysis(steps).phrases == sentence.phrases:
        return steps
    return to_steps(sentence.words, sentence.analysis)


def _sentence(word: Token) -> Span:
    return word.sent if word.doc.has_annotation("SENT_START") else word.doc[:]


def _nodes_over(tree: Tree, words: Sequence[Token]) -> list[Tree]:
    """Outermost first."""
    node: Step = next(t for t in tree.subtrees() if any(_same(c, words[0]) for c in t.children))
    found = []
    while node is not None and len(leaves := node.leaves()) <= len(words):
        if leaves == words:
            found.append(node)
        node = node.parent
    return found[::-1]


def _same(child: Tree | Token | str, word: Token) -> bool:
    return isinstance(child, Token) and child.i == word.i
