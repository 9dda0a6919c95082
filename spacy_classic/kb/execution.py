"""Running a logical form on a graph, and finding the facts behind its answer."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from numpy import ndarray

from ..errors import ClassicError
from .forms import Form
from .graph import Fact, Graph

Value = ndarray | float  # nodes in order, or a number that was worked out


class Execution:
    """It remembers the value of each part that it has run."""

    def __init__(self, graph: Graph) -> None:
        self.graph, self._values = graph, dict[Form, Value]()

    def value(self, form: Form) -> Value:
        """Return what a form stands for."""
        if form not in self._values:
            self._values[form] = self._run(form)
        return self._values[form]

    def answers(self, form: Form) -> list[str]:
        """Return that as text, in the order of the facts."""
        if isinstance(value := self.value(form), float):
            return [f"{value:.15g}"]
        return list(dict.fromkeys(map(self.graph.name, value.tolist())))

    def facts(self, form: Form) -> list[Fact]:
        """Return the facts that lead to a form's answers, from the inside out."""
        return list(dict.fromkeys(self._support(form, self._nodes(form))))

    def _nodes(self, form: Form) -> ndarray:
        if isinstance(value := self.value(form), float):
            return np.flatnonzero(self.graph.values == value)
        return value

    def _everything(self) -> ndarray:
        return np.arange(len(self.graph.nodes))

    def _run(self, form: Form) -> Value:
        graph, name, arguments = self.graph, form.name, form.arguments
        if form.kind == "number":
            return float(name)
        if form.kind == "entity":
            if name in graph.numbers:
                return np.array([graph.numbers[name]])
            if not (named := [node for node, label in graph.labels.items() if label == name]):
                raise ClassicError(f"No fact has {name!r}.")
            return np.sort(named)
        if form.is_relation:
            return np.unique(graph.follow(self._nodes(arguments[0]), graph.link(form))[1])
        if name in ("more", "less"):
            return self._compared(name, *arguments)
        if name == "all":
            return self._everything()
        nodes = self._nodes(arguments[0])
        if name == "count":
            return float(len(nodes))
        if name == "not":
            return np.setdiff1d(self._everything(), nodes, assume_unique=True)
        if name in ("and", "or", "except"):
            join: Any = {"and": _common, "or": np.union1d, "except": np.setdiff1d}[name]
            return reduce(join, map(self._nodes, arguments[1:]), nodes)
        starts, ends = graph.follow(nodes, graph.link(arguments[1]))
        if name in ("most", "fewest"):
            counted = nodes.searchsorted(starts[np.isin(ends, self._nodes(arguments[2]))])
            starts, sizes = nodes, np.bincount(counted, minlength=len(nodes))
        else:
            starts, sizes = (
                array[~np.isnan(graph.values[ends])] for array in (starts, graph.values[ends])
            )
        if not len(sizes):
            return nodes[:0]
        if name == "sum":
            return float(sizes.sum())
        return np.unique(
            starts[sizes == (sizes.max() if name in ("argmax", "most") else sizes.min())]
        )

    def _compared(self, name: str, relation: Form, bound: Form) -> ndarray:
        """The bound is a number, or things whose own value counts, or that are numbers."""
        graph, link = self.graph, self.graph.link(relation)
        limits = value = self.value(bound)
        if not isinstance(value, float):
            theirs = graph.follow(value, link)[1]
            limits = graph.values[theirs if len(theirs) else value]
        starts, ends = graph.follow(self._everything(), link)
        sign = 1 if name == "more" else -1
        limit = np.fmax.reduce(sign * np.atleast_1d(limits), initial=np.nan)
        return np.unique(starts[sign * graph.values[ends] > limit])

    def _support(self, form: Form, wanted: ndarray) -> Iterator[Fact]:
        graph, name, arguments = self.graph, form.name, form.arguments
        if form.is_relation:
            starts, ends = graph.follow(self._nodes(arguments[0]), link := graph.link(form))
            starts, ends = starts[np.isin(ends, wanted)], ends[np.isin(ends, wanted)]
            yield from self._support(arguments[0], starts)
            yield from (graph.fact(a, link, b) for a, b in np.c_[starts, ends].tolist())
        elif form.kind == "operator":
            wanted = self._nodes(arguments[0]) if name in ("count", "sum") else wanted
            for argument in arguments:
                if argument.is_relation and not argument.arguments:
                    pairs = np.transpose(graph.follow(wanted, link := graph.link(argument)))
                    yield from (graph.fact(a, link, b) for a, b in pairs.tolist())
                else:
                    yield from self._support(argument, wanted)


def _common(some: ndarray, others: ndarray) -> ndarray:
    """Time grows with the smaller set."""
    few, many = sorted([some, others], key=len)
    return few[many[many.searchsorted(few).clip(max=len(many) - 1)] == few] if len(few) else few
