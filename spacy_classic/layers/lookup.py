"""Sums of a table's rows, and their gradient.

A CPU is fastest with one set of rows at a time, and a GPU with all of them in one kernel.
"""

from thinc.api import Ops

from .rows import Array, on_gpu


def add_rows(ops: Ops, total: Array, table: Array, rows: Array) -> None:
    """total[i] += table[rows[k, i]], for each k."""
    if on_gpu(ops):
        total += table[rows].sum(axis=0)
    else:
        for own in rows:
            total += table[own]


def table_gradient(ops: Ops, n_rows: int, rows: Array, d_total: Array) -> Array:
    """That of a table of n_rows, from that of the total."""
    d_table = ops.alloc((n_rows, d_total.shape[1]))
    if on_gpu(ops):
        ops.xp.add.at(d_table, rows, d_total)  # CupyOps.scatter_add uses a deprecated name
    else:
        d_total = ops.as_contig(d_total, dtype="float32")
        for own in rows:
            ops.scatter_add(d_table, ops.as_contig(own, dtype="int32"), d_total)
    return d_table
