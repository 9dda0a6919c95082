"""The rounds of EM, side by side."""

from collections.abc import Iterator, Mapping
from itertools import islice
from typing import Any

import numpy as np

from ..core.table import Table

MAX_PARAMETERS = 1000


class Rounds(Mapping[int, Any]):
    """The model after each round of EM, by the round's number. It prints as its `history`.

    `log_likelihoods` has the natural logarithm of the training text's probability under each.
    """

    def __init__(self, models: Mapping[int, Any], log_likelihoods: Mapping[int, float]) -> None:
        self._models, self.log_likelihoods = dict(models), dict(log_likelihoods)

    def __getitem__(self, number: int) -> Any:
        return self._models[number]

    def __iter__(self) -> Iterator[int]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)

    @property
    def history(self) -> Table:
        """A column for each round: the log likelihood, and the first 1,000 probabilities.

        Those that are 0 from the start are left out, since EM never changes them.
        """
        tables = [model.parameters for model in self.values()]
        cells = (
            (symbol, i, j)
            for symbol, table in tables[0].items()
            for i in range(len(table.rows))
            for j in np.flatnonzero(table.row_at(i) > 0).tolist()
        )
        names, rows = ["log likelihood"], [list(self.log_likelihoods.values())]
        for symbol, i, j in islice(cells, MAX_PARAMETERS):
            first = tables[0][symbol]
            names.append(f"{symbol}({first.columns[j]} | {first.rows[i]})")
            rows.append([of_round[symbol].row_at(i)[j] for of_round in tables])
        return Table("After each round of EM", names, self, np.array(rows))

    def __repr__(self) -> str:
        return repr(self.history)

    def _repr_html_(self) -> str | None:
        return self.history._repr_html_()
