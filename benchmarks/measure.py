"""Timing and memory, the same way for every system."""

import gc
import os
import resource
import subprocess
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, field
from multiprocessing import get_context
from pathlib import Path
from typing import Any, NamedTuple

ROOT = Path(__file__).parents[1]
PASSES = 25
ENOUGH_SECONDS = 10
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"], "1")
# A process inherits its parent's peak memory, so a small one starts the command and measures it.
LAUNCHER = (
    "import resource, subprocess, sys; subprocess.run(sys.argv[1:], check=True); "
    "r = resource.getrusage(resource.RUSAGE_CHILDREN); print(r.ru_utime + r.ru_stime, r.ru_maxrss)"
)


@dataclass
class Result:
    """Scores are fractions. Speeds are in words a CPU second."""

    scores: dict[str, Any] = field(default_factory=dict)
    speed: float | None = None
    first_speed: float | None = None
    raw_speed: float | None = None
    seconds: float | None = None
    megabytes: float | None = None


class Cost(NamedTuple):
    cpu: float
    wall: float
    megabytes: float


def treebank(corpus: str, split: str) -> Path:
    folder = ROOT / "assets" / corpus
    for path in folder.glob(f"*-{split}.conllu"):
        return path
    raise FileNotFoundError(f"{folder} has no {split} file. See docs/benchmarks.md.")


def cpu_seconds(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    gc.collect()
    start = time.process_time()
    result = work(*arguments)
    return time.process_time() - start, result


def speeds(
    run: Callable[[Any], Any], inputs: Callable[[], Any], n_words: int
) -> tuple[float, float]:
    """Words a second on the first pass and on the best, each over inputs made beforehand."""
    gc.freeze()  # the corpora that the benchmark holds should not slow anyone's collector
    times = [cpu_seconds(run, inputs())[0]]
    while len(times) < PASSES and (len(times) < 2 or sum(times) < ENOUGH_SECONDS):
        times.append(cpu_seconds(run, inputs())[0])
    return n_words / times[0], n_words / min(times)


def calibration_error(guesses: list[tuple[float, bool]]) -> float:
    """The mean gap between confidence and accuracy, over ten bins."""
    gaps = [0.0] * 10
    for confidence, is_right in guesses:
        gaps[min(int(10 * confidence), 9)] += confidence - is_right
    return sum(map(abs, gaps)) / len(guesses)


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def in_new_process(benchmark: Callable[..., Result], *arguments: Any) -> Result:
    """So that each system's peak memory is its own."""
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(benchmark, *arguments).result()


def run_command(*command: str | Path) -> Cost:
    start, launcher = time.perf_counter(), [sys.executable, "-c", LAUNCHER]
    output = subprocess.check_output([*launcher, *command], env=os.environ | ONE_THREAD)
    cpu, kilobytes = map(float, output.split()[-2:])
    return Cost(cpu, time.perf_counter() - start, kilobytes / 1024)
