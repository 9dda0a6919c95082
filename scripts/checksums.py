"""Checksums of text files, which hold whichever line ends git gave them."""

from collections.abc import Iterable
from hashlib import md5
from pathlib import Path


def unix_bytes(path: Path) -> bytes:
    """Read a file as it is without git's autocrlf."""
    return path.read_bytes().replace(b"\r\n", b"\n")


def checksum(paths: Iterable[Path]) -> str:
    """Return the MD5 of the files, joined in the order of their paths."""
    digest = md5(usedforsecurity=False)
    for path in sorted(paths, key=Path.as_posix):
        digest.update(unix_bytes(path))
    return digest.hexdigest()
