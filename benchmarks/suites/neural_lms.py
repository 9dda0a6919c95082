"""The neural language models on WikiText-2, alone and interpolated with Kneser-Ney's n-grams."""

from collections.abc import Iterator
from functools import partial

from corpora import scratch
from corpora.sequences import articles
from harness.measure import cpu_seconds, in_new_process, peak_megabytes
from harness.results import Row
from harness.tables import table
from spacy_classic.lm import LanguageModel, estimate, perplexity
from spacy_classic.lm.neural import ARCHITECTURES, train


@table(decimals=1)
def log_linear() -> Iterator[Row]:
    """Feature templates and a cache."""
    yield {"WikiText-2": "Log-linear"} | in_new_process(_row, "log-linear")


@table(decimals=1)
def window() -> Iterator[Row]:
    """A feed-forward network."""
    yield {"WikiText-2": "Window"} | in_new_process(_row, "window")


@table(decimals=1)
def lstm() -> Iterator[Row]:
    """An LSTM."""
    yield {"WikiText-2": "LSTM"} | in_new_process(_row, "lstm")


@table(decimals=1)
def transformer() -> Iterator[Row]:
    """A Transformer decoder, for half of its default epochs."""
    yield {"WikiText-2": "Transformer"} | in_new_process(_row, "transformer", epochs=3)


def _row(architecture: str, **changes: int) -> Row:
    taught, dev, test = map(articles, ("train", "valid", "test"))
    settings = ARCHITECTURES[architecture](**changes)
    seconds, model = cpu_seconds(partial(train, held_out=dev), taught, settings)
    cost = {"Epochs": settings.epochs, "Training, s": seconds, "Peak MB": peak_megabytes()}
    model.save(scratch("neural-lms") / f"{architecture}.bin")
    seconds, alone = cpu_seconds(_perplexity, model, test)
    mixed = _perplexity(model.interpolate(estimate(taught), dev), test)
    speed = sum(len(line.split()) for line in test) / seconds
    return {"Perplexity": alone, "With 5-grams": mixed, "Words/s": speed} | cost


def _perplexity(model: LanguageModel, sentences: list[str]) -> float:
    scores = model.score(sentences)
    return perplexity(scores.log10.sum(), scores.tokens.sum())
