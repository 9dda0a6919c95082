"""An index on disk: a file for each segment, and one that lists them.

An update writes its new segments, and then replaces the list. Until that moment the folder holds
the earlier index, whole. A file that no list needs is removed by the next update.
"""

import re
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any, NotRequired, TypedDict

from ..errors import ClassicError
from ..io import storage
from ..io.files import replacing
from ..io.schema import Rule, check_state
from . import segments
from .segments import Segment

KIND, LIST = "search_index", "index.model"
_OURS = re.compile(r"(\d+)-[0-9a-f]{16}(\.model|\.pipeline)")
_ANY_OF_OURS = re.compile(rf"\.?({_OURS.pattern}|{LIST})(\.[0-9a-f]+\.part)?")


class IndexState(TypedDict):
    """Files are named by the update that wrote them, of which this is the `version`th."""

    version: int
    stamp: str  # tells this update from any other
    settings: dict[str, Any]
    next_number: int
    files: Annotated[list[str], Rule(lambda state: all(map(_OURS.fullmatch, state["files"])))]
    removed: list[list[int]]  # for each segment, the places of its removed passages
    sources: NotRequired[dict[str, str]]  # each file's path from this folder, by its name in ids
    pipeline: Annotated[
        str | None,
        Rule(lambda state: state["pipeline"] is None or _OURS.fullmatch(state["pipeline"])),
    ]


def is_index(folder: Path) -> bool:
    """Say whether a folder holds an index."""
    return (folder / LIST).is_file()


def read_list(folder: Path) -> IndexState:
    """Return what a folder's list says."""
    if not is_index(folder):
        raise ClassicError(f"{folder} is no index. Make one with `spacy-classic index`.")
    with storage.reading(folder / LIST):
        state: Any = storage.load(KIND, folder / LIST)
        check_state(state, IndexState)
    return state


def read_index(folder: Path) -> tuple[IndexState, list[Segment]]:
    """Return a folder's list and its segments, even if it is being updated meanwhile."""
    while True:
        state, found = read_list(folder), []
        try:
            for name in state["files"]:
                with storage.reading(folder / name):
                    found.append(Segment(storage.load(segments.KIND, folder / name)))
        except ClassicError:
            if read_list(folder)["stamp"] == state["stamp"]:
                raise
        else:
            return state, found


def check_folder(folder: Path) -> None:
    """Refuse a folder that holds anything but an index, or what a killed one left."""
    if folder.is_file() or (
        folder.exists()
        and not is_index(folder)
        and not all(_ANY_OF_OURS.fullmatch(path.name) for path in folder.iterdir())
    ):
        raise ClassicError(f"{folder} holds something that is no index. Name a new folder.")


def write_segments(folder: Path, parts: Sequence[Segment], old: IndexState | None) -> list[str]:
    """Write the segments that the folder lacks, and return the names of all their files."""
    there = {name.partition("-")[2]: name for name in old["files"]} if old else {}
    names = []
    for segment in parts:
        if not (name := there.get(f"{segment.name}.model")):
            name = f"{next_version(old)}-{segment.name}.model"
            storage.save(segments.KIND, segment.state, folder / name)
        names.append(name)
    return names


def next_version(old: IndexState | None) -> int:
    """Return the number of the update that follows."""
    return old["version"] + 1 if old else 1


def write_list(folder: Path, state: IndexState, old: IndexState | None) -> None:
    """Replace the list, if it is still the old one, and remove the files that it does not need."""
    with replacing(folder / LIST) as file:
        file.write(storage.dumps(KIND, state))
        if is_index(folder) and read_list(folder)["stamp"] != (old and old["stamp"]):
            raise changed_error(folder)
    for path in folder.iterdir():
        match = _OURS.fullmatch(path.name)
        is_needed = path.name in (*state["files"], state["pipeline"])
        if match and not is_needed and int(match[1]) <= state["version"]:
            with suppress(OSError):
                shutil.rmtree(path) if path.is_dir() else path.unlink()


def changed_error(folder: Path) -> ClassicError:
    """Return the error for an update that would undo another's."""
    return ClassicError(
        f"Another program has changed {folder}. Load it again, and redo the update."
    )
