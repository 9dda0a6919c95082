"""Saving a pipeline that a command has made, without harm to anything else in its place."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import srsly
from spacy.language import Language

from ..errors import ClassicError
from ..io.files import writing


def check_pipeline_folder(path: Path, pipes: Sequence[str], vectors: str | None = None) -> None:
    """Refuse a path unless it is new, empty, or a pipeline with just these pipes and vectors."""
    if not path.exists() or (path.is_dir() and not any(path.iterdir())):
        return
    with suppress(OSError, ValueError, LookupError, TypeError):
        meta = srsly.read_json(path / "meta.json")
        if meta["components"] == list(pipes) and meta["vectors"]["name"] == vectors:
            return
    raise ClassicError(f"{path} holds something else, which would be lost. Name a new folder.")


def save_pipeline(nlp: Language, path: Path, extras: Mapping[str, Any] | None = None) -> None:
    """Save a pipeline, and any further JSON files. None is replaced until all are written."""
    check_pipeline_folder(path, nlp.component_names, nlp.vocab.vectors.name)
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    with writing(path), TemporaryDirectory(".part", f".{path.name}.", path.parent) as draft:
        nlp.to_disk(draft)
        for name, value in (extras or {}).items():
            srsly.write_json(Path(draft, name), value)
        for file in [file for file in Path(draft).rglob("*") if file.is_file()]:
            target = path / file.relative_to(draft)
            target.parent.mkdir(parents=True, exist_ok=True)
            file.replace(target)
