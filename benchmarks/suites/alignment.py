"""Word alignment, beside eflomal and systran-align, which is fast_align's model."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import spacy
from spacy.tokens import Doc

from corpora import bitexts, scratch
from corpora.bitexts import Links
from harness.measure import Cost, in_new_process, one_pass, run_python
from harness.results import Row
from harness.tables import table
from peers import aligners
from spacy_classic.alignment import Bitext
from spacy_classic.alignment.decoding import symmetrize
from spacy_classic.alignment.scorer import error_rate

DIAGONAL = ["-d", "-o", "-v", "--symmetrize", "grow-diag-final-and"]
SAMPLERS = {"eflomal": 3, "eflomal, one sampler": 1}  # its default, and its fastest


@table(peers=["eflomal"], beside=["CPU, s", "eflomal"])
def hansards_10k() -> Iterator[Row]:
    """The default model and eflomal on 10,000 pairs."""
    return _beside_eflomal(bitexts.hansards(10_000))


@table(peers=["eflomal"], beside=["CPU, s", "eflomal"])
def hansards_100k() -> Iterator[Row]:
    """The default model and eflomal on 100,000 pairs."""
    return _beside_eflomal(bitexts.hansards(100_000))


@table(peers=["systran-align"], beside=["CPU, s", "systran-align"])
def diagonal() -> Iterator[Row]:
    """Diagonal Model 2 and systran-align on 100,000 pairs."""
    trial = Trial(bitexts.hansards(100_000))
    yield {"System": "Diagonal Model 2"} | trial.ours(*DIAGONAL)
    yield {"System": "systran-align"} | trial.systran()


@table(peers=["eflomal"])
def xl_wa() -> Iterator[Row]:
    """The default model and eflomal on three small corpora."""
    for name, language in {"Spanish": "es", "Italian": "it", "Russian": "ru"}.items():
        trial = Trial(bitexts.xl_wa(language))
        yield {"System": f"{name}, default"} | trial.ours()
        yield {"System": f"{name}, eflomal"} | trial.eflomal(SAMPLERS["eflomal"])


@table()
def new_pairs() -> Iterator[Row]:
    """A saved model on pairs that it was not trained on, through `nlp(doc)`."""
    model = scratch("alignment") / "model"
    Trial(bitexts.hansards(10_000)).ours("--save", model)
    lines = bitexts.hansards(14_000).lines[10_000:14_000]
    yield {"Trained on": "10,000 pairs", "Pairs/s": in_new_process(_pairs_a_second, model, lines)}


class Trial:
    """One corpus in a folder, in which each system in turn leaves its links."""

    def __init__(self, corpus: bitexts.Corpus) -> None:
        self.gold, self.input = corpus.gold, scratch("alignment") / "input"
        self.input.write_text("\n".join(corpus.lines) + "\n", "utf-8")
        self.pairs = [line.split(" ||| ") for line in corpus.lines[-len(corpus.gold) :]]

    def ours(self, *options: object) -> Row:
        """Run our command on one thread."""
        files = "-i", self.input, "--output", self.input.with_name("links")
        cost = run_python("-m", "spacy_classic", "align", *files, "--threads", 1, *options)
        return _cells(self._error_rate(self._links("links")), cost)

    def systran(self) -> Row:
        """Run systran-align, which symmetrises for itself."""
        cost = run_python(aligners.__file__, "systran", self.input)
        return _cells(self._error_rate(self._links("links")), cost)

    def eflomal(self, samplers: int) -> Row:
        """Run eflomal, and give it the best of four ways to symmetrise, free of charge."""
        cost = run_python(aligners.__file__, "eflomal", self.input, samplers)
        forward, reverse = self._links("forward"), self._links("reverse")
        rates = {"forward": self._error_rate(forward)}
        for method in ("intersection", "grow-diag", "grow-diag-final-and"):
            triples = zip(self.pairs, forward, reverse, strict=True)
            rates[method] = self._error_rate([_joined(*triple, method) for triple in triples])
        best = min(rates, key=rates.__getitem__)
        return _cells(rates[best], cost) | {"Its best links": best}

    def _links(self, name: str) -> list[Links]:
        lines = self.input.with_name(name).read_text().splitlines()
        return list(map(bitexts.parse_links, lines[-len(self.pairs) :]))

    def _error_rate(self, links: list[Links]) -> float:
        triples = ((found, *gold) for found, gold in zip(links, self.gold, strict=True))
        return 100 * error_rate(triples)["align_aer"]


def _beside_eflomal(corpus: bitexts.Corpus) -> Iterator[Row]:
    trial = Trial(corpus)
    yield {"System": "Default"} | trial.ours()
    for name, samplers in SAMPLERS.items():
        yield {"System": name} | trial.eflomal(samplers)


def _cells(rate: float, cost: Cost) -> Row:
    return {"AER": rate, "CPU, s": cost.cpu, "Peak MB": cost.megabytes}


def _joined(pair: list[str], forward: Links, reverse: Links, method: str) -> Links:
    source, target = (side.split() for side in pair)
    marks = np.zeros((2, len(source) + 1, len(target) + 1), bool)
    for direction, links in zip(marks, (forward, reverse), strict=True):
        for i, j in links:
            direction[i + 1, j + 1] = True
    joined = symmetrize(*marks.reshape(2, -1), Bitext([(source, target)]).whole.starts, method)
    return {(i - 1, j - 1) for i, j in np.argwhere(joined.reshape(marks.shape[1:])).tolist()}


def _pairs_a_second(model: Path, lines: list[str]) -> float:
    nlp, docs = spacy.blank("xx"), []
    nlp.add_pipe("classic_aligner").load(model)
    for source, target in (line.split(" ||| ") for line in lines):
        docs.append(Doc(nlp.vocab, source.split()))
        docs[-1]._.target = target
    warm_up, timed = docs[:1000], docs[1000:]
    return len(timed) / one_pass(lambda docs: map(nlp, docs), warm_up, timed)
