"""Gather each corpus that the command line names into training/coref/NAME/{train,dev,test}/.

litbank is its fold 0, and ontogum has GUM's splits. english is what the bundled weights learn from:
the genres of OntoGUM that allow commercial use, LitBank without that fold's dev and test sets, and
GAP's development set. OntoGUM, which is small and has the default convention, is there twice.
"""

import sys
from pathlib import Path

from checksums import unix_bytes
from spacy_classic.io.files import replacing
from split_treebanks import ROOT, gum, is_free

LITBANK, OUTPUT = ROOT / "assets" / "litbank-coref", ROOT / "training" / "coref"
GAP = ROOT / "assets" / "gap-coreference" / "gap-development.tsv"


def litbank(split: str) -> list[Path]:
    names = (LITBANK / "litbank_tenfold_splits" / "0" / f"{split}.ids").read_text("utf-8").split()
    return [LITBANK / "conll" / f"{name.removesuffix('.tsv')}.conll" for name in names]


def ontogum(split: str) -> list[Path]:
    return gum(split, "coref/ontogum/conllu")


def english(split: str) -> list[Path]:
    free = list(filter(is_free, ontogum(split)))
    return [*free, *free, *litbank(split), GAP] if split == "train" else free


def main() -> None:
    for corpus in (litbank, ontogum, english):
        for split in ("train", "dev", "test") if corpus.__name__ in sys.argv[1:] else ():
            folder = OUTPUT / corpus.__name__ / split
            for i, path in enumerate(paths := corpus(split)):
                name = f"again-{path.name}" if path in paths[:i] else path.name
                with replacing(folder / name) as file:
                    file.write(unix_bytes(path))


if __name__ == "__main__":
    main()
