"""Usage: fetch_folders.py NAME...

Fetch these folders of git repositories into assets/, unless they are there, and verify them.

A git asset of project.yml cannot do this. It names no commit, needs its parent folder to exist,
and deletes a copy that differs by any file. Here only the files that we read are verified.
"""

import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from checksums import checksum

ASSETS = Path(__file__).parents[1] / "assets"


class Folder(NamedTuple):
    repository: str  # on GitHub
    commit: str
    path: str  # in the repository
    used: tuple[str, ...]  # glob patterns of the files that are read
    checksum: str  # of those files


_GUM = "amir-zeldes/gum", "72ce5ac14978a324c2fd18d49484e65292cbe316"  # V11.1.0
_UFSAC = "getalp/UFSAC", "9815d4460cee1da4635e95a20c53c5485f57ec4e"
_SEMCOR = "marcverhagen/semcor", "d2ff7867880029800c1524444533843510cd78a6"
_LITBANK = "dbamman/litbank", "3e50db0ffc033d7ccbb94f4d88f6b99210328ed8"
_FOLDS = "dbamman/lrec2020-coref", "e30de53743d36d1ea2c9e7292c69477fa332713c"

# These leave out GENTLE, and reddit, which is the one genre that starts with r.
_TREES, _CONLLU = ("GUM_[!r]*.ptb",), ("GUM_[!r]*.conllu",)
_PARTS = ("noun", "verb", "adj", "adv")
_WORDNET = (
    "cntlist.rev",
    *(name for part in _PARTS for name in (f"data.{part}", f"index.{part}", f"{part}.exc")),
)
_TAGFILES = ("tagfiles/[!.]*",)

FOLDERS = {
    "gum/const": Folder(*_GUM, "const", _TREES, "5c5e6a05962c3eb7304085a5ea2e64ff"),
    "gum/dep": Folder(*_GUM, "dep", _CONLLU, "ce2c1af5ffa6a9c9bb00e10afdd16999"),
    "gum/coref/ontogum/conllu": Folder(
        *_GUM, "coref/ontogum/conllu", _CONLLU, "097afe88b7e9da2c26df6b19568c5177"
    ),
    "wordnet-3.0/dict": Folder(
        *_UFSAC,
        "java/src/main/resources/data/wordnet/30/dict",
        _WORDNET,
        "590c39099e604df96b9ae3397c52cbdf",
    ),
    "semcor-3.0/brown1": Folder(
        *_SEMCOR, "data/semcor3.0/brown1", _TAGFILES, "16aa071357ebac6d130d4b3a42efd3c9"
    ),
    "semcor-3.0/brown2": Folder(
        *_SEMCOR, "data/semcor3.0/brown2", _TAGFILES, "8107d84eba3507d5f70fed332010513d"
    ),
    "semcor-3.0/brownv": Folder(
        *_SEMCOR, "data/semcor3.0/brownv", _TAGFILES, "72e0abe6dc67fd75782c23e23f879bc0"
    ),
    "litbank-coref/conll": Folder(
        *_LITBANK, "coref/conll", ("*.conll",), "95a7a2820bf98b66de938bef8c2721be"
    ),
    "litbank-coref/litbank_tenfold_splits": Folder(
        *_FOLDS,
        "data/litbank_tenfold_splits",
        ("0/train.ids", "0/dev.ids", "0/test.ids"),
        "21ff2c368d588caa08cee71471b85637",
    ),
}


def fetch(folder: Folder, place: Path) -> None:
    """Download just this folder, which appears at `place` only once it is whole."""
    url = f"https://github.com/{folder.repository}"
    print(f"Fetching {folder.path} from {url}", file=sys.stderr)
    if not shutil.which("git"):
        sys.exit(f"Install git, or put that folder at {place}.")
    place.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(prefix=".", dir=place.parent) as clone:
        for arguments in (
            ["init", "--quiet"],
            ["remote", "add", "origin", url],
            ["sparse-checkout", "set", folder.path],
            ["fetch", "--quiet", "--depth=1", "--filter=blob:none", "origin", folder.commit],
            ["-c", "core.autocrlf=false", "checkout", "--quiet", folder.commit],
        ):
            if subprocess.run(["git", *arguments], cwd=clone).returncode:
                sys.exit(f"Cannot fetch {folder.path} from {url}. Put that folder at {place}.")
        Path(clone, folder.path).rename(place)


def verify(folder: Folder, place: Path) -> None:
    if checksum(path for pattern in folder.used for path in place.glob(pattern)) != folder.checksum:
        sys.exit(f"{place} differs from {folder.repository}. Delete it, and fetch it again.")


def main(names: list[str]) -> None:
    for name in names:
        if not (ASSETS / name).exists():
            fetch(FOLDERS[name], ASSETS / name)
        verify(FOLDERS[name], ASSETS / name)


if __name__ == "__main__":
    main(sys.argv[1:])
