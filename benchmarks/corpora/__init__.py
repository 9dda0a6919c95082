"""Where the benchmarks' data lie. The modules here read it."""

from pathlib import Path

from harness.results import ROOT

EWT = "ud-english-ewt"


def find(pattern: str) -> Path:
    """Return the first path in the repository that matches a pattern."""
    for path in sorted(ROOT.glob(pattern)):
        return path
    raise FileNotFoundError(f"There is no {pattern}. See docs/benchmarks.md#running-them.")


def treebank(corpus: str, split: str) -> Path:
    """Return the CoNLL-U file of one split of a treebank."""
    return find(f"assets/{corpus}/*-{split}.conllu")


def scratch(name: str) -> Path:
    """Return a folder that git ignores, for what a benchmark makes."""
    folder = ROOT / "training" / "benchmarks" / name
    folder.mkdir(parents=True, exist_ok=True)
    return folder
