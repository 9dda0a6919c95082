"""Where every command reads and writes."""

import os
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO, TextIO

import typer

from ..errors import ClassicError
from ..io.files import STDIN, replacing_text, writing
from .saved import files_of

EncodingOption = Annotated[str, typer.Option(help="The encoding of the input. Output is UTF-8.")]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help="Write here, not to standard output."),
]


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    """Give standard output, or a file that takes the path's place once it is complete."""
    # To replace the file behind /dev/stdout would lose what `>>` is meant to keep.
    if path in (None, STDIN, Path("/dev/stdout")):
        with writing("standard output"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
    else:
        with replacing_text(path) as file:
            yield file


def make_folder_for(output: Path | None) -> None:
    """Make an output's folder before the work, so that a wrong path fails at once."""
    try:
        if output:
            output.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ClassicError(
            f"Cannot make the folder {output and output.parent}: {error.strerror}."
        ) from None


def refuse_to_replace(output: Path | None, inputs: Iterable[Path | None]) -> None:
    """Fail if the output is an input, by whatever name, link or redirection.

    No output is standard output. An input that is a folder stands for its files.
    """
    output = output or STDIN
    if (written := _identity(output, sys.stdout)) is None:
        return
    files = (file for path in inputs if path for file in files_of(path))
    if any(_identity(file, sys.stdin) == written for file in files):
        name = "Standard output" if output == STDIN else output
        raise ClassicError(f"{name} is also an input. Write to another file.")


def _identity(path: Path, stream: TextIO | None) -> tuple[int, int] | None:
    """Return the device and inode of an ordinary file. The path - stands for the stream."""
    try:
        status = os.fstat(stream.fileno()) if stream and path == STDIN else path.stat()
    except OSError:
        return None
    return (status.st_dev, status.st_ino) if stat.S_ISREG(status.st_mode) else None
