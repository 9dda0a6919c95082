"""`spacy-classic index`: make a search index of files, folders and tables, or update one."""

import os
import re
import sys
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import ClassicError
from ..formats.documents import UNITS, named_files, read_documents
from ..io.files import files_in, source_name
from ..io.progress import progress
from ..search import Index, folder
from ..search.settings import SCORINGS
from .pipelines import PipelineSpec
from .processes import JobsOption, on_processes
from .streams import EncodingOption
from .tables import TextColumnOption

Scoring = StrEnum("Scoring", SCORINGS)  # type: ignore[misc]
Unit = StrEnum("Unit", UNITS)  # type: ignore[misc]
_LINE = re.compile(r", line \d+$")


def index(
    output: Annotated[
        Path, typer.Option("--output", "-o", help="The index's folder. One that exists is updated.")
    ],
    files: Annotated[
        list[Path] | None,
        typer.Argument(exists=True, allow_dash=True, help="Text files, folders, tables, or -."),
    ] = None,
    remove: Annotated[
        list[str] | None, typer.Option(help="The id of a document, or a file's. May be repeated.")
    ] = None,
    text_column: TextColumnOption = None,
    id_column: Annotated[
        str | None, typer.Option(help="By default a document's id is its file and line.")
    ] = None,
    unit: Annotated[
        Unit | None, typer.Option(case_sensitive=False, help="What makes a document in text files.")
    ] = None,
    lang: Annotated[
        str | None, typer.Option(help="For stems and stop words. By default en.")
    ] = None,
    scoring: Annotated[Scoring | None, typer.Option(case_sensitive=False)] = None,
    passage_words: Annotated[int | None, typer.Option(help="Cut longer documents.")] = None,
    vectors: Annotated[
        str | None, typer.Option(help="A pipeline whose doc.vector counts beside the words.")
    ] = None,
    compact: Annotated[bool, typer.Option("--compact", help="Erase removed texts.")] = False,
    encoding: EncodingOption = "utf-8",
    jobs: JobsOption = 1,
) -> None:
    """Make a search index of some texts, or add to one and remove from it."""
    given: dict[str, Any] = {"lang": lang, "scoring": scoring and str(scoring)}
    given = {k: v for k, v in (given | {"passage_words": passage_words}).items() if v is not None}
    folder.check_folder(output)
    if is_update := folder.is_index(output):
        found = Index.load(output)
        changed = [name for name in given if given[name] != getattr(found.settings, name)]
        if changed := changed + ["vectors"] * bool(vectors):
            option = changed[0].replace("_", "-")
            raise ClassicError(f"--{option} is for a new index, and {output} holds one already.")
    elif not files:
        raise ClassicError(f"{output} is no index yet. Name the files to put in it.")
    else:
        found = Index(vectors=vectors and PipelineSpec(vectors).load(), **given)
    if any(
        output.resolve() in path.resolve().parents for top in files or () for path in files_in(top)
    ):
        raise ClassicError(f"{output} lies among the texts. Keep the index in another folder.")
    texts = _read(files or [], text_column, id_column, unit, encoding)
    if not (texts or is_update):
        raise ClassicError("The files hold no text.")
    known = found.ids if is_update else []
    if unknown := set(remove or ()) - {name for id in known for name in (str(id), _file_of(id))}:
        raise ClassicError(f"The index has no document or file {min(unknown)!r}.")
    sources = {} if id_column else _sources(files or [], output)
    stale = _replaced(found.sources, sources, files or [], output).union(remove or ())
    found.sources = {k: v for k, v in found.sources.items() if k not in stale} | sources
    found.remove([id for id in known if str(id) in stale or _file_of(id) in stale])
    with on_processes(jobs) as mapper:
        found.add(texts, mapper=mapper)
    if compact:
        found.compact()
    found.save(output)
    print(f"Documents read: {len(texts):,}. In {output}: {len(found):,}.", file=sys.stderr)


def _read(
    files: list[Path], column: str | None, id_column: str | None, unit: str | None, encoding: str
) -> dict[Any, str]:
    """The texts by their ids."""
    texts: dict[Any, str] = {}
    documents: Iterable = read_documents(files, column, unit, encoding)
    for text, source, row in progress(documents, unit=" documents", disable=None):
        if source.startswith("standard input") and not id_column:
            raise ClassicError("Texts from standard input need ids. Pass a table and --id-column.")
        if not text.strip():
            continue
        if not (id := row.text(id_column).strip() if id_column else source):
            raise ClassicError(f"{source} has no id in the column {id_column!r}.")
        if id in texts:
            advice = "" if id_column else " Name the folder that holds both."
            raise ClassicError(f"Two documents have the id {id!r}, the second at {source}.{advice}")
        texts[id] = text
    return texts


def _sources(files: list[Path], output: Path) -> dict[str, str]:
    """Each file's path from the index, so that the two can move together."""
    found = {name: path.resolve() for top in files for name, path in named_files(top).items()}
    home = output.resolve()
    return {
        name: source_name(Path(os.path.relpath(path, home) if path.drive == home.drive else path))
        for name, path in found.items()
    }


def _replaced(
    old: dict[str, str], new: dict[str, str], files: list[Path], output: Path
) -> set[str]:
    """The names of the files that are given, by any path, or are gone from a folder that is."""
    names, given = set(new), set(new.values())
    folders = {top.resolve() for top in files if top.is_dir()}
    for name, place in old.items():
        path = (output.resolve() / place).resolve()
        if place in given or not (path.exists() or folders.isdisjoint(path.parents)):
            names.add(name)
        elif name in new and path.exists():
            raise ClassicError(
                f"The index has another file by the name {name!r}: {path}. Name the folder that "
                "holds both, or first --remove that name."
            )
    return names


def _file_of(id: object) -> str:
    return _LINE.sub("", str(id))
