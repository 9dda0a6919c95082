"""Work on a Dask cluster.

Every task carries its input through the scheduler, which can therefore run it again if its worker
dies. Dask looks inside tuples and lists, so what we send is pickled first.
"""

import logging
import pickle
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from functools import partial
from importlib import metadata
from typing import Annotated, Any

import typer

from .. import __version__
from ..errors import ClassicError
from ..io.parallel import Mapper, in_order

CONNECT_SECONDS, CHECK_SECONDS = 10, 5
AHEAD = 3  # tasks for each of the cluster's threads

SchedulerOption = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Spread the work over this Dask scheduler's workers."),
]


@contextmanager
def on_cluster(address: str, *, ahead: int = 0) -> Iterator[Mapper]:
    """Give a Mapper that works on the Dask cluster at an address.

    `ahead` is how many tasks may wait for an earlier one, if their results are small.
    """
    try:
        import dask
        from distributed import Client, KilledWorker
        from distributed.comm import CommClosedError
    except ImportError:
        raise ClassicError("--scheduler needs Dask, which the extra `dask` installs.") from None
    for name in ("distributed", "distributed.client"):  # they log what we report
        logging.getLogger(name).setLevel(logging.CRITICAL)
    try:
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError):
        raise ClassicError(f"No Dask scheduler answers at {address}.") from None
    with client, dask.config.set({"distributed.admin.large-graph-warning-threshold": "1TB"}):
        try:
            _check_workers(client)
            yield partial(_spread, client, ahead)
        except KilledWorker:
            raise ClassicError("One task killed several workers. They may lack memory.") from None
        except Exception as error:
            if client.status == "running" and not isinstance(
                error, CancelledError | CommClosedError
            ):
                raise
            raise ClassicError(f"The Dask scheduler at {address} has gone.") from None


def _check_workers(client: Any) -> None:
    _threads(client)
    versions = client.run(metadata.version, "spacy-classic", on_error="return")
    for worker, version in versions.items():
        if version != __version__ and not isinstance(version, OSError):  # that one has just left
            raise ClassicError(f"The worker {worker} needs spacy-classic {__version__} too.")


def _spread(client: Any, ahead: int, work: Callable, items: Iterable) -> Iterator:
    shared = client.submit(pickle.loads, pickle.dumps(work), pure=False)  # sent once
    tasks = (client.submit(_run, shared, pickle.dumps(item), pure=False) for item in items)
    results = in_order(tasks, lambda: ahead or AHEAD * _threads(client), partial(_result, client))
    return map(pickle.loads, results)


def _threads(client: Any) -> int:
    """Those of all the workers. With none, wait for one."""
    if not (n := sum(client.nthreads().values())):
        print("Waiting for the scheduler to have a worker.", file=sys.stderr)
        client.wait_for_workers(1)
    return n or 1


def _result(client: Any, future: Any) -> bytes:
    while not future.done():
        with suppress(TimeoutError):
            return future.result(CHECK_SECONDS)
        _threads(client)
    return future.result()


def _run(work: Callable, item: bytes) -> bytes:
    return pickle.dumps(work(pickle.loads(item)))
