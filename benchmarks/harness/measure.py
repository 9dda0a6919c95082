"""Time and memory, measured in the same way for every system."""

import gc
import re
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import ProcessPoolExecutor
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from .results import Row

T = TypeVar("T")

# A command inherits its parent's peak memory, so a small process starts it and measures it.
LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=sys.stderr)
usage = resource.getrusage(resource.RUSAGE_CHILDREN)
print(usage.ru_utime + usage.ru_stime, time.perf_counter() - start, usage.ru_maxrss / 1024)
"""


class Cost(NamedTuple):
    """The seconds that a command took, and its peak memory."""

    cpu: float
    wall: float
    megabytes: float

    def of_training(self) -> Row:
        """Return the cells of a command that trained a model."""
        return {"Training, s": self.cpu, "Peak MB": self.megabytes}


def in_new_process(function: Callable[..., T], *arguments: Any, **options: Any) -> T:
    """Call a function in a process of its own, whose caches are empty and whose memory is its."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments, **options).result()


def run_python(*arguments: object) -> Cost:
    """Run Python with these arguments, on the installed package, and return what that cost."""
    command = [sys.executable, "-c", LAUNCHER, sys.executable, "-P", *map(str, arguments)]
    return Cost(*map(float, subprocess.check_output(command).split()))


def cpu_seconds(work: Callable[..., T], *arguments: Any) -> tuple[float, T]:
    """Call a function once, and return the CPU time that it took and its result."""
    gc.collect()
    gc.freeze()  # the corpora that the benchmark holds should not slow anyone's collector
    start = time.process_time()
    result = work(*arguments)
    seconds = time.process_time() - start
    gc.unfreeze()
    return seconds, result


def one_pass(run: Callable[[T], Iterable[Any]], warm_up: T, unseen: T) -> float:
    """Warm a system on some inputs, and return the CPU seconds of one pass over others."""
    deque(run(warm_up), maxlen=0)
    return cpu_seconds(lambda: deque(run(unseen), maxlen=0))[0]


def wall_pass(run: Callable[[T], Iterable[Any]], warm_up: T, unseen: T) -> float:
    """Do the same by the clock, for work on a GPU, until the device has finished."""
    finished = []
    for inputs in (warm_up, unseen):
        deque(run(inputs), maxlen=0)
        import_module("cupy").cuda.Device().synchronize()
        finished.append(time.perf_counter())
    return finished[1] - finished[0]


def training_cost(train: Callable[..., Any], *arguments: Any) -> Row:
    """Train in this process, and return the cells for the time and the peak memory."""
    return {"Training, s": cpu_seconds(train, *arguments)[0], "Peak MB": peak_megabytes()}


def peak_megabytes() -> float:
    """Return the most memory that this process has held. `getrusage` would count its parent's."""
    (kilobytes,) = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return int(kilobytes) / 1024
