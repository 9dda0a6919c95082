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

_LATEST = "classic_latest_tree"
# A sentence's tree, its words, and the nodes from each first word to each last, outermost first
_Built = tuple[Tree, Sequence[Token], dict[tuple[int, int], list[Tree]]]


def get_tree(span: Span) -> Tree | None:
    """Return the node over exactly these words with the span's label, or else the highest."""
    if not (words := store.words_of(span)):
        return None
    whole = _whole_tree(_sentence(words[0]))
    if whole is None:
        return None
    tree, sentence_words, by_extent = whole
    if len(words) == len(sentence_words) and not span.label and words[0] == sentence_words[0]:
        return tree
    nodes = by_extent.get((words[0].i, words[-1].i), [])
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
            "There are no constituency trees to write. The pipeline needs a constituency parser, "
            "such as classic_pcfg_parser, and a corpus needs brackets."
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


def _whole_tree(sent: Span) -> _Built | None:
    """A Doc keeps the tree that was last built, with all that it was built from.

    The tree refers to the Doc, so it lies beside the span groups, where both can be collected.
    """
    if GROUP not in sent.doc.spans:
        return None
    source, kept = store.fingerprint(sent), vars(sent.doc.spans)
    known, built = kept.get(_LATEST, (None, None))
    if known != source:
        kept[_LATEST] = source, (built := _build(sent))
    return built


def _build(sent: Span) -> _Built | None:
    stored = store.read(store.words_of(sent))
    if not (steps := _steps(stored)):
        return None
    rules = sent.doc.spans[GROUP].attrs.get("head_rules")
    tree = Tree.from_steps(steps, PENN_HEADS if rules is None else HeadFinder(rules))
    tree.in_pieces = bool(stored.record and stored.record.get("in_pieces"))
    extents: dict[int, tuple[int, int]] = {}  # of each node that has words, by its id
    by_extent: dict[tuple[int, int], list[Tree]] = {}
    for node in reversed(list(tree.subtrees())):
        parts = ((c.i, c.i) if isinstance(c, Token) else extents.get(id(c)) for c in node.children)
        if found := [part for part in parts if part]:
            extents[id(node)] = extent = found[0][0], found[-1][1]
            by_extent.setdefault(extent, []).insert(0, node)
    return tree, stored.words, by_extent
