"""One output for each input file, in a folder where a rerun finds what is done.

Beside each output is a hidden stamp of what it was made from. It is written after the output, which
itself appears only when it is whole.
"""

import hashlib
import os
import sys
from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import NamedTuple

from .. import __version__
from ..core.files import remove_drafts, replacing
from ..core.parallel import Mapper
from ..core.progress import progress
from ..errors import ClassicError
from .inputs import Source
from .jobs import Job
from .output import suffix_for


class Task(NamedTuple):
    source: Source
    output: Path
    recipe: str  # all that the output depends on

    @property
    def stamp_file(self) -> Path:
        return self.output.with_name(f".{self.output.name}.done")

    def stamp(self) -> bytes:
        """The output's size shows one that was cut short later."""
        made = f"{self.recipe} {self.output.stat().st_size}"
        return hashlib.sha256(made.encode(errors="backslashreplace")).hexdigest().encode()

    def is_done(self) -> bool:
        try:
            return self.stamp_file.read_bytes() == self.stamp()
        except OSError:
            return False


def write_folder(
    job: Job, sources: Sequence[Source], folder: Path, workers: AbstractContextManager[Mapper]
) -> None:
    """A file that fails does not stop the others."""
    tasks = _tasks(job, sources, folder)
    left = [task for task in tasks if not task.is_done()]
    if len(left) < len(tasks):
        print(f"Already complete: {len(tasks) - len(left):,} of {len(tasks):,}", file=sys.stderr)
    try:
        with workers as mapper:
            results = progress(mapper(partial(_run, job), left), total=len(left), unit=" files")
            errors = [error for error in results if error]
    finally:
        remove_drafts(task.output for task in tasks)  # those of workers that were killed
    if errors:
        raise ClassicError("\n".join([f"{len(errors):,} of {len(tasks):,} files failed.", *errors]))


def _tasks(job: Job, sources: Sequence[Source], folder: Path) -> list[Task]:
    """Paths become absolute, since a worker has another working folder."""
    for source in sources:
        if not source.path.is_file():
            raise ClassicError(f"--output-dir needs ordinary files, and {source.name} is not one.")
    paths = [Path(os.path.abspath(source.path)) for source in sources]  # noqa: PTH100
    root, inputs = os.path.commonpath([path.parent for path in paths]), set(paths)
    shared = f"{__version__} {job} {[_version(path) for path in job.pipeline.files()]}"
    tasks: dict[Path, Task] = {}
    for source, path in zip(sources, paths, strict=True):
        name = path.name.removesuffix(".gz").removesuffix(".txt") + suffix_for(job.format)
        output = (folder / path.relative_to(root)).with_name(name).resolve()
        if output in inputs:
            raise ClassicError(f"{output} is also an input. Write to another folder.")
        if output in tasks and tasks[output].source.path != path:
            other = tasks[output].source.name
            raise ClassicError(f"{other} and {source.name} would both be written to {output}.")
        source = replace(source, path=path)
        tasks[output] = Task(source, output, f"{shared} {source} {_version(path)}")
    return list(tasks.values())


def _version(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _run(job: Job, task: Task) -> str | None:
    try:
        task.stamp_file.unlink(missing_ok=True)
        job.write([task.source], task.output, quiet=True)
        with replacing(task.stamp_file) as file:
            file.write(task.stamp())
    except (ClassicError, OSError) as error:
        return str(error) if task.source.path.name in str(error) else f"{task.source.name}: {error}"
    return None
