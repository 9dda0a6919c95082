"""Print the speed and memory of the bundled pipeline as a whole, and of `annotate`.

Usage: python benchmarks/product.py [SUITE...]
The suites are start, speed, growth, jobs and cluster. docs/benchmarks.md has the method.
"""

import filecmp
import subprocess
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import spacy
from distributed import LocalCluster
from spacy.language import Language

import spacy_classic
from bitexts import hansards
from measure import ROOT, Result, cpu_seconds, in_new_process, run_command
from report import header, row, run_suites

COMMAND = [sys.executable, "-P", "-m", "spacy_classic"]
FIVE = [f"classic_{name}" for name in ("senter", "crf_tagger", "lemmatizer", "dep_parser", "ner")]
TURNS = 3
FIRST_ANSWER = """
import resource, time, spacy
start = time.process_time()
import spacy_classic
spacy_classic.load()("Mary went to the bank. She was not happy with her loan.")
print(time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)
"""


def wikipedia(n_words: int, skip: int = 0) -> Iterator[str]:
    """Paragraphs. Words are counted between spaces."""
    seen = 0
    for path in sorted((ROOT / "assets" / "enwiki-sample" / "AA").iterdir()):
        for line in path.read_text("utf-8").split("\n"):
            if line.strip() and not line.startswith("<"):
                if (seen := seen + len(line.split())) > skip + n_words:
                    return
                yield from [line] * (seen > skip)


def text_file(path: Path, n_words: int, skip: int = 0) -> Path:
    with path.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n\n" for line in wikipedia(n_words, skip))
    return path


def start() -> None:
    # A shell stands between, since a process inherits its parent's peak memory.
    line = ["sh", "-c", '"$@"; exit', "-", sys.executable, "-P", "-c", FIRST_ANSWER]
    runs = [subprocess.check_output(line).split() for _ in range(7)]
    seconds, megabytes = (median(map(float, own)) for own in zip(*runs, strict=True))
    weights = Path(spacy_classic.__file__).parent.glob("models/**/*.model")
    print(f"\n- From `load()` to the first answer: {seconds:.2f} CPU seconds, {megabytes:.0f} MB")
    print(f"- Bundled weights: {sum(path.stat().st_size for path in weights) / 1e6:.1f} MB")


def speed() -> None:
    """Each system has a process of its own, so none finds words in another's caches."""
    greedy = {"components.classic_dep_parser.beam": 1}
    systems = {
        "`en_core_web_sm`": partial(spacy.load, "en_core_web_sm"),
        "Sentences, tags, lemmas, parse, entities": partial(spacy_classic.load, enable=FIVE),
        "The same with `beam=1`": partial(spacy_classic.load, enable=FIVE, config=greedy),
        "All but the trees": partial(spacy_classic.load, exclude="classic_pcfg_parser"),
        "The whole pipeline": spacy_classic.load,
    }
    rates = {name: in_new_process(_rate, load).speed for name, load in systems.items()}
    header("From raw text", "Tokens/s", "Times `en_core_web_sm`'s")
    for name, rate in rates.items():
        row(name, f"{rate:,.0f}", f"{rate / rates['`en_core_web_sm`']:.1f}")


def _rate(load: Callable[[], Language]) -> Result:
    nlp = load()
    list(nlp.pipe(wikipedia(10_000)))
    seconds, docs = cpu_seconds(list, nlp.pipe(list(wikipedia(60_000, skip=10_000))))
    return Result(speed=sum(map(len, docs)) / seconds)


def growth() -> None:
    header("Words through `annotate`", "CPU s", "Peak MB", "Output, MB")
    with TemporaryDirectory() as folder:
        text, output = Path(folder, "text"), Path(folder, "output")
        for n_words in (1_000_000, 10_000_000):
            cost = run_command(*COMMAND, "annotate", text_file(text, n_words), "-o", output)
            size = output.stat().st_size / 1e6
            row(f"{n_words:,}", f"{cost.cpu:.0f}", f"{cost.megabytes:.0f}", f"{size:.0f}")


def compared(title: str, ways: dict[str, list], outputs: Path, turns: int) -> None:
    """The best wall time of each way, whose arguments end with an option that takes its output."""
    header(title, "Wall s", "Times as fast", "Same output")
    times: dict[str, list[float]] = {name: [] for name in ways}
    for turn in range(turns):
        for i, (name, arguments) in enumerate(ways.items()):
            times[name].append(run_command(*COMMAND, *arguments, outputs / f"{i}-{turn}").wall)
    first = min(next(iter(times.values())))
    for i, (name, own) in enumerate(times.items()):
        pairs = zip(*(_files(outputs / f"{k}-0") for k in (0, i)), strict=True)
        is_same = all(filecmp.cmp(*pair, shallow=False) for pair in pairs)
        row(name, f"{min(own):.1f}", f"{first / min(own):.2f}", "yes" if is_same else "NO")


def _files(path: Path) -> list[Path]:
    return sorted(path.iterdir()) if path.is_dir() else [path]


def jobs() -> None:
    with TemporaryDirectory() as folder:
        text = text_file(Path(folder, "text"), 1_000_000)
        ways = {f"`--jobs {n}`": ["annotate", text, "--jobs", str(n), "-o"] for n in (1, 2)}
        compared("A million words", ways, Path(folder), TURNS)


def cluster() -> None:
    workers = LocalCluster(n_workers=2, threads_per_worker=1, dashboard_address="127.0.0.1:0")
    with workers, TemporaryDirectory() as folder:
        spread = ["--scheduler", workers.scheduler_address]
        files = [text_file(Path(folder, f"{i}.txt"), 50_000, 50_000 * i) for i in range(20)]
        ways = {"One process": [], "Two Dask workers": spread}
        annotating = {
            name: ["annotate", *files, *own, "--output-dir"] for name, own in ways.items()
        }
        compared("A million words in 20 files", annotating, Path(folder, "annotated"), 1)

        (pairs := Path(folder, "pairs")).write_text("\n".join(hansards(100_000).lines), "utf-8")
        aligning = {
            name: ["align", "-i", pairs, "--threads", "1", *own, "--output"]
            for name, own in ways.items()
        }
        compared("Aligning 100,000 pairs", aligning, Path(folder, "aligned"), 1)


if __name__ == "__main__":
    run_suites([start, speed, growth, jobs, cluster], __doc__)
