"""A trained sequence-to-sequence model: from lists of words to what it writes for them."""

import heapq
from collections.abc import Sequence
from itertools import product
from typing import Annotated, Any, NamedTuple, TypedDict

import numpy as np
from numpy import ndarray

from ..core.model import Model
from ..io.schema import Rule
from ..layers.fitting import with_weights
from ..translation import Detokenizer
from .batches import MARKS, UNKNOWN, Source, Sources, groups
from .coding import Coding
from .network import EncoderDecoder, Steps, pair_log_probs
from .search import Hypothesis, Sampling, beam_search
from .settings import ARCHITECTURES, Search
from .units import join
from .unknown import diagonal, with_unknown_units

SPARE = 10  # the units that an output may have beyond its multiple of the source's
MAX_RATIO = 100
ROWS, STATES = 320, 40_000  # the most hypotheses in one search, and their sources' units


class Seq2SeqState(TypedDict):
    """`ratio` is the multiple of a source's units at which decoding ends."""

    architecture: Annotated[str, Rule(lambda state: state["architecture"] in ARCHITECTURES)]
    settings: dict[str, Any]
    subwords: str | None
    sources: Annotated[list[str], Rule(lambda state: len(state["sources"]) >= len(MARKS))]
    targets: Annotated[list[str], Rule(lambda state: len(state["targets"]) > len(MARKS))]
    weights: dict[str, ndarray]
    ratio: Annotated[int, Rule(lambda state: 1 <= state["ratio"] <= MAX_RATIO)]
    by_sentence: bool
    detokenizer: Any  # a DetokenizerState, which its model checks


class Output(NamedTuple):
    """What a model wrote for a source. `score` is `log_prob`, normalised for its length.

    `attention` is float[words, the source's words], or None for a source that went in pieces and
    for a network without attention.
    """

    text: str
    words: list[str]
    log_prob: float
    score: float
    attention: ndarray | None

    def __repr__(self) -> str:
        return f"<Output {self.text!r}, log_prob {self.log_prob:.2f}>"


class Seq2SeqModel(Model):
    """Translates, summarises or spells out lists of words, and scores pairs of them."""

    state: Seq2SeqState

    def __init__(self, state: Seq2SeqState) -> None:
        super().__init__(state)
        self.settings = ARCHITECTURES[state["architecture"]].from_state(state["settings"])
        self.coding = Coding(self.settings, state["subwords"], state["sources"], state["targets"])
        self.detokenizer, self.network = Detokenizer(state["detokenizer"]), self.new_network()

    def __repr__(self) -> str:
        sizes = f"{len(self.state['sources']):,} to {len(self.state['targets']):,} units"
        return f"<Seq2SeqModel: {self.settings.architecture}, {sizes}>"

    def new_network(self) -> Any:
        """Return a network with the weights of the state."""
        sizes = len(self.state["sources"]), len(self.state["targets"])
        return with_weights(EncoderDecoder(self.settings, *sizes), self.state["weights"])

    def log_probs(
        self, sources: Sequence[Sequence[str]], targets: Sequence[Sequence[str]]
    ) -> ndarray:
        """Return the natural logarithm of each target's probability, given its source."""
        pairs = zip(sources, map(self.detokenizer.truecase, targets), strict=True)
        return pair_log_probs(self.network, [self.coding.pair(*pair) for pair in pairs])

    def is_long(self, words: Sequence[str]) -> bool:
        """Say whether a source goes in pieces, or for a summary is cut short."""
        return len(self.coding.source_units(words)) > self.settings.max_length

    def generate(
        self,
        sources: Sequence[Sequence[str]],
        search: Search | None = None,
        k: int = 1,
        sampling: Sampling | None = None,
    ) -> list[list[Output]]:
        """Return up to k outputs for each source, best first, that differ in their words."""
        cut = [list(self.coding.pieces(words)) for words in sources]
        pieces = [piece for parts in cut for piece in parts]
        searched = pieces if sampling else list(dict.fromkeys(pieces))
        found = self._search(searched, search or Search(), k, sampling)
        outputs = (
            iter(found)
            if sampling
            else map(dict(zip(searched, found, strict=True)).__getitem__, pieces)
        )
        return [self._joined([next(outputs) for _ in parts], k) for parts in cut]

    def _search(
        self, pieces: list[tuple[str, ...]], search: Search, k: int, sampling: Sampling | None
    ) -> list[list[Output]]:
        found: list[list[Output]] = [[] for _ in pieces]
        sources, lengths = list(map(self.coding.source, pieces)), np.array([*map(len, pieces)], int)
        costs = np.maximum(1 / ROWS, lengths / STATES) * max(search.beam, k)
        for group in groups(lengths, costs, 1):
            batch = [sources[i] for i in group]
            has_unknown = np.array([UNKNOWN in source.ids for source in batch])
            limits = self.state["ratio"] * lengths[group] + SPARE
            steps, may_be_unknown = (
                Steps(self.network, Sources(batch)),
                has_unknown & (not self.settings.copy),
            )
            ranked = beam_search(steps, limits, may_be_unknown, search, k, sampling)
            for i, hypotheses in zip(group, ranked, strict=True):
                found[i] = [self._output(pieces[i], sources[i], one) for one in hypotheses]
        return found

    def _output(self, piece: Sequence[str], source: Source, found: Hypothesis) -> Output:
        targets, weights = self.state["targets"], found.attention
        apart = self.settings.target_units == "words"
        copies = [f" {unit.lstrip(' ')}" if apart else unit for unit in piece]
        units = [targets[i] if i < len(targets) else copies[i - len(targets)] for i in found.ids]
        weights = None if weights is None else weights[:, : len(piece)]
        if unknown := {int(i): copies[i] for i in np.flatnonzero(source.ids == UNKNOWN)}:
            guide = diagonal(len(units), len(piece)) if weights is None else weights
            keep_all = not self.settings.summary
            units, steps = with_unknown_units(units, found.ids, guide, unknown, keep_all=keep_all)
            weights = None if weights is None else weights[steps]
        if weights is not None:
            rows = _starts(units)
            sizes = np.diff(rows, append=len(units))[:, None]
            weights = np.add.reduceat(np.add.reduceat(weights, _starts(piece), 1), rows) / sizes
        return Output("", join(units), found.log_prob, found.score, weights)

    def _joined(self, parts: list[list[Output]], k: int) -> list[Output]:
        best = parts[0] if parts else [Output("", [], 0.0, 0.0, np.zeros((0, 0)))]
        if len(parts) > 1:  # each entry is a score, a log probability, and a chain of outputs
            chains: list[tuple] = [(0.0, 0.0, None)]
            for outputs in parts:
                pairs = heapq.nlargest(k, product(chains, outputs), lambda p: p[0][0] + p[1].score)
                chains = [(a[0] + b.score, a[1] + b.log_prob, (a[2], b)) for a, b in pairs]
            best = [Output("", _words(chain), log_p, score, None) for score, log_p, chain in chains]
        distinct: dict[str, Output] = {}
        for output in best:
            words = self.detokenizer.capitalize(output.words)
            text = self.detokenizer.join(words)
            distinct.setdefault(text, output._replace(text=text, words=words))
        return list(distinct.values())


def _starts(units: Sequence[str]) -> list[int]:
    """Return the place of each word's first unit, not counting a space that stands alone."""
    return [
        i
        for i, unit in enumerate(units)
        if unit != " " and (not i or unit[0] == " " or units[i - 1] == " ")
    ]


def _words(chain: tuple | None) -> list[str]:
    parts = []
    while chain:
        chain, output = chain
        parts.append(output.words)
    return [word for words in reversed(parts) for word in words]
