"""Where every command reads and writes."""

import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, BinaryIO

import typer

from ..core.files import STDIN, replacing_text, writing
from ..errors import ClassicError

EncodingOption = Annotated[str, typer.Option(help="The encoding of the input. Output is UTF-8.")]
OutputOption = Annotated[
    Path | None,
    typer.Option("--output", "-o", dir_okay=False, help="Write here, not to standard output."),
]


@contextmanager
def opened(path: Path | None) -> Iterator[BinaryIO]:
    if path in (None, STDIN):
        with writing("standard output"):
            yield sys.stdout.buffer
            sys.stdout.buffer.flush()
    else:
        with replacing_text(path) as file:
            yield file


def refuse_to_replace(output: Path | None, inputs: Iterable[Path]) -> None:
    if output and output.is_file() and any(p.is_file() and output.samefile(p) for p in inputs):
        raise ClassicError(f"{output} is also an input. Write to another file.")
