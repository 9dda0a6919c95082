"""Work that is done elsewhere, with results in order."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import Any

# The built-in `map`, or one that works on threads, processes or machines. Results are the same.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]


def on_threads(n: int) -> Mapper:
    """Return a Mapper that works on n threads."""
    return map if n == 1 else partial(_on_threads, n)


def in_order(futures: Iterable, ahead: Callable[[], int], result: Callable) -> Iterator[Any]:
    """Yield each future's result in order, taking only `ahead()` futures beyond the next."""
    running: deque = deque()
    for future in futures:
        running.append(future)
        while len(running) > ahead():
            yield result(running.popleft())
    while running:
        yield result(running.popleft())


def _on_threads(n: int, work: Callable, items: Iterable) -> Iterator[Any]:
    with ThreadPoolExecutor(n) as pool:
        yield from in_order(
            (pool.submit(work, item) for item in items), lambda: 2 * n, Future.result
        )
