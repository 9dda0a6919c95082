"""Wall time of whole commands on one core and on two. These need a machine that is quiet."""

import filecmp
from collections.abc import Iterator, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from corpora import scratch, unseen
from corpora.bitexts import hansards
from harness.measure import run_python
from harness.results import Row
from harness.tables import table

WORDS, FILES = 1_000_000, 20


@table(cores=2)
def jobs() -> Iterator[Row]:
    """`annotate` with `--jobs 2`."""
    annotate = ["annotate", *_texts(1)]
    ways = ([*annotate, "--jobs", n, "-o"] for n in (1, 2))
    yield _compared("A million words", "`--jobs 2`", *ways)


@table(cores=2)
def threads() -> Iterator[Row]:
    """`align` with `--threads 2`."""
    for n_pairs in (10_000, 100_000):
        align = ["align", "-i", _pairs(n_pairs)]
        ways = ([*align, "--threads", n, "--output"] for n in (1, 2))
        yield _compared(f"Aligning {n_pairs:,} pairs", "`--threads 2`", *ways)


@table(peers=["distributed"], cores=2)
def dask() -> Iterator[Row]:
    """Both commands on a local cluster of two workers."""
    from distributed import LocalCluster

    commands = {
        f"A million words in {FILES} files": (["annotate", *_texts(FILES)], "--output-dir"),
        "Aligning 100,000 pairs": (["align", "-i", _pairs(100_000), "--threads", 1], "--output"),
    }
    with LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0"
    ) as cluster:
        for work, (command, output) in commands.items():
            spread = [*command, "--scheduler", cluster.scheduler_address, output]
            yield _compared(work, "Two Dask workers", [*command, output], spread)


def _compared(work: str, way: str, alone: Sequence[object], spread: Sequence[object]) -> Row:
    """Time two commands that end in the option for their output, and check that they agree."""
    with TemporaryDirectory() as folder:
        outputs = Path(folder, "alone"), Path(folder, "spread")
        one, two = (
            run_python("-m", "spacy_classic", *command, output).wall
            for command, output in zip((alone, spread), outputs, strict=True)
        )
        files = (sorted(path.glob("[!.]*")) if path.is_dir() else [path] for path in outputs)
        if not all(filecmp.cmp(*pair, shallow=False) for pair in zip(*files, strict=True)):
            raise AssertionError(f"{work}: {way} changes the output.")
    times = {"Not spread, s": one, "Spread, s": two, "Times as fast": one / two}
    return {"Work": work, "Spread by": way, **times}


def _texts(n_files: int) -> list[Path]:
    _, paragraphs = unseen.paragraphs(WORDS)
    paths = [scratch("parallel") / f"{i}.txt" for i in range(n_files)]
    for i, path in enumerate(paths):
        path.write_text("\n\n".join(paragraphs[i::n_files]), "utf-8")
    return paths


def _pairs(n_pairs: int) -> Path:
    path = scratch("parallel") / "pairs"
    path.write_text("\n".join(hansards(n_pairs).lines) + "\n", "utf-8")
    return path
