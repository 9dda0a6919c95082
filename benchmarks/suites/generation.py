"""The speed of the language models and of sequence to sequence, beside PyTorch's.

The networks are untrained and of the default sizes. Each system gets the same words, and every
search takes as many steps as its longest source has words.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from numpy import ndarray
from thinc.api import get_current_ops, require_gpu
from thinc.compat import has_cupy_gpu

from corpora.sequences import articles, captions
from harness.measure import in_new_process, one_pass, wall_pass
from harness.results import Row
from harness.tables import table
from spacy_classic.layers.arrays import on_gpu
from spacy_classic.layers.fitting import Descent, started, use_precision
from spacy_classic.lm import neural
from spacy_classic.lm.neural.lines import END, Lines
from spacy_classic.lm.neural.model import make_network
from spacy_classic.native._matrices import Matrix
from spacy_classic.seq2seq import LSTMSettings, Search, TransformerSettings
from spacy_classic.seq2seq.batches import MARKS, Sources, padding
from spacy_classic.seq2seq.coding import Coding
from spacy_classic.seq2seq.network import EncoderDecoder, Steps, pair_batches
from spacy_classic.seq2seq.search import beam_search
from spacy_classic.seq2seq.training import add_gradient

LMS = {"Window": "window", "LSTM": "lstm", "Transformer": "transformer"}
SEQ2SEQ = {"LSTMs with attention": LSTMSettings(), "Transformer": TransformerSettings()}
HAS_BFLOAT16 = Matrix(np.ones((2, 2), "f"), bfloat16=True).is_paired
LEARNERS = ["Ours", "PyTorch, float32", *["PyTorch, bfloat16"] * HAS_BFLOAT16]
STEPS, WARM_UP = 12, 3
BEAM, TOGETHER, BATCHES, ALONE = 5, 64, 4, 40


@table(peers=["torch"])
def training() -> Iterator[Row]:
    """The words that are learned from in a second, which for a pair are its target's."""
    for title, measure in _learners():
        speeds = {f"{system}, words/s": in_new_process(measure, system) for system in LEARNERS}
        yield {"Training": title} | speeds


@table(peers=["torch"])
def decoding() -> Iterator[Row]:
    """A beam of 5, over 64 sentences at a time and over one."""
    for name in SEQ2SEQ:
        for system in ("Ours", "Ours, 8 bits", "PyTorch"):
            yield {"Decoding": f"{name}: {system}"} | in_new_process(_decoding, name, system)


@table()
def on_a_gpu() -> Iterator[Row]:
    """Our training on a GPU. Without one it has no rows."""
    for title, measure in _learners() if has_cupy_gpu else ():
        yield {"Training": title, "Words/s": in_new_process(_with_a_gpu, measure)}


def _learners() -> Iterator[tuple[str, Callable[[str], float]]]:
    yield from ((f"Language model: {name}", partial(_lm, kind)) for name, kind in LMS.items())
    yield from ((f"Sequence to sequence: {name}", partial(_seq2seq, name)) for name in SEQ2SEQ)


def _with_a_gpu(measure: Callable[[str], float]) -> float:
    require_gpu()
    return measure("Ours")


def _speed(step: Callable, batches: Sequence, sizes: Sequence[int]) -> float:
    timed = slice(WARM_UP, WARM_UP + STEPS)
    clock = wall_pass if on_gpu(get_current_ops()) else one_pass
    return sum(sizes[timed]) / clock(partial(map, step), batches[:WARM_UP], batches[timed])


def _ranked(texts: Sequence[str]) -> list[str]:
    return [word for word, _ in Counter(chain.from_iterable(map(str.split, texts))).most_common()]


def _lm(kind: str, system: str) -> float:
    lines = articles("train")
    ids = {word: i for i, word in enumerate(_ranked(lines), 1)}
    text = np.array([i for line in lines[:3000] for i in (*map(ids.get, line.split()), END)])
    network = make_network(settings := neural.ARCHITECTURES[kind](), len(ids) + 1, None)
    if system == "Ours":
        started(network.model)
        batches = network.batches(Lines(text), settings.batch, np.random.default_rng(0))
        sizes = [len(batch.places) for batch in batches]
        return _speed(partial(network.learn, rate=0.001), batches, sizes)
    from peers import sequence_networks as peer

    length = {"window": 1, "lstm": 32, "transformer": 128}[kind]
    span = settings.window + 1 if kind == "window" else length + 1
    rows = np.lib.stride_tricks.sliding_window_view(text, span)[::length]
    n = settings.batch // length
    batches = [(rows[i * n : (i + 1) * n].copy(),) for i in range(WARM_UP + STEPS)]
    step = peer.learner(peer.LanguageModel(network), "bfloat16" in system)
    return _speed(step, batches, [settings.batch] * len(batches))


def _translator(name: str) -> tuple[Any, Coding]:
    sides = [
        [*MARKS, *(f" {w}" for w in _ranked(side))] for side in zip(*captions("train"), strict=True)
    ]
    network = started(EncoderDecoder(SEQ2SEQ[name], *map(len, sides)))
    return network, Coding(SEQ2SEQ[name], None, *sides)


def _peer(network: Any) -> Any:
    from peers import sequence_networks as peer

    is_lstm = network.attrs["settings"].architecture == "lstm"
    return (peer.Recurrent if is_lstm else peer.Transformer)(network)


def _padded(ids: ndarray, offsets: ndarray) -> tuple[ndarray, ndarray]:
    table = np.zeros((mask := padding(offsets)).shape, np.int64)
    table[mask] = ids
    return table, mask


def _seq2seq(name: str, system: str) -> float:
    network, coding = _translator(name)
    pairs = [coding.pair(*map(str.split, pair)) for pair in captions("train")[:5000]]
    every = [batch for _, batch in pair_batches(pairs, SEQ2SEQ[name].batch)]
    batches = [every[i] for i in np.random.default_rng(0).permutation(len(every))]
    sizes = [len(batch.targets) for batch in batches]
    if system == "Ours":
        descent = Descent(network, SEQ2SEQ[name])
        return _speed(lambda b: descent.step(partial(add_gradient, network, b)), batches, sizes)
    from peers.sequence_networks import learner

    arrays = [
        (*_padded(b.sources.ids, b.sources.offsets), *_padded(b.targets, b.offsets))
        for b in batches
    ]
    return _speed(learner(_peer(network), "bfloat16" in system), arrays, sizes)


def _decoding(name: str, system: str) -> Row:
    network, coding = _translator(name)
    sources = [coding.source(coding.source_units(text.split())) for text, _ in captions("test")]
    use_precision(network, "8 bits" in system)

    def ours(batch: Sources) -> None:
        limits = np.full(len(batch), batch.mask.shape[1] - 1)
        beam_search(Steps(network, batch), limits, limits < 0, Search(BEAM))

    def theirs(batch: Sources) -> None:
        import torch

        arrays = map(torch.from_numpy, _padded(batch.ids, batch.offsets))
        model.search(*arrays, BEAM, batch.mask.shape[1])

    model = _peer(network).eval() if system == "PyTorch" else None
    run, n = partial(map, theirs if model else ours), TOGETHER * BATCHES
    ordered = sorted(sources[:n], key=lambda source: len(source.ids))
    together = [Sources(ordered[i : i + TOGETHER]) for i in range(0, n, TOGETHER)]
    alone, warm_up = [Sources([one]) for one in sources[n : n + ALONE]], [Sources(sources[-9:])]
    return {
        "In batches, sentences/s": n / one_pass(run, warm_up, together),
        "One a call, sentences/s": ALONE / one_pass(run, warm_up, alone),
    }
