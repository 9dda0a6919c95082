"""Fail unless each asset of project.yml is whole. `spacy project assets` only warns."""

import sys
from hashlib import md5
from pathlib import Path

from weasel.util import load_project_config


def main() -> None:
    for asset in load_project_config(Path())["assets"]:
        path = Path(asset["dest"])
        if not path.exists():
            sys.exit(f"{path} is missing. Download it from {asset['url']}")
        if md5(path.read_bytes(), usedforsecurity=False).hexdigest() != asset["checksum"]:
            sys.exit(f"{path} differs from {asset['url']}. Delete it, and fetch it again.")


if __name__ == "__main__":
    main()
