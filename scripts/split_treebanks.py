"""Gather the constituency treebanks in assets/ into training/treebanks/NAME/{train,dev,test}.ptb.

gum and craft, if it is there, have their makers' splits. english is what the bundled grammar
learns from: the genres of GUM whose texts allow commercial use.
"""

import re
from pathlib import Path

from spacy_classic.core.files import replacing

ROOT = Path(__file__).parents[1]
GUM, CRAFT = ROOT / "assets" / "gum", ROOT / "assets" / "craft-treebank"
OUTPUT = ROOT / "training" / "treebanks"
FREE_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")


def gum(split: str, folder: str = "const") -> list[Path]:
    """The Reddit documents are listed too, but their text is masked."""
    section = (GUM / "splits.md").read_text("utf-8").split(f"## {split}\n")[1].split("##")[0]
    names = re.findall(r"GUM_(?!reddit)\w+", section)
    return [GUM / folder / f"{name}.{'ptb' if folder == 'const' else 'conllu'}" for name in names]


def is_free(path: Path) -> bool:
    return path.name.split("_")[1] in FREE_GENRES


def craft(split: str) -> list[Path]:
    names = (CRAFT / "articles" / "ids" / f"craft-ids-{split}.txt").read_text("utf-8").split()
    return [CRAFT / "structural-annotation/treebank/penn" / f"{name}.tree" for name in names]


def main() -> None:
    for split in ("train", "dev", "test"):
        free = list(filter(is_free, gum(split)))
        treebanks = {"gum": gum(split), "english": free}
        if CRAFT.exists():
            treebanks["craft"] = craft(split)
        for name, paths in treebanks.items():
            with replacing(OUTPUT / name / f"{split}.ptb") as file:
                file.writelines(path.read_bytes() + b"\n" for path in paths)


if __name__ == "__main__":
    main()
