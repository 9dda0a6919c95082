"""Train spaCy's own components, with the `efficiency` config, as the peers of ours."""

import resource
import subprocess
import sys
from collections.abc import Callable, Iterable
from pathlib import Path

import srsly
from spacy.tokens import Doc, DocBin


def train(
    pipes: str, docs: Callable[[str], Iterable[Doc]], folder: Path, *, steps: int, lang: str = "en"
) -> tuple[Path, dict[str, float]]:
    """Return the pipeline that was best on docs("dev"), and what training on docs("train") cost.

    This can take most of an hour, so the pipeline and its cost are kept in `folder` and reused.
    """
    record = folder / "cost.json"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        config = folder / "config.cfg"
        run_module(
            "spacy", "init", "config", config, "-F", "-l", lang, "-p", pipes, "-o", "efficiency"
        )
        for split in ("train", "dev"):
            DocBin(docs=docs(split)).to_disk(folder / f"{split}.spacy")
        paths = (f"--paths.{split}={folder / split}.spacy" for split in ("train", "dev"))
        srsly.write_json(
            record, run_training(config, folder, f"--training.max_steps={steps}", *paths)
        )
    return folder / "model-best", srsly.read_json(record)


def run_training(config: Path, folder: Path, *arguments: str) -> dict[str, float]:
    return run_module("spacy", "train", config, "-o", folder, *arguments)


def run_module(module: str, *arguments: object) -> dict[str, float]:
    """Run a command, and return its CPU time and its peak memory."""
    command = [sys.executable, "-P", "-m", module, *map(str, arguments)]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, check=True, stdout=sys.stderr)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
    return {"seconds": seconds, "megabytes": after.ru_maxrss / 1024}
