"""Facts as a graph, with the names of its nodes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Annotated, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..errors import ClassicError
from ..features.vocabulary import Vocabulary
from ..io.schema import Array, Rule
from .forms import NUMBER, Form

MAX_JOIN = 1_000_000  # facts that one step of a form may follow
# The relations that give a thing's name, further names, and kind, by their letters in lower case
LABELS, ALIASES = ("label", "name", "preflabel"), ("alias", "altlabel", "alsoknownas")
TYPES = ("type", "isa", "instanceof", "kind")

_NUMBER = re.compile(NUMBER)


class Fact(NamedTuple):
    """A triple."""

    subject: str
    relation: str
    object: str


def _is_in_range(state: "GraphState") -> bool:
    return bool((state["triples"][:, 1] < len(state["relations"])).all()) and bool(
        (state["triples"][:, ::2] < len(state["nodes"])).all()
    )


class GraphState(TypedDict):
    """Each triple has the numbers of a node, a relation and a node."""

    nodes: list[str]
    relations: list[str]
    triples: Annotated[ndarray, Array(np.int32, None, 3, low=0), Rule(_is_in_range)]


def graph_state(facts: Iterable[Sequence[str]]) -> GraphState:
    """Return the state of a graph that has each of some facts once."""
    nodes, relations = Vocabulary[str](), Vocabulary[str]()
    rows = dict.fromkeys((nodes[a], relations[relation], nodes[b]) for a, relation, b in facts)
    triples = np.array(list(rows), np.int32).reshape(-1, 3)
    return {"nodes": list(nodes), "relations": list(relations), "triples": triples}


class Graph(Model):
    """Nodes are numbered. A link is twice a relation's number, and one more against its arrow."""

    state: GraphState

    def __init__(self, state: GraphState) -> None:
        super().__init__(state)
        self.nodes, self.relations = state["nodes"], state["relations"]
        self.numbers, self._relations = Vocabulary(self.nodes), Vocabulary(self.relations)
        subjects, relations, objects = state["triples"].T.astype(np.int64)
        self._n_links = 2 * len(self.relations)
        keys = np.append(subjects, objects) * self._n_links + np.append(
            2 * relations, 2 * relations + 1
        )
        order = np.argsort(keys, kind="stable")
        self._keys, self._ends = keys[order], np.append(objects, subjects)[order]
        self.labels = {node: self.nodes[name] for node, name in reversed(self.pairs(LABELS))}
        self.types: dict[int, list[int]] = defaultdict(list)
        for node, kind in self.pairs(TYPES):
            self.types[node].append(kind)

    def __len__(self) -> int:
        return len(self.state["triples"])

    def __repr__(self) -> str:
        return f"Graph({len(self):,} facts, {len(self.relations):,} relations)"

    @cached_property
    def values(self) -> ndarray:
        """Each node as a number, or NaN. A date such as 1815-12-10 is a year with a fraction."""
        return np.array(list(map(_value, self.nodes)))

    def name(self, node: int) -> str:
        """Return what a node is called in an answer."""
        return self.labels.get(node) or self.nodes[node]

    def pairs(self, names: Sequence[str]) -> list[tuple[int, int]]:
        """Return the subjects and objects of the relations that have these letters."""
        chosen = [i for i, name in enumerate(self.relations) if letters(name) in names]
        triples = self.state["triples"]
        return list(map(tuple, triples[np.isin(triples[:, 1], chosen), ::2].tolist()))

    def link(self, relation: Form) -> int:
        """Return the link of a relation in a form."""
        if relation.name not in self._relations:
            raise ClassicError(f"No fact has the relation {relation.name!r}.")
        return 2 * self._relations[relation.name] + (relation.kind == "reverse")

    def relation(self, link: int, *arguments: Form) -> Form:
        """Return the form of a link."""
        return Form("reverse" if link % 2 else "relation", self.relations[link // 2], arguments)

    def follow(self, nodes: ndarray, link: int) -> tuple[ndarray, ndarray]:
        """Return the start and the end of each such link from some nodes."""
        keys = nodes * self._n_links + link
        places, sizes = self._between(keys, keys + 1)
        return nodes.repeat(sizes), self._ends[places]

    def links_from(self, nodes: ndarray) -> tuple[ndarray, ndarray]:
        """Return all the links from some nodes, and the end of each."""
        places, _ = self._between(nodes * self._n_links, (nodes + 1) * self._n_links)
        return self._keys[places] % self._n_links, self._ends[places]

    def fact(self, start: int, link: int, end: int) -> Fact:
        """Return the fact behind a link."""
        subject, object = (end, start) if link % 2 else (start, end)
        return Fact(self.name(subject), self.relations[link // 2], self.name(object))

    def _between(self, lows: ndarray, highs: ndarray) -> tuple[ndarray, ndarray]:
        firsts = self._keys.searchsorted(lows)
        sizes = self._keys.searchsorted(highs) - firsts
        if (total := int(sizes.sum())) > MAX_JOIN:
            raise ClassicError(f"The form would join {total:,} facts. The limit is {MAX_JOIN:,}.")
        return np.arange(total) + (firsts - sizes.cumsum() + sizes).repeat(sizes), sizes


def letters(name: str) -> str:
    """Return a relation's name without any prefix, in lower case and with only its letters."""
    return "".join(filter(str.isalpha, re.split("[:/#]", name)[-1])).lower()


def _value(name: str) -> float:
    if name[-1:].isdigit():
        if _NUMBER.fullmatch(name):
            return float(name)
        if re.fullmatch(r"-?\d{1,3}(,\d{3})+(\.\d+)?", name):
            return float(name.replace(",", ""))
        if date := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", name):
            return int(date[1]) + (int(date[2]) * 32 + int(date[3])) / 500
    return np.nan
