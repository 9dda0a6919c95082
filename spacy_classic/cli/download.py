"""`spacy-classic download wordnet`: fetch WordNet, for definitions and lexicon induction."""

import sys
from enum import StrEnum
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from typing import Annotated
from urllib.request import urlopen
from zipfile import ZIP_DEFLATED, ZipFile

import typer

from ..errors import ClassicError
from ..io.files import replacing
from ..io.progress import progress
from ..lexical import DOWNLOADS

# An unchanged copy of release 3.0, at a commit so that it stays the same
COMMIT = "9815d4460cee1da4635e95a20c53c5485f57ec4e"
SOURCE = f"https://raw.githubusercontent.com/getalp/UFSAC/{COMMIT}"
SOURCE += "/java/src/main/resources/data/wordnet/30/dict"
_PARTS = ("noun", "verb", "adj", "adv")
FILES = (
    *(f"{kind}.{part}" for kind in ("data", "index") for part in _PARTS),
    *(f"{part}.exc" for part in _PARTS),
    "cntlist.rev",
)
# Of them all, in order
CHECKSUM = "c18ff0ca8073d1d1d0df4fd2303ee12901bba080d9981ea519b8ae5dd4e2256a"
MAX_BYTES = 20_000_000  # of one


class Resource(StrEnum):
    """What can be downloaded."""

    wordnet = "wordnet"


def download(
    resource: Resource,
    output: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", dir_okay=False, help="A zip file. By default, where we look."
        ),
    ] = None,
    source: Annotated[
        str, typer.Option(help="The URL of another copy of its dict folder.", show_default=False)
    ] = SOURCE,
) -> None:
    """Fetch the 29 MB of WordNet 3.0, and verify them."""
    path, digest = output or DOWNLOADS / "wordnet.zip", sha256()
    with replacing(path) as file, ZipFile(file, "w", ZIP_DEFLATED) as archive:
        for name in progress(FILES, unit=" files"):
            url = f"{source.rstrip('/')}/{name}"
            try:
                with urlopen(url, timeout=60) as response:
                    data = response.read(MAX_BYTES)
            except (OSError, ValueError, HTTPException) as error:
                raise ClassicError(f"Cannot fetch {url}: {error}") from None
            digest.update(data)
            archive.writestr(f"wordnet/{name}", data)
        if digest.hexdigest() != CHECKSUM:
            raise ClassicError(f"What {source} has is not WordNet 3.0, so nothing was saved.")
    print(f"Wrote {path}.", file=sys.stderr)
