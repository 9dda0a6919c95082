"""eflomal and systran-align, as commands: aligners.py eflomal|systran INPUT [SAMPLERS]

The links go beside the input: to `forward` and `reverse`, or to `links` if the peer symmetrises.
"""

import sys
from pathlib import Path


def eflomal(corpus: Path, samplers: str) -> None:
    """Align in both directions, with the mean of that many samplers."""
    from eflomal import Aligner

    source, target = zip(*_pairs(corpus), strict=True)
    outputs = (str(corpus.with_name(name)) for name in ("forward", "reverse"))
    Aligner(n_samplers=int(samplers)).align(source, target, *outputs)


def systran(corpus: Path) -> None:
    """Train and align as fast_align does with `-d -o -v`."""
    from systran_align import Aligner, generate_alignment_probabilities

    tables = [str(corpus.with_name(name)) for name in ("forward.probs", "reverse.probs")]
    flags = dict.fromkeys(["favor_diagonal", "optimize_tension", "variational_bayes"], True)
    generate_alignment_probabilities(str(corpus), *tables, **flags)
    aligner = Aligner(*tables)
    with corpus.with_name("links").open("w") as file:
        for source, target in _pairs(corpus):
            links = aligner.align(source.split(), target.split())["alignments"]
            print(*(f"{i}-{j}" for i, j in links), file=file)


def _pairs(corpus: Path) -> list[list[str]]:
    with corpus.open(encoding="utf-8", newline="\n") as file:
        return [line.rstrip("\n").split(" ||| ") for line in file]


if __name__ == "__main__":
    peer, path, *options = sys.argv[1:]
    {"eflomal": eflomal, "systran": systran}[peer](Path(path), *options)
