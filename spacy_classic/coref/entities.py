"""The links of the models that choose in a way of their own. clusters.py then checks them.

At the entity level, a mention chooses among the clusters of its likeliest antecedents, by a linear
score of what each holds so far (after Clark and Manning 2015). None may get both "he" and "she".
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from math import log
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy import ndarray

from .mentions import NAME
from .pairs import Linkable
from .words import IT, SHE

CONSIDERED = 8  # antecedents
# log p summed over the cluster; is new; log size; has the head; the clashes of gender, guessed
# gender, number, name and class of pronoun; has the name
START_WEIGHTS = (1.0, 0, 0, 0, 0, 0, 0, 0, 0, 0)
RATE = 10.0  # the features are multiplied by this, so that their weights learn faster
_SCALES = np.append([1], np.full(len(START_WEIGHTS) - 1, RATE))


class EntityChoice(NamedTuple):
    """A mention's options at the entity level: the new entity first, and then some clusters."""

    mention: int
    antecedents: list[int]
    features: ndarray


@dataclass
class _Entity:
    size: int = 0
    said: set[int] = field(default_factory=set)  # the genders of its pronouns
    genders: set[int] = field(default_factory=set)
    numbers: set[int] = field(default_factory=set)
    kinds: set[int] = field(default_factory=set)
    heads: set[int] = field(default_factory=set)
    names: set[int] = field(default_factory=set)


def best_links(found: Linkable, p: ndarray, is_sure: ndarray) -> ndarray:
    """Link best-first: return each mention's likeliest antecedent, or -1 for a new entity."""
    table = np.column_stack([np.full(len(p), -1), found.antecedents])
    fixed = repeated_names(found, is_sure)
    return np.where(fixed < 0, table[np.arange(len(p)), p.argmax(axis=1)], fixed)


def entity_links(
    found: Linkable, p: ndarray, is_sure: ndarray, weights: ndarray
) -> tuple[ndarray, list[EntityChoice]]:
    """Return the links that the entity-level weights choose, and the choices that were weighed."""
    links, choices = repeated_names(found, is_sure), []
    compared = attrgetter("kind", "gender", "number", "head", "given_name")(found.properties)
    rows = zip(*(column.tolist() for column in compared), strict=True)
    entities: list[_Entity] = []
    for i, (options, row) in enumerate(zip(likeliest(found, p), rows, strict=True)):
        kind, gender, number, head, given = row
        said = {gender} if kind < NAME and 0 < gender <= SHE else set()
        totals: dict[int, list] = {}  # for each cluster, its best antecedent and its probability
        for j, share, _ in options:
            if len(entities[j].said | said) < 2:
                totals.setdefault(id(entities[j]), [j, 0.0])[1] += share
        if links[i] < 0:
            table = [[log(p[i, 0] + 1e-9), 1, *[0] * (len(START_WEIGHTS) - 2)]]
            table += [
                [log(share + 1e-9), 0, *_compare(entities[j], *row)] for j, share in totals.values()
            ]
            scaled = np.array(table) * _SCALES
            choices.append(
                choice := EntityChoice(i, [-1, *(j for j, _ in totals.values())], scaled)
            )
            links[i] = choice.antecedents[int((scaled @ weights).argmax())]
        entities.append(entity := entities[links[i]] if links[i] >= 0 else _Entity())
        entity.size += 1
        entity.said |= said
        entity.genders.add(gender)
        entity.numbers.add(number)
        entity.kinds |= {kind} if kind < NAME else set()
        entity.heads.add(head)
        entity.names |= {head, given} if kind == NAME else set()
    return links, choices


def repeated_names(found: Linkable, is_sure: ndarray) -> ndarray:
    """Return the link of each name that has come before, and -1 for any other mention."""
    is_name = (found.properties.kind == NAME) & is_sure & is_sure[found.namesakes]
    return np.where(is_name, found.namesakes, -1)


def likeliest(
    found: Linkable, p: ndarray, chosen: ndarray | slice = slice(None)
) -> Iterator[Iterable[tuple[int, float, int]]]:
    """Yield the chosen mentions' best few antecedents, each with its probability and its column."""
    antecedents, shares = found.antecedents[chosen], p[chosen, 1:]
    tops = np.argsort(-shares, axis=1, kind="stable")[:, :CONSIDERED]
    columns = [np.take_along_axis(table, tops, axis=1).tolist() for table in (antecedents, shares)]
    for row in zip(*columns, tops.tolist(), strict=True):
        yield [option for option in zip(*row, strict=True) if option[0] >= 0]


def _compare(
    entity: _Entity, kind: int, gender: int, number: int, head: int, given: int
) -> list[float]:
    sure = {known for known in entity.genders if 0 < known <= IT}
    has_name = kind == NAME and bool({head, given} & entity.names)
    return [
        log(min(entity.size, 30)) / 3,
        head in entity.heads,
        0 < gender <= IT and bool(sure - {gender}),
        gender > IT and bool(sure - {gender - IT}),
        bool(number and entity.numbers - {0, number}),
        kind == NAME and bool(entity.names) and not has_name,
        kind < NAME and bool(entity.kinds) and kind not in entity.kinds,
        has_name,
    ]
