"""Where WordNet's database files are: among NLTK's data, and inside a folder or a zip file."""

import os
import sys
import zlib
from pathlib import Path, PurePosixPath
from zipfile import BadZipFile, ZipFile, is_zipfile

from ..errors import ClassicError

MAX_BYTES = 200_000_000  # in one file, where WordNet 3.0 has up to 15 million
MAX_DEPTH = 3  # of the folders that are searched below a folder


class WordNetFiles:
    """The files that lie beside data.noun."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._members: dict[PurePosixPath, str] | None = None
        if path.is_dir():
            found = _search(path)
        elif is_zipfile(path):
            self._members = _members(path)
            found = [member for member in self._members if member.name == "data.noun"]
        elif path.exists():
            raise ClassicError(
                f"{path} is not WordNet: it is neither a folder nor a whole zip file. Unpack any "
                "other kind of archive first."
            )
        else:
            raise ClassicError(f"{path} is not WordNet: there is no such file or folder.")
        self._folder = _choose([file.parent for file in found], path)

    def lines(self, name: str) -> list[str]:
        """Return the lines of one of the files, such as data.noun."""
        try:
            data = self._read(self._folder / name)
        except (OSError, EOFError, KeyError, RuntimeError, BadZipFile, zlib.error):
            raise ClassicError(f"Cannot read {name} of the WordNet at {self.path}.") from None
        if len(data) > MAX_BYTES:
            raise ClassicError(
                f"{name} of the WordNet at {self.path} has over {MAX_BYTES:,} bytes."
            )
        return data.decode("utf-8-sig", "replace").splitlines()

    def _read(self, member: PurePosixPath) -> bytes:
        if self._members is None:
            with (self.path / member).open("rb") as file:
                return file.read(MAX_BYTES + 1)
        with ZipFile(self.path) as archive, archive.open(self._members[member]) as packed:
            return packed.read(MAX_BYTES + 1)


def nltk_folders() -> list[str]:
    """Return the folders of `nltk.data.path`, in its order, without needing NLTK."""
    if sys.platform == "win32":
        system = [*filter(None, [os.environ.get("APPDATA")]), "C:", "D:", "E:"]
    else:
        system = ["/usr/share", "/usr/local/share", "/usr/lib", "/usr/local/lib"]
    parents = ["~", sys.prefix, f"{sys.prefix}/share", f"{sys.prefix}/lib", *system]
    chosen = filter(None, os.environ.get("NLTK_DATA", "").split(os.pathsep))
    return [*chosen, *(f"{parent}/nltk_data" for parent in parents)]


def _search(folder: Path) -> list[PurePosixPath]:
    for depth in range(MAX_DEPTH + 1):
        if found := list(folder.glob("*/" * depth + "data.noun")):
            return [PurePosixPath(file.relative_to(folder).as_posix()) for file in found]
    return []


def _members(path: Path) -> dict[PurePosixPath, str]:
    """Map each file's path to its name in the archive, where Windows may put backslashes."""
    try:
        with ZipFile(path) as archive:
            return {PurePosixPath(name.replace("\\", "/")): name for name in archive.namelist()}
    except (BadZipFile, RuntimeError, ValueError, OSError):
        raise ClassicError(f"{path} is a damaged zip file.") from None


def _choose(folders: list[PurePosixPath], path: Path) -> PurePosixPath:
    """Take the topmost folder. Among NLTK's corpora, that is the one named just "wordnet"."""
    if not folders:
        raise ClassicError(f"{path} is not WordNet: it has no data.noun.")
    ranks = {f: (len(f.parts), str(f) not in ("dict", "wordnet")) for f in folders}
    first, *others = sorted(folders, key=lambda folder: (ranks[folder], folder))
    if others and ranks[others[0]] == ranks[first]:
        raise ClassicError(
            f"{path} holds more than one WordNet, in {first} and in {others[0]}. Give the path "
            "of one, unpacked if they are in a zip file."
        )
    return first
