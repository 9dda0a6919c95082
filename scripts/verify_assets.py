"""Fail unless each asset of project.yml is whole. `spacy project assets` only warns."""

import sys
from pathlib import Path

from weasel.util import load_project_config

from checksums import checksum


def main() -> None:
    for asset in load_project_config(Path())["assets"]:
        if asset.get("extra") and "--extra" not in sys.argv:
            continue
        path, source = Path(asset["dest"]), asset["url"]
        if not path.exists():
            sys.exit(f"{path} is missing. Download it from {source}")
        if checksum([path]) != asset["checksum"]:
            sys.exit(f"{path} differs from {source}. Delete it, and fetch it again.")


if __name__ == "__main__":
    main()
