"""Gather the coreference corpora in assets/ into training/coref/NAME/{train,dev,test}/.

litbank is its fold 0, and ontogum has GUM's splits. english is what the bundled weights learn from:
the genres of OntoGUM that allow commercial use, LitBank without that fold's dev and test sets, and
GAP's development set. OntoGUM, which is small and has the default convention, is there twice.
"""

import shutil
from pathlib import Path

from split_treebanks import ROOT, gum, is_free

LITBANK, OUTPUT = ROOT / "assets" / "litbank-coref", ROOT / "training" / "coref"
GAP = ROOT / "assets" / "gap-coreference" / "gap-development.tsv"


def litbank(split: str) -> list[Path]:
    names = (LITBANK / "litbank_tenfold_splits" / "0" / f"{split}.ids").read_text("utf-8").split()
    return [LITBANK / "conll" / f"{name.removesuffix('.tsv')}.conll" for name in names]


def main() -> None:
    for split in ("train", "dev", "test"):
        ontogum = gum(split, "coref/ontogum/conllu")
        more = [*litbank(split), GAP] if split == "train" else []
        corpora = {"litbank": litbank(split), "ontogum": ontogum}
        for name, paths in (corpora | {"english": [*filter(is_free, ontogum), *more]}).items():
            (folder := OUTPUT / name / split).mkdir(parents=True, exist_ok=True)
            for path in paths:
                shutil.copyfile(path, folder / path.name)
                if (name, split) == ("english", "train") and path in ontogum:
                    shutil.copyfile(path, folder / f"again-{path.name}")


if __name__ == "__main__":
    main()
