"""One output for each input file, in a folder where a rerun finds what is done.

Beside each output is a hidden stamp. Its first line names the input, and is written before the
output is begun. Its second stands for all that the output was made from, and comes last.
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

    def stamp(self, *, whole: bool) -> bytes:
        """The output's size shows one that was cut short later."""
        owner = ascii(self.source.path.as_posix())
        made = ascii((self.recipe, self.output.stat().st_size)).encode() if whole else None
        return f"{owner}\n{hashlib.sha256(made).hexdigest() if made else ''}".encode()

    def write_stamp(self, *, whole: bool) -> None:
        with replacing(self.stamp_file) as file:
            file.write(self.stamp(whole=whole))

    def is_done(self) -> bool:
        """An output that something else has made is never replaced."""
        if not self.output.exists():
            return False
        found = self.stamp_file.read_bytes() if self.stamp_file.exists() else b""
        if not found.startswith(self.stamp(whole=False)):
            raise ClassicError(
                f"{self.output} is there already, and was not made from {self.source.name}. "
                "Remove it, or write to another folder."
            )
        return found == self.stamp(whole=True)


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
        remove_drafts(path for task in tasks for path in (task.output, task.stamp_file))
    if errors:
        raise ClassicError("\n".join([f"{len(errors):,} of {len(tasks):,} files failed.", *errors]))


def _tasks(job: Job, sources: Sequence[Source], folder: Path) -> list[Task]:
    """Paths become absolute, since a worker has another working folder."""
    for source in sources:
        if not source.path.is_file():
            raise ClassicError(f"--output-dir needs ordinary files, and {source.name} is not one.")
    paths = [source.path.parent.resolve() / source.path.name for source in sources]
    root, inputs = (
        os.path.commonpath([path.parent for path in paths]),
        set(map(Path.resolve, paths)),
    )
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
    """An output that is out of date goes first, so that a failure cannot leave it behind."""
    try:
        task.output.unlink(missing_ok=True)
        task.write_stamp(whole=False)
        job.write([task.source], task.output, quiet=True)
        task.write_stamp(whole=True)
    except ClassicError as error:
        return str(error) if task.source.path.name in str(error) else f"{task.source.name}: {error}"
    except Exception as error:  # that of another package's pipe too
        return f"{task.source.name}: {type(error).__name__}: {error}"
    return None
