"""The head of a mention, by which CorefUD's scorer matches it with another."""

from collections.abc import Callable, Sequence
from itertools import chain

from ..conllu import ConlluRow, Sentence

_FUNCTION_WORDS = frozenset(["ADP", "AUX", "CCONJ", "DET", "PART", "PRON", "PUNCT", "SCONJ"])


class MentionHeads:
    """Finds heads among the nodes of a document: its words and empty nodes, numbered from 0."""

    def __init__(self, sentences: Sequence[Sentence], is_stop: Callable[[str], bool]) -> None:
        self._is_stop = is_stop
        self._rows: list[ConlluRow] = []
        self._parents: list[int | None] = []
        for sentence in sentences:
            rows = [row for row in sentence.rows if not row.range]
            nodes = {row.id: node for node, row in enumerate(rows, len(self._rows))}
            self._parents += [nodes.get(row.head) for row in rows]
            self._rows += rows

    def head(self, parts: Sequence[range]) -> int:
        """Return the place of the head among the mention's nodes, from 1.

        It is the first word that no other word of the mention dominates. Punctuation is the head
        only where there is no other such word.
        """
        places = {node: place for place, node in enumerate(chain(*parts), 1)}
        tops = [n for n in places if self._rows[n].head != "_" and self._parents[n] not in places]
        if not tops:
            return places[self._guess(list(places))]
        head = min(tops, key=lambda node: self._rows[node].deprel == "punct")
        if len(tops) > 1:  # the path from one to another may lead through words outside
            head = [node for node in self._path_to_root(head) if node in places][-1]
        return places[head]

    def _path_to_root(self, start: int) -> list[int]:
        path: dict[int, None] = {}
        node: int | None = start
        while node is not None and node not in path:  # spaCy lets heads form a cycle
            path[node] = None
            node = self._parents[node]
        return list(path)

    def _guess(self, nodes: list[int]) -> int:
        """Without a tree, the head is taken to end the first run of content words."""
        head = None
        for node in nodes:
            if not self._is_function_word(node):
                head = node
            elif head is not None and self._rows[node].form not in ("-", "'s", "’s"):
                break
        return nodes[0] if head is None else head

    def _is_function_word(self, node: int) -> bool:
        row = self._rows[node]
        if row.upos != "_":
            return row.upos in _FUNCTION_WORDS
        return self._is_stop(row.form) or not any(map(str.isalnum, row.form))
