"""Rows taken from a table, and the table's gradient.

A CPU is fastest with one set of rows at a time, and a GPU with all of them in one kernel.
"""

from numpy import ndarray
from thinc.api import Model, Ops
from thinc.types import ArrayXd

from .arrays import Backprop, on_gpu
from .products import gradient_of


def take_rows(ops: Ops, table: ArrayXd, rows: ArrayXd) -> tuple[ArrayXd, Backprop]:
    """Return table[rows], and the callback from its gradient to the table's."""

    def backprop(d_taken: ArrayXd) -> ArrayXd:
        d_rows = d_taken.reshape(rows.size, table.shape[1])
        return table_gradient(ops, len(table), rows.reshape(1, rows.size), d_rows)

    return table[rows], backprop


def add_rows(ops: Ops, total: ArrayXd, table: ArrayXd, rows: ArrayXd) -> None:
    """Add table[rows[k, i]] to total[i], for each k."""
    if on_gpu(ops):
        total += table[rows].sum(axis=0)
    else:
        for chosen in rows:
            total += table[chosen]


def table_gradient(ops: Ops, n_rows: int, rows: ArrayXd, d_total: ArrayXd) -> ArrayXd:
    """Return the gradient of the table of `add_rows`, which has n_rows, from that of the total."""
    d_table = ops.alloc((n_rows, d_total.shape[1]))
    _scatter(ops, d_table, rows, d_total)
    return d_table


def look_up(layer: Model, rows: ndarray) -> tuple[ArrayXd, Backprop]:
    """Return rows of a layer's table E. The callback adds to the gradient of those rows alone."""
    ops, table, chosen = layer.ops, layer.get_param("E"), layer.ops.asarray(rows)

    def backprop(dY: ArrayXd) -> None:
        _scatter(ops, gradient_of(layer, "E"), chosen[None], dY)

    return table[chosen], backprop


def _scatter(ops: Ops, d_table: ArrayXd, rows: ArrayXd, d_total: ArrayXd) -> None:
    if on_gpu(ops):
        ops.xp.add.at(d_table, rows, d_total)  # CupyOps.scatter_add uses a deprecated name
    else:
        d_total = ops.as_contig(d_total, dtype="float32")
        for chosen in rows:
            ops.scatter_add(d_table, ops.as_contig(chosen, dtype="int32"), d_total)
