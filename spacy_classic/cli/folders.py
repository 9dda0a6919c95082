"""One output for each input file, in a folder where a rerun finds what is done.

Beside each output is a hidden stamp, which is written just before the output appears. An output
is replaced only if it still has the bytes that its stamp records, so nobody's work is lost.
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
from ..errors import ClassicError
from ..formats.catalogue import BY_NAME
from ..io.files import remove_drafts, replacing
from ..io.parallel import Mapper
from ..io.progress import progress
from .inputs import Source
from .jobs import Job


class Stamp(NamedTuple):
    """The lines of a stamp's file."""

    source: str = ""  # the input's path
    recipe: str = ""  # a hash of all that the output was made from, and of its size
    content: str = ""  # a hash of the output's bytes


class Task(NamedTuple):
    """The making of one output file from one input."""

    source: Source
    output: Path
    recipe: str  # all that the output depends on

    @property
    def stamp_file(self) -> Path:
        """The hidden file that records how the output was made."""
        return self.output.with_name(f".{self.output.name}.done")

    def stamp_of(self, path: Path) -> Stamp:
        """Return the stamp that this task would give to the file at `path`."""
        recipe = _recipe_hash(self.recipe, path)
        with path.open("rb") as file:
            content = hashlib.file_digest(file, "sha256")
        return Stamp(ascii(self.source.path.as_posix()), recipe, content.hexdigest())

    def saved_stamp(self) -> Stamp:
        """Return the stamp of the output, which must exist. Fail if another input made it."""
        text = self.stamp_file.read_text("ascii", "replace") if self.stamp_file.exists() else ""
        stamp = Stamp(*text.splitlines()[:3])
        if stamp.source != ascii(self.source.path.as_posix()):
            raise ClassicError(
                f"{self.output} is there already, and was not made from {self.source.name}. "
                "Remove it, or write to another folder."
            )
        return stamp

    def is_done(self) -> bool:
        """Tell whether the output is up to date. Fail if it may hold somebody's work."""
        if not self.output.exists():
            return False
        saved, now = self.saved_stamp(), self.stamp_of(self.output)
        if saved.content == now.content:
            return saved.recipe == now.recipe
        raise ClassicError(
            f"{self.output} {'has' if saved.content else 'may have'} been changed since it was "
            f"made from {self.source.name}, so it stays as it is. To have it made again, move or "
            "remove it."
        )


def write_folder(
    job: Job, sources: Sequence[Source], folder: Path, workers: AbstractContextManager[Mapper]
) -> None:
    """Write an output for each source that needs one. A file that fails stops no other."""
    tasks = _tasks(job, sources, folder)
    for task in tasks:
        if task.output.exists():
            task.saved_stamp()
    left, errors = [], []
    for task in tasks:
        try:
            if not task.is_done():
                left.append(task)
        except ClassicError as error:
            errors.append(str(error))
    if n_done := len(tasks) - len(left) - len(errors):
        print(f"Already complete: {n_done:,} of {len(tasks):,}", file=sys.stderr)
    written = [path for task in tasks for path in (task.output, task.stamp_file)]
    remove_drafts(written)
    try:
        with workers as mapper:
            results = progress(mapper(partial(_run, job), left), total=len(left), unit=" files")
            errors += filter(None, results)
    finally:
        remove_drafts(written)  # those of workers that were killed
    if errors:
        raise ClassicError("\n".join([f"{len(errors):,} of {len(tasks):,} files failed.", *errors]))


def _tasks(job: Job, sources: Sequence[Source], folder: Path) -> list[Task]:
    """Paths become absolute, since a worker has another working folder."""
    for source in sources:
        if not source.path.is_file():
            raise ClassicError(f"--output-dir needs ordinary files, and {source.name} is not one.")
    paths = [source.path.parent.resolve() / source.path.name for source in sources]
    root = os.path.commonpath([path.parent for path in paths])
    inputs = {path.resolve() for path in (*paths, *job.pipeline.files())}
    shared = f"{__version__} {job} {[_version(path) for path in job.pipeline.files()]}"
    tasks: dict[Path, Task] = {}
    for source, path in zip(sources, paths, strict=True):
        name = path.name.removesuffix(".gz").removesuffix(".txt") + BY_NAME[job.format].suffixes[0]
        output = (folder / path.relative_to(root)).with_name(name).resolve()
        if output in inputs:
            raise ClassicError(f"{output} is also an input. Write to another folder.")
        if output in tasks and tasks[output].source.path != path:
            other = tasks[output].source.name
            raise ClassicError(f"{other} and {source.name} would both be written to {output}.")
        source = replace(source, path=path)
        tasks[output] = Task(source, output, f"{shared} {source} {_version(path)}")
    return list(tasks.values())


def _recipe_hash(recipe: str, output: Path) -> str:
    return hashlib.sha256(ascii((recipe, output.stat().st_size)).encode()).hexdigest()


def _version(path: Path) -> tuple[int, int]:
    return path.stat().st_size, path.stat().st_mtime_ns


def _run(job: Job, task: Task) -> str | None:
    """Return the message of a failure, if there is one."""
    try:
        _write(job, task)
    except ClassicError as error:
        return str(error) if task.source.path.name in str(error) else f"{task.source.name}: {error}"
    except Exception as error:  # that of another package's pipe too
        return f"{task.source.name}: {type(error).__name__}: {error}"
    return None


def _write(job: Job, task: Task) -> None:
    """Make one output. People go on working in the folder, so its place is checked each time."""
    if task.is_done():
        return
    task.output.unlink(missing_ok=True)  # now, so that a failure leaves nothing out of date
    with replacing(task.output, tidy=False) as draft:
        job.write([task.source], draft, quiet=True)
        draft.flush()
        stamp = task.stamp_of(Path(draft.name))
        task.is_done()  # fails if somebody has saved a file there meanwhile
        with replacing(task.stamp_file, tidy=False) as file:
            file.write("\n".join(stamp).encode())
