"""Train spaCy's own tagger and parser, with the `efficiency` config, as the peer of ours."""

import resource
import subprocess
import sys
from pathlib import Path

import srsly

STEPS = 6000


def train(train_path: Path, dev_path: Path, folder: Path) -> tuple[Path, dict[str, float]]:
    """Return the trained pipeline and what training cost.

    This takes most of an hour, so the pipeline and its cost are kept in `folder` and reused.
    """
    record = folder / "cost.json"
    if not record.exists():
        folder.mkdir(parents=True, exist_ok=True)
        config = folder / "config.cfg"
        _spacy("init", "config", config, "-F", "-p", "tagger,parser", "-o", "efficiency")
        for path in (train_path, dev_path):
            _spacy("convert", path, folder, "-n", "10")
        before = resource.getrusage(resource.RUSAGE_CHILDREN)
        _spacy(
            *("train", config, "-o", folder, "--training.max_steps", STEPS),
            *("--paths.train", folder / f"{train_path.stem}.spacy"),
            *("--paths.dev", folder / f"{dev_path.stem}.spacy"),
        )
        after = resource.getrusage(resource.RUSAGE_CHILDREN)
        seconds = after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime
        srsly.write_json(record, {"seconds": seconds, "megabytes": after.ru_maxrss / 1024})
    return folder / "model-best", srsly.read_json(record)


def _spacy(*arguments: object) -> None:
    command = [sys.executable, "-m", "spacy", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=sys.stderr)
