"""Gather the treebanks in assets/ into training/treebanks/NAME/{train,dev,test}.{ptb,conllu}.

gum has its makers' split, and so has craft, if it is there. english is what the bundled weights
learn from: the genres of GUM whose texts allow commercial use, with MASC for trees and with EWT for
dependencies. Its trees of GUM count twice, and have WHNP where GUM calls a relative pronoun an NP.
"""

import re
from pathlib import Path

from checksums import unix_bytes
from masc import FOLDER as MASC
from masc import masc_trees
from spacy_classic.io.files import replacing

ROOT = Path(__file__).parents[1]
GUM, CRAFT = ROOT / "assets" / "gum", ROOT / "assets" / "craft-treebank"
EWT = ROOT / "assets" / "ud-english-ewt"
OUTPUT = ROOT / "training" / "treebanks"
FREE_GENRES = ("academic", "bio", "court", "interview", "news", "voyage")
_RELATIVE = re.compile(rb"(\(SBAR\S*\s+)\(NP\S*(?=\s+\(W)")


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
        ewt = EWT / f"en_ewt-ud-{split}.conllu"
        masc = [OUTPUT / "masc" / f"{split}.ptb"] if MASC.exists() else []
        for path in masc:
            with replacing(path) as file:
                file.writelines(f"{tree}\n".encode() for tree in masc_trees(split))
        treebanks = {
            "gum": [gum(split), gum(split, "dep")],
            "english": [
                [*filter(is_free, gum(split) * (2 if split == "train" else 1)), *masc],
                [ewt, *filter(is_free, gum(split, "dep"))],
            ],
            "craft": [craft(split)] if CRAFT.exists() else [],
        }
        for name, kinds in treebanks.items():
            for paths, suffix in zip(kinds, ("ptb", "conllu"), strict=False):
                with replacing(OUTPUT / name / f"{split}.{suffix}") as file:
                    for text in map(unix_bytes, paths):
                        mended = _RELATIVE.sub(rb"\1(WHNP", text) if name == "english" else text
                        file.write(mended + b"\n")


if __name__ == "__main__":
    main()
