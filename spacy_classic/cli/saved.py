"""The files that a command reads when it is given a folder, such as a saved pipeline."""

import json
from pathlib import Path

from ..io.files import STDIN

_IN_EVERY_PIPELINE = ("config.cfg", "meta.json", "tokenizer", "vocab")


def files_of(path: Path) -> list[Path]:
    """Return the path itself, or the files in a folder.

    Of a saved pipeline only its parts count, since people keep its scores and outputs beside them.
    """
    if path == STDIN or not path.is_dir():
        return [path]
    found = (file for part in _parts(path) for file in (part, *part.rglob("*")))
    return sorted({file for file in found if file.is_file() and file.suffix != ".pyc"})


def _parts(folder: Path) -> list[Path]:
    try:
        components = json.loads((folder / "meta.json").read_bytes())["components"]
        parts = [folder / name for name in (*_IN_EVERY_PIPELINE, *components)]
    except (OSError, ValueError, LookupError, TypeError):
        return [folder]
    return parts if (folder / "config.cfg").exists() else [folder]  # a package has it deeper
