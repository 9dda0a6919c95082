"""The alignment corpora, as lower-cased pairs whose last ones have gold links."""

import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from . import find

Links = set[tuple[int, int]]


class Corpus(NamedTuple):
    """Sentence pairs, and the gold links of the last of them."""

    lines: list[str]  # "source ||| target"
    gold: list[tuple[Links, Links]]  # sure and possible


def hansards(n_pairs: int) -> Corpus:
    """Return the first training pairs, and then the test pairs."""
    folder = find("assets/hansards-wpt03")
    training = [line for path in sorted(folder.glob("training/*.e")) for line in _pairs(path)]
    gold: dict[int, tuple[Links, Links]] = defaultdict(lambda: (set(), set()))
    for line in (folder / "test" / "test.wa.nonullalign").read_text().splitlines():
        number, i, j, kind = line.split()
        gold[int(number)][kind == "P"].add((int(i) - 1, int(j) - 1))
    test = _pairs(folder / "test" / "test.e")
    return Corpus(training[:n_pairs] + test, [gold[k + 1] for k in range(len(test))])


def _pairs(english: Path) -> list[str]:
    sides = (
        re.sub(r"</?s( snum=\d+)?>", "", path.read_text("latin-1")).lower().split("\n")[:-1]
        for path in (english, english.with_suffix(".f"))
    )
    return [f"{e.strip(' ')} ||| {f.strip(' ')}" for e, f in zip(*sides, strict=True)]


def xl_wa(language: str) -> Corpus:
    """Return the text of all three files, with the test pairs last."""
    paths = (find(f"assets/xl-wa/{language}/{s}.tsv") for s in ("train", "dev", "test"))
    *_, test = splits = [
        [row.split("\t") for row in p.read_text("utf-8").splitlines()] for p in paths
    ]
    lines = [f"{source} ||| {target}".lower() for rows in splits for source, target, _ in rows]
    return Corpus(lines, [(parse_links(links), set()) for _, _, links in test])


def parse_links(line: str) -> Links:
    """Read a line of links such as `0-1 2-2`."""
    return {(int(i), int(j)) for i, j in (link.split("-") for link in line.split())}
