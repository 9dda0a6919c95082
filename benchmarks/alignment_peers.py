"""Usage: alignment_peers.py eflomal|systran INPUT FOLDER

Write the peer's links to FOLDER/forward and FOLDER/reverse, or to FOLDER/links if it symmetrises.
"""

import sys
from pathlib import Path


def eflomal(lines: list[list[str]], corpus: Path, folder: Path) -> None:
    from eflomal import Aligner

    source, target = zip(*lines, strict=True)
    Aligner().align(source, target, str(folder / "forward"), str(folder / "reverse"))


def systran(lines: list[list[str]], corpus: Path, folder: Path) -> None:
    from systran_align import Aligner, generate_alignment_probabilities

    tables = str(folder / "forward.probs"), str(folder / "reverse.probs")
    flags = dict.fromkeys(["favor_diagonal", "optimize_tension", "variational_bayes"], True)
    generate_alignment_probabilities(str(corpus), *tables, **flags)
    aligner = Aligner(*tables)
    with (folder / "links").open("w") as file:
        for source, target in lines:
            links = aligner.align(source.split(), target.split())["alignments"]
            print(*(f"{i}-{j}" for i, j in links), file=file)


if __name__ == "__main__":
    name, corpus, folder = sys.argv[1:]
    with Path(corpus).open(encoding="utf-8", newline="\n") as file:
        pairs = [line.rstrip("\n").split(" ||| ") for line in file]
    {"eflomal": eflomal, "systran": systran}[name](pairs, Path(corpus), Path(folder))
