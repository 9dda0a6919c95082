"""A treebank's brackets as Docs, without its root nodes, function tags and traces."""

import re
from collections.abc import Iterable, Iterator

from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..errors import line_error
from . import brackets, store
from .analysis import Phrase
from .steps import CLOSE, Open, Step, is_word, to_analysis, without_root
from .store import StoredTree

TRACE = "-NONE-"

_CATEGORY = re.compile(r"-\w+-$|.[^-=|]*")


def treebank_docs(lines: Iterable[str], source: str, vocab: Vocab) -> Iterator[Doc]:
    """Yield a Doc for each tree that has words. Where they had spaces is not known."""
    for steps, line in brackets.read(lines, source):
        if any(map(is_word, steps)) and any(map(_is_empty, steps, steps[1:])):
            cause = "a node is empty. Brackets that are words must be written -LRB- and -RRB-."
            raise line_error(source, line, f"in the tree that starts here, {cause}")
        steps = without_root(_without_traces(steps))
        words = [step for step in steps if is_word(step)]
        tags, phrases = to_analysis(steps)
        if not all(tags):
            word = words[list(tags).index("")]
            cause = f"{word!r} has no tag of its own, like (NN {word}). Is a bracket missing?"
            raise line_error(source, line, f"in the tree that starts here, {cause}")
        if not all(label for _, _, label in phrases):
            raise line_error(source, line, "in the tree that starts here, a phrase has no label.")
        if words:
            doc = Doc(
                vocab, words, tags=list(tags), sent_starts=[i == 0 for i in range(len(words))]
            )
            bare = [Phrase(start, end, _category(label)) for start, end, label in phrases]
            store.write(doc, [StoredTree(list(doc), bare, {})])
            yield doc


def _is_empty(step: Step, after: Step) -> bool:
    return isinstance(step, Open) and after is CLOSE


def _without_traces(steps: list[Step]) -> list[Step]:
    """The nodes that are left empty stay."""
    after = [CLOSE, *steps]
    return [
        step
        for before, step in zip(after, steps, strict=False)
        if not (is_word(step) and isinstance(before, Open) and before.label.upper() == TRACE)
    ]


def _category(label: str) -> str:
    """NP-SBJ-1, NP=2 and NP|QP are all NP."""
    return match[0] if (match := _CATEGORY.match(label)) else label
