"""Usage: score_translations.py REFERENCE TRANSLATION...

Print the BLEU of each file of translations, whose words are parted by spaces.
"""

import sys
from pathlib import Path

import numpy as np

from spacy_classic.translation.bleu import BleuReference, bleu


def sentences(path: Path) -> list[list[str]]:
    with path.open(encoding="utf-8") as file:
        return [line.split() for line in file]


def main(reference: Path, *translations: Path) -> None:
    references = list(map(BleuReference, sentences(reference)))
    for path in translations:
        counts = [
            gold.counts(words) for gold, words in zip(references, sentences(path), strict=True)
        ]
        print(f"{path}: BLEU {100 * bleu(np.sum(counts, axis=0)):.1f}")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
