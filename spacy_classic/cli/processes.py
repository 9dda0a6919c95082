"""Work on several processes of this machine.

The standard library's pools share queues between their workers, and can hang when one is killed or
on Ctrl-C. Here each worker has a pipe of its own, so any of them can be ended at any time.
"""

import os
import signal
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from multiprocessing import Pipe, Process, parent_process
from multiprocessing.connection import wait
from threading import Thread
from traceback import format_exc
from typing import Annotated, Any

import typer

from ..errors import ClassicError
from ..io.parallel import Mapper

AHEAD = 3  # tasks for each process
MAX_JOBS = 256

JobsOption = Annotated[
    int, typer.Option("--jobs", "-j", min=1, max=MAX_JOBS, help="Work in so many processes.")
]


@contextmanager
def on_processes(n: int, *, ahead: int = 0) -> Iterator[Mapper]:
    """Give a Mapper that works on n processes, which end with the block.

    `ahead` is how many tasks may wait for an earlier one, if their results are small.
    """
    with ExitStack() as stack:
        yield map if n == 1 else partial(_spread, partial(_start, stack), n, ahead or AHEAD * n)


def _start(stack: ExitStack, work: Callable) -> Any:
    ours, theirs = Pipe()
    process = Process(target=_serve, args=(theirs, work), daemon=True)
    process.start()
    stack.callback(process.join)
    stack.callback(process.kill)
    theirs.close()
    return stack.enter_context(ours)


def _spread(start: Callable, n: int, ahead: int, work: Callable, items: Iterable) -> Iterator:
    idle: list[Any] = []
    busy: dict[Any, int] = {}  # each worker's pipe, and the number of its task
    done: dict[int, tuple[Any, Exception | None]] = {}
    first = 0  # the task whose result is next

    def collect() -> Iterator:
        nonlocal first
        ready: list[Any] = wait(busy)
        for pipe in ready:
            with _alive():
                done[busy.pop(pipe)] = pipe.recv()
            idle.append(pipe)
        while first in done:
            result, error = done.pop(first)
            if error:
                raise error
            first += 1
            yield result

    for number, item in enumerate(items):
        while len(busy) == n or number - first > ahead:
            yield from collect()
        pipe = idle.pop() if idle else start(work)
        with _alive():
            pipe.send(item)
        busy[pipe] = number
    while busy:
        yield from collect()


@contextmanager
def _alive() -> Iterator[None]:
    try:
        yield
    except (EOFError, OSError):
        raise ClassicError("A worker was killed, perhaps for lack of memory.") from None


def _serve(pipe: Any, work: Callable) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # the parent answers Ctrl-C for all
    Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            pipe.send(_attempt(work, pipe.recv()))


def _attempt(work: Callable, item: Any) -> tuple[Any, Exception | None]:
    try:
        return work(item), None
    except Exception as error:
        error.add_note(f"In a worker:\n{format_exc()}")
        return None, error


def _end_with_parent() -> None:
    parent_process().join()  # type: ignore[union-attr]
    os._exit(1)
