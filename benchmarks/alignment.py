"""Print the aligner's error rate, time and memory beside those of eflomal and systran-align.

Usage: python benchmarks/alignment.py [SUITE...]
The suites are 10k, 100k, xl-wa and threads. docs/benchmarks.md has the method.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import spacy
from spacy.tokens import Doc

from bitexts import Corpus, Links, hansards, parse_links, xl_wa
from measure import Cost, run_command, speeds
from spacy_classic.alignment import Bitext
from spacy_classic.alignment.decoding import symmetrize
from spacy_classic.alignment.scorer import error_rate

OURS = [sys.executable, "-P", "-m", "spacy_classic", "align"]
PEERS = [sys.executable, str(Path(__file__).with_name("alignment_peers.py"))]
DIAGONAL = ["-d", "-o", "-v", "--symmetrize", "grow-diag-final-and"]
TURNS = 3


class Trial:
    """One corpus in a folder, in which each system leaves its links."""

    def __init__(self, name: str, corpus: Corpus, folder: Path) -> None:
        self.name, self.corpus, self.folder, self.input = name, corpus, folder, folder / "input"
        self.input.write_text("\n".join(corpus.lines) + "\n", "utf-8")
        self.pairs = [line.split(" ||| ") for line in corpus.lines[-len(corpus.gold) :]]

    def ours(self, *options: str | Path, threads: int = 1) -> Cost:
        files = "-i", self.input, "--output", self.folder / "links"
        return run_command(*OURS, *files, "--threads", str(threads), *options)

    def links(self, file: str = "links") -> list[Links]:
        lines = (self.folder / file).read_text().splitlines()
        return list(map(parse_links, lines[-len(self.pairs) :]))

    def aer(self, links: list[Links]) -> float:
        triples = ((found, *gold) for found, gold in zip(links, self.corpus.gold, strict=True))
        return 100 * error_rate(triples)["align_aer"]

    def row(self, system: str, cost: Cost, aer: float | None = None) -> Cost:
        aer = self.aer(self.links()) if aer is None else aer
        print(
            f"| {self.name} | {system} | {aer:.2f} | {cost.cpu:.1f} | {cost.megabytes:.0f} |",
            flush=True,
        )
        return cost

    def eflomal(self) -> Cost:
        """It gets the best of its symmetrisations."""
        cost = run_command(*PEERS, "eflomal", self.input, self.folder)
        sides = self.pairs, self.links("forward"), self.links("reverse")
        rates = {"forward": self.aer(sides[1])}
        for method in ("intersection", "grow-diag", "grow-diag-final-and"):
            rates[method] = self.aer([_joined(*own, method) for own in zip(*sides, strict=True)])
        best = min(rates, key=rates.__getitem__)
        return self.row(f"eflomal, {best}", cost, rates[best])


def _joined(pair: list[str], forward: Links, reverse: Links, method: str) -> Links:
    source, target = (side.split() for side in pair)
    marks = np.zeros((2, len(source) + 1, len(target) + 1), bool)
    for own, links in zip(marks, (forward, reverse), strict=True):
        for i, j in links:
            own[i + 1, j + 1] = True
    joined = symmetrize(*marks.reshape(2, -1), Bitext([(source, target)]).whole.starts, method)
    return {(i - 1, j - 1) for i, j in np.argwhere(joined.reshape(marks.shape[1:])).tolist()}


@contextmanager
def trial(name: str, corpus: Corpus) -> Iterator[Trial]:
    with TemporaryDirectory() as folder:
        yield Trial(name, corpus, Path(folder))


def on_hansards(thousands: int) -> list[str]:
    with trial(f"Hansards {thousands}k", hansards(1000 * thousands)) as t:
        default = t.row("**Default**", t.ours())
        eflomal = t.eflomal()
        diagonal = t.row("**Diagonal Model 2**", t.ours(*DIAGONAL))
        systran = t.row("systran-align", run_command(*PEERS, "systran", t.input, t.folder))
        t.ours("--save", t.folder / "model", threads=2)
        return [
            f"{t.name}: the default is {eflomal.cpu / default.cpu:.1f} times as fast as eflomal, "
            f"and diagonal Model 2 {systran.cpu / diagonal.cpu:.1f} times as fast as systran-align",
            f"{t.name}: a new pair takes {_milliseconds(t):.2f} ms through `nlp(doc)`",
        ]


def threads() -> list[str]:
    """Time by the clock is noisy on a shared machine, so the two take turns."""
    notes = []
    for thousands in (10, 100):
        with trial(f"Hansards {thousands}k", hansards(1000 * thousands)) as t:
            outputs, seconds = set(), []
            for n in (1, 2) * TURNS:
                seconds.append(t.ours(threads=n).wall)
                outputs.add((t.folder / "links").read_bytes())
        one, two = seconds[::2], seconds[1::2]
        notes.append(
            f"{t.name}: one thread takes {min(one):.1f} to {max(one):.1f} s, and two "
            f"{min(two):.1f} to {max(two):.1f} s: {min(one) / min(two):.2f} times as fast at their "
            f"best, with {'the same' if len(outputs) == 1 else 'OTHER'} links"
        )
    return notes


def _milliseconds(t: Trial) -> float:
    nlp = spacy.blank("xx")
    nlp.add_pipe("classic_aligner").load(t.folder / "model")

    def docs() -> Iterator[Doc]:
        for source, target in t.pairs:
            doc = Doc(nlp.vocab, source.split())
            doc._.target = target
            yield doc

    first, _ = speeds(lambda docs: list(map(nlp, docs)), lambda: list(docs()), len(t.pairs))
    return 1000 / first


def on_xl_wa() -> list[str]:
    for language in ("es", "it", "ru"):
        with trial(f"XL-WA {language}", xl_wa(language)) as t:
            t.row("**Default**", t.ours())
            t.eflomal()
    return []


def main(names: list[str]) -> None:
    suites = {"10k": lambda: on_hansards(10), "100k": lambda: on_hansards(100), "xl-wa": on_xl_wa}
    suites["threads"] = threads
    if set(names) - set(suites):
        sys.exit(__doc__)
    print("| Corpus | System | AER | CPU s | Peak MB |\n|---|---|--:|--:|--:|")
    notes = [note for name in names or suites for note in suites[name]()]
    print("", *(f"- {note}" for note in notes), sep="\n")


if __name__ == "__main__":
    main(sys.argv[1:])
