"""Reading text files, and writing files whole or not at all."""

import codecs
import errno
import gzip
import os
import shutil
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO, cast

from ..errors import ClassicError, line_error
from .binary_files import refuse_binary

STDIN = Path("-")
BLOCK_BYTES = 1 << 16

_ADVICE = "Name its encoding with --encoding, or with the reader's `encoding` setting."


def source_name(path: Path) -> str:
    """Return a path as messages name it, in text that can be written even if it is not UTF-8."""
    return "standard input" if path == STDIN else str(path).encode(errors="replace").decode()


def suffix(path: Path) -> str:
    """Return a file's suffix in lower case, from before any ".gz"."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


def files_in(path: Path) -> list[Path]:
    """Return the files in a folder, at any depth and without hidden ones, or else the path."""
    if not path.is_dir():
        return [path]
    found = (file for file in path.rglob("[!.]*") if not file.is_dir())
    return sorted(f for f in found if not any(p[0] == "." for p in f.relative_to(path).parts))


def read_lines(path: Path, encoding: str, *, limit: int, exact: bool = False) -> Iterator[str]:
    """Yield the lines of a file, which may be *.gz. One over `limit` comes in pieces.

    Any line end becomes "\\n". With `exact`, only that ends a line, and a line's inside is kept.
    """
    source = _TextSource(path, encoding)
    with source.opened("\n" if exact else None) as file:
        while line := file.readline(limit):
            if "\0" in line:
                raise source.null_error()
            # `cat` leaves each file's mark in the stream.
            yield line.removeprefix("\ufeff") if exact else line.replace("\ufeff", "")
            source.line += line.endswith("\n")


def whole_lines(path: Path, encoding: str, *, limit: int, exact: bool = False) -> Iterator[str]:
    """Yield lines as `read_lines` does, but raise an error for one of `limit` characters."""
    for number, line in enumerate(read_lines(path, encoding, limit=limit, exact=exact), 1):
        if len(line) >= limit - 1:
            raise _length_error(source_name(path), number, limit)
        yield line


def read_blocks(path: Path, encoding: str, *, limit: int) -> Iterator[bytes]:
    """Yield what `whole_lines` does with `exact`, but many lines at a time and in UTF-8.

    This is for kernels: no block is empty, and each ends with a line feed, the last one too.
    """
    source, rest = _TextSource(path, encoding), b""
    with source.opened("\n") as file:
        for data in _in_utf8(file.buffer, encoding, min(BLOCK_BYTES, limit // 8)):
            text = rest + data
            if has_null := b"\0" in data:
                text = text[: text.index(b"\0")]
            first = text[: text.find(b"\n") + 1 or None]  # no other line can be long
            if len(first) >= limit - 1 and len(first.decode(errors="ignore")) >= limit - 1:
                raise _length_error(source.name, source.line, limit)
            end = text.rfind(b"\n") + 1
            block, rest = text[:end], text[end:]
            if block:
                yield _without_marks(block)
                source.line += block.count(b"\n")
            if has_null:
                raise source.null_error()
    if rest:
        yield _without_marks(rest + b"\n")


def _in_utf8(file: BinaryIO, encoding: str, size: int) -> Iterator[bytes]:
    """Yield a file's text as it is read `size` bytes at a time. UTF-8 is only checked."""
    decode = codecs.getincrementaldecoder(encoding)().decode
    is_utf8 = codecs.lookup(encoding).name == "utf-8"
    while data := file.read(size):
        text = decode(data)
        yield data if is_utf8 else text.encode()
    yield decode(b"", True).encode()


def _without_marks(block: bytes) -> bytes:
    """Return the lines without the byte-order mark that any of them opens with."""
    if codecs.BOM_UTF8[0] not in block:  # one byte is found far sooner than three
        return block
    return block.removeprefix(codecs.BOM_UTF8).replace(b"\n" + codecs.BOM_UTF8, b"\n")


def _length_error(name: str, line: int, limit: int) -> ClassicError:
    return line_error(name, line, f"a line may have up to {limit:,} characters.")


class _TextSource:
    """A text file, and the number of the line that its reader has reached."""

    def __init__(self, path: Path, encoding: str) -> None:
        self.path, self.encoding, self.name, self.line = path, encoding, source_name(path), 1

    def null_error(self) -> ClassicError:
        cause = f"a null byte is not {self.encoding} text. {_ADVICE}"
        return line_error(self.name, self.line, cause)

    @contextmanager
    def opened(self, newline: str | None) -> Iterator[TextIO]:
        """Open the file, and turn a failure to read it inside the block into a plain error."""
        refuse_binary(self.path)
        name, encoding = self.name, self.encoding
        try:
            with _open(self.path, encoding, newline) as file:
                yield file
        except UnicodeDecodeError as error:
            line = self.line + error.object.count(b"\n", 0, error.start)
            raise line_error(name, line, f"this is not {encoding} text. {_ADVICE}") from None
        except UnicodeError as error:
            raise ClassicError(f"{name}: {error}. {_ADVICE}") from None
        except LookupError:
            raise ClassicError(f"{encoding!r} is not a known text encoding.") from None
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise ClassicError(f"Cannot read {name}: it is not a whole gzip file.") from None
        except OSError as error:
            raise ClassicError(f"Cannot read {name}: {error.strerror}.") from None


def _open(path: Path, encoding: str, newline: str | None) -> TextIO:
    if path.suffix.lower() == ".gz":
        return gzip.open(path, "rt", encoding=encoding, newline=newline)
    source = sys.stdin.fileno() if path == STDIN else path
    return open(source, encoding=encoding, newline=newline, closefd=path != STDIN)


@contextmanager
def writing(name: str | Path) -> Iterator[None]:
    """Turn a lack of room inside the block into an error that names the file."""
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise ClassicError(f"Cannot write {name}: {error.strerror}.") from None


@contextmanager
def replacing(path: Path, *, tidy: bool = True) -> Iterator[BinaryIO]:
    """Write a draft beside `path`, which takes its place only on success.

    With `tidy`, the drafts that killed processes left for this path are removed first. That lists
    the folder, so a caller with many files in one calls `remove_drafts` once instead.
    """
    if path.exists() and not path.is_file():  # a pipe or a device has nothing to replace
        with writing(path), path.open("wb") as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    if tidy:
        remove_drafts([path])
    with writing(path), _new_draft(path) as file:
        with file:
            if path.exists():
                shutil.copymode(path, file.name)
            yield file
        Path(file.name).replace(path)


@contextmanager
def _new_draft(path: Path) -> Iterator[BinaryIO]:
    """Open a draft that is locked until the block ends, even if it is closed before that."""
    while True:
        draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}.part")
        with ExitStack() as stack:
            stack.callback(draft.unlink, missing_ok=True)
            file = stack.enter_context(draft.open("xb"))
            with suppress(OSError):  # on a file system without locks, no draft is ever removed
                stack.enter_context(_locked(draft, file))
            if draft.exists():  # until it was locked, it looked abandoned
                yield file
                return


def remove_drafts(paths: Iterable[Path]) -> None:
    """Remove what `replacing` has left beside these paths in a process that was killed."""
    wanted = set(paths)
    for folder in {path.parent for path in wanted}:
        for draft in folder.glob(f".*.{'[0-9a-f]' * 8}.part"):
            if folder / draft.name[1:].rsplit(".", 2)[0] in wanted:
                with suppress(OSError), _locked(draft):
                    draft.unlink()


@contextmanager
def _locked(draft: Path, writer: BinaryIO | None = None) -> Iterator[None]:
    """Lock a draft for its writer. Anyone else gets an OSError while that process lives."""
    if sys.platform == "win32":  # it refuses to remove a file that is open
        yield
        return
    import fcntl

    descriptor = os.dup(writer.fileno()) if writer else os.open(draft, os.O_RDONLY)
    try:
        fcntl.flock(descriptor, fcntl.LOCK_EX if writer else fcntl.LOCK_SH | fcntl.LOCK_NB)
        yield
    finally:
        os.close(descriptor)


@contextmanager
def replacing_text(path: Path) -> Iterator[BinaryIO]:
    """Write a file as `replacing` does, and pack it if its name ends in .gz."""
    with replacing(path) as file:
        if path.suffix.lower() != ".gz":
            yield file
            return
        with gzip.open(file, "wb") as packed:
            yield cast(BinaryIO, packed)
