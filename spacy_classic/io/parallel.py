"""Work that is done elsewhere, with results in order."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import partial
from typing import Any

# The built-in `map`, or one that works on threads, processes or machines. Results are the same.
Mapper = Callable[[Callable[[Any], Any], Iterable[Any]], Iterator[Any]]
Job = tuple[Sequence[Hashable], Callable[[], Any]]  # the resources that it needs, and its work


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


def in_turns(jobs: Iterable[Job], threads: int, ahead: int) -> Iterator[Any]:
    """Yield each job's result in order. Jobs that share a resource run one after another.

    So the threads change nothing, if each job names all that it writes.
    """
    if threads == 1:
        yield from (work() for _, work in jobs)
        return

    def after(earlier: list[Future], work: Callable[[], Any]) -> Any:
        wait(earlier)  # they were submitted first, and so are running or done
        return work()

    def submitted(pool: ThreadPoolExecutor) -> Iterator[Future]:
        last: dict[Hashable, Future] = {}
        for resources, work in jobs:
            future = pool.submit(after, [last[r] for r in resources if r in last], work)
            last |= dict.fromkeys(resources, future)
            yield future

    with ThreadPoolExecutor(threads) as pool:
        yield from in_order(submitted(pool), lambda: ahead, Future.result)
