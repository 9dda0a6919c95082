"""Reading text files, and writing files whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from ..errors import ClassicError, line_error

STDIN = Path("-")


def source_name(path: Path) -> str:
    return "standard input" if path == STDIN else str(path)


def read_lines(path: Path, encoding: str, *, limit: int) -> Iterator[str]:
    """Yield a file's lines, with any line end as "\\n". One over `limit` comes in pieces."""
    name, number = source_name(path), 1
    advice = "Name its encoding with --encoding, or with the reader's `encoding` setting."
    try:
        source = sys.stdin.fileno() if path == STDIN else path
        with open(source, encoding=encoding, closefd=path != STDIN) as file:
            while line := file.readline(limit):
                if "\0" in line:
                    raise line_error(name, number, f"a null byte is not {encoding} text. {advice}")
                yield line.replace("\ufeff", "")  # `cat` leaves each file's mark in the stream
                number += line.endswith("\n")
    except UnicodeDecodeError as error:
        number += error.object.count(b"\n", 0, error.start)
        raise line_error(name, number, f"this is not {encoding} text. {advice}") from None
    except UnicodeError as error:
        raise ClassicError(f"{name}: {error}. {advice}") from None
    except LookupError:
        raise ClassicError(f"{encoding!r} is not a known text encoding.") from None
    except OSError as error:
        raise ClassicError(f"Cannot read {name}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """Write beside `path`, and take its place only on success."""
    if path.exists() and not path.is_file():  # a pipe or a device has nothing to replace
        with path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
    try:
        with draft.open("xb") as file:
            if path.exists():
                shutil.copymode(path, draft)
            yield file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
