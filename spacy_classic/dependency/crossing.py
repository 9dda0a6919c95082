"""Crossing arcs by pseudo-projective parsing (Nivre and Nilsson 2005, the "head" scheme).

For training, a word whose arc crosses another is lifted to its head's head until none does. Its
relation then also names that of its true head, as "acl^obj". After parsing, such a word is lowered
to the nearest word with that relation below the head that it was given.
"""

from collections import Counter, defaultdict, deque
from collections.abc import Sequence

import numpy as np
from numpy import ndarray

from .systems import Arcs, bounds

LIFTED = "^"
WORDS_FOR_A_MARK = 25_000  # a marked relation must occur more than once in so many words
FURTHEST = 200  # words that are searched for one true head


def projectivize(gold: Arcs, relations: Sequence[str], offsets: ndarray) -> tuple[Arcs, list[str]]:
    """Return the lifted arcs, and the relations with the marked ones added."""
    heads, marks = _lift(gold, relations, offsets)
    counts = Counter(marks.values()).most_common()
    names = [*relations, *(mark for mark, n in counts if n > len(heads) // WORDS_FOR_A_MARK)]
    return Arcs(heads, _marked(gold.relations, marks, names)), names


def projectivize_as(gold: Arcs, names: Sequence[str], offsets: ndarray) -> Arcs:
    """Return the lifted arcs of further trees, with the names that `projectivize` gave."""
    heads, marks = _lift(gold, names, offsets)
    return Arcs(heads, _marked(gold.relations, marks, names))


def _lift(gold: Arcs, relations: Sequence[str], offsets: ndarray) -> tuple[ndarray, dict[int, str]]:
    """Only a whole tree can be lifted. The oracle makes what it can of a part."""
    heads, marks = gold.heads.copy(), {}
    crossed = np.unique(offsets.searchsorted(_with_gaps(heads), side="right"))
    for start, end in zip(offsets[crossed - 1].tolist(), offsets[crossed].tolist(), strict=True):
        if (heads[start:end] >= 0).all():
            heads[start:end] = lifted(heads[start:end] - start) + start
    for word in np.flatnonzero(heads != gold.heads).tolist():
        relation, above = gold.relations[word], gold.relations[gold.heads[word]]
        if min(relation, above) >= 0:
            marks[word] = relations[relation] + LIFTED + _universal(relations[above])
    return heads, marks


def _marked(relations: ndarray, marks: dict[int, str], names: Sequence[str]) -> ndarray:
    numbers, labels = {name: i for i, name in enumerate(names)}, relations.copy()
    for word, mark in marks.items():
        labels[word] = numbers.get(mark, labels[word])
    return labels


def lifted(heads: ndarray) -> ndarray:
    """Return one sentence's heads, with the shortest non-projective arc lifted until none is."""
    heads, words = heads.copy(), np.arange(len(heads))
    while True:
        # An arc is projective if all the words that it passes over are below its head.
        order, sizes = _preorder(heads)
        for word in np.argsort(np.abs(heads - words), kind="stable").tolist():
            head = heads[word]
            between = order[min(word, head) + 1 : max(word, head)] - order[head]
            if ((between < 0) | (between >= sizes[head])).any():
                heads[word] = heads[head]
                break
        else:
            return heads


class Lowering:
    """Undoes `projectivize` on parsed trees."""

    def __init__(self, names: Sequence[str]) -> None:
        """`names` are the relations as `projectivize` gives them."""
        halves = [name.partition(LIFTED) for name in names]
        self.relations = [name for name in names if LIFTED not in name]
        self._plain = np.array([*(self.relations.index(relation) for relation, _, _ in halves), -1])
        self._wanted = [above for _, _, above in halves]
        self._universal = [*(_universal(relation) for relation, _, _ in halves), ""]

    def __call__(self, arcs: Arcs, offsets: ndarray, fixed: ndarray) -> Arcs:
        """Lower the marked words, except those whose head is `fixed`."""
        if not np.count_nonzero(is_marked := arcs.relations >= len(self.relations)):
            return arcs
        heads, relations = arcs.heads.copy(), arcs.relations
        marked, (starts, ends) = np.flatnonzero(is_marked & ~fixed), bounds(offsets)
        children: dict[int, list[int]] = defaultdict(list)
        for start, end in sorted(set(zip(starts[marked], ends[marked], strict=True))):
            for word in range(start, end):
                if relations[word] >= 0:
                    children[heads[word]].append(word)
        for word in marked.tolist():
            below = deque(children[heads[word]][:FURTHEST])
            for _ in range(FURTHEST):
                if not below or (other := below.popleft()) == word:
                    continue
                if self._universal[relations[other]] == self._wanted[relations[word]]:
                    children[heads[word]].remove(word)
                    children[other].append(word)
                    heads[word] = other
                    break
                below += children[other][:FURTHEST]
        return Arcs(heads, self._plain[relations])


def _universal(relation: str) -> str:
    return relation.partition(":")[0]


def _preorder(heads: ndarray) -> tuple[ndarray, ndarray]:
    """Each word's place in a walk of the tree from the top, and the size of its subtree."""
    children: dict[int, list[int]] = defaultdict(list)
    parents = [-1 if head == word else head for word, head in enumerate(heads.tolist())]
    for word, parent in enumerate(parents):
        children[parent].append(word)
    walk, waiting, sizes = [], list(children[-1]), [1] * (len(parents) + 1)
    while waiting:
        walk.append(word := waiting.pop())
        waiting += children[word]
    for word in reversed(walk):
        sizes[parents[word]] += sizes[word]
    return np.argsort(walk), np.array(sizes[:-1])


def _with_gaps(heads: ndarray) -> ndarray:
    """The words whose subtree is not one stretch. Each round joins subtrees twice as deep."""
    words = np.arange(len(heads))
    above = np.where(heads == words, -1, heads)
    firsts, lasts, sizes = words.copy(), words.copy(), np.ones_like(words)
    while len(below := np.flatnonzero(above >= 0)):
        np.minimum.at(firsts, above[below], firsts[below])
        np.maximum.at(lasts, above[below], lasts[below])
        np.add.at(sizes, above[below], sizes[below])
        above[below] = above[above[below]]
    return np.flatnonzero(lasts - firsts >= sizes)
