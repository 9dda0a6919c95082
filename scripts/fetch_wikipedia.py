"""Download the sample of Wikipedia into assets/, unless it is there, and verify it.

It is 64 files at one commit of a repository. The folder is read whole, so it may hold no others.
"""

import sys
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from checksums import checksum
from spacy_classic.io.files import replacing

FOLDER = Path(__file__).parents[1] / "assets" / "enwiki-sample" / "AA"
COMMIT = "1c0fac92f29f17c1603bfffbe864e0dfdff66897"
SOURCE = f"https://raw.githubusercontent.com/jason-feng/wikiVisual/{COMMIT}/text/AA"
CHECKSUM = "4ae90ea980df71d154f560a3ca3c884e"


def main() -> None:
    for path in (FOLDER / f"wiki_{i:02}" for i in range(64)):
        if not path.exists():
            url = f"{SOURCE}/{path.name}"
            try:
                with urlopen(url, timeout=60) as response, replacing(path) as file:
                    file.write(response.read())
            except (OSError, HTTPException) as error:
                sys.exit(f"Cannot fetch {url}: {error}")
    if checksum(filter(Path.is_file, FOLDER.rglob("[!.]*"))) != CHECKSUM:
        sys.exit(f"{FOLDER} differs from {SOURCE}. Delete it, and fetch it again.")


if __name__ == "__main__":
    main()
