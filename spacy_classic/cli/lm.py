"""`spacy-classic lm`: train language models, and score text with them."""

import json
import math
import sys
from collections.abc import Iterator
from dataclasses import fields
from importlib import import_module
from itertools import chain, islice
from pathlib import Path
from typing import Annotated, get_type_hints

import numpy as np
import typer

from ..errors import ClassicError, check_choice
from ..io.files import source_name
from ..io.schema import check_part
from ..lm import (
    NgramModel,
    NgramSettings,
    SentenceScores,
    estimate,
    load_model,
    perplexity,
    read_sentences,
)
from .streams import EncodingOption, opened, refuse_to_replace

LINES_AT_ONCE = 256

lm = typer.Typer(
    help="Language models. Text has one tokenised sentence a line.",
    no_args_is_help=True,
    rich_markup_mode=None,
)

ModelArgument = Annotated[
    Path, typer.Argument(exists=True, help="An ARPA or binary file, or a saved pipeline.")
]
TextArgument = Annotated[
    Path, typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="A text file, or -.")
]
OutputOption = Annotated[
    Path,
    typer.Option("--output", "-o", dir_okay=False, help="ARPA if named *.arpa, or else binary."),
]


@lm.command()
def train(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="Text files, or -."),
    ],
    output: OutputOption,
    architecture: Annotated[
        str, typer.Option(help="ngram, log-linear, window, lstm or transformer.")
    ] = "ngram",
    settings: Annotated[
        list[str] | None,
        typer.Option("--set", help="A setting of the last four, such as epochs=5. Repeat it."),
    ] = None,
    order: Annotated[int, typer.Option(help="The longest n-gram.")] = NgramSettings.order,
    smoothing: Annotated[
        str, typer.Option(help="kneser-ney, katz, interpolation, add-k or mle.")
    ] = NgramSettings.smoothing,
    k: Annotated[float, typer.Option(help="What add-k adds.")] = NgramSettings.k,
    discount: Annotated[float | None, typer.Option(help="Katz's. By default, estimated.")] = None,
    held_out: Annotated[
        Path | None, typer.Option(exists=True, help="Text to fit interpolation on, or to stop by.")
    ] = None,
    min_count: Annotated[int, typer.Option(help="Rarer words are unknown.")] = 1,
    vocabulary: Annotated[
        Path | None, typer.Option(exists=True, help="A list of words. All others are unknown.")
    ] = None,
    prune: Annotated[int, typer.Option(help="Leave out n-grams seen this often or less.")] = 0,
    memory: Annotated[
        float, typer.Option(help="Refuse a text that needs more gigabytes.")
    ] = NgramSettings.memory,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Train a model."""
    refuse_to_replace(output, [*files, held_out, vocabulary])
    words = str(vocabulary) if vocabulary else None
    ngrams = NgramSettings(order, smoothing.lower(), k, discount, min_count, words, prune, memory)
    held = _held_out(held_out, encoding) if held_out else None
    sentences = chain.from_iterable(read_sentences(path, encoding) for path in files)
    if architecture.lower() != "ngram":
        if ngrams != NgramSettings(min_count=min_count):
            raise ClassicError(
                "Only --min-count and --held-out suit every architecture. Use --set."
            )
        given = [f"min_count={min_count}", *(settings or ())]
        return _train_neural(architecture.lower(), given, sentences, held, output)
    if settings:
        raise ClassicError("--set is for the neural and log-linear architectures.")
    if held_out and ngrams.smoothing != "interpolation":
        raise ClassicError("--held-out is for --smoothing interpolation.")
    model = estimate(sentences, ngrams, held_out=held, encoding=encoding)
    model.save(output)
    counts = " / ".join(f"{n:,}" for n in model.counts)
    print(f"Wrote {counts} n-grams to {output}.", file=sys.stderr)


def _train_neural(
    architecture: str, given: list[str], text: Iterator[str], held: list[str] | None, output: Path
) -> None:
    neural = import_module("..lm.neural", __package__)  # which imports spaCy
    check_choice("architecture", architecture, ["ngram", *neural.ARCHITECTURES])
    kind, values = neural.ARCHITECTURES[architecture], {}
    for name, _, value in (setting.partition("=") for setting in given):
        check_choice("a setting", name, [field.name for field in fields(kind)])
        try:
            values[name] = json.loads(value)
            check_part(name, values[name], get_type_hints(kind)[name])
        except ValueError:
            example = json.dumps(getattr(kind, name))[:60]
            raise ClassicError(f"{name} is {value!r}, but must be such as {example}.") from None
    neural.NeuralModel.check_path(output)
    if not output.parent.is_dir():
        raise ClassicError(f"Cannot write {output}: there is no folder {output.parent}.")
    (model := neural.train(text, kind(**values), held_out=held)).save(output)
    print(f"Wrote a model of {model.n_words:,} words to {output}.", file=sys.stderr)


def _held_out(path: Path, encoding: str) -> list[str]:
    if not (sentences := list(read_sentences(path, encoding))):
        raise ClassicError(f"{path} is empty.")
    return sentences


@lm.command()
def interpolate(
    network: Annotated[Path, typer.Argument(exists=True, help="A neural or log-linear model.")],
    ngrams: Annotated[Path, typer.Argument(exists=True, help="N-grams of the same words.")],
    held_out: Annotated[Path, typer.Option(exists=True, help="Text to fit the weight on.")],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False)],
    encoding: EncodingOption = "utf-8",
) -> None:
    """Mix a neural model with n-grams."""
    refuse_to_replace(output, [network, ngrams, held_out])
    if not hasattr(first := load_model(network), "interpolate"):
        raise ClassicError(f"{network} holds n-grams. Name the neural model first.")
    model = first.interpolate(NgramModel.load(ngrams), _held_out(held_out, encoding))
    model.save(output)
    print(f"Wrote {output}, where the n-grams weigh {model.ngram_weight:.2f}.", file=sys.stderr)


@lm.command("perplexity")
def measure(
    model: ModelArgument,
    file: TextArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print a JSON object.")] = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Print a text's perplexity. The tokens are its words, unknown ones too, and its line ends."""
    totals = sum((np.sum(part, axis=1) for part in _scores(model, file, encoding)), np.zeros(3))
    log10, tokens, unknown = totals[0], int(totals[1]), int(totals[2])
    if not tokens:
        raise ClassicError(f"{source_name(file)} is empty.")
    value = perplexity(log10, tokens)
    if as_json:
        finite = value if math.isfinite(value) else None
        print(json.dumps({"perplexity": finite, "tokens": tokens, "unknown": unknown}))
    else:
        print(f"Perplexity {value:.2f}, over {tokens:,} tokens of which {unknown:,} are unknown.")


@lm.command()
def score(
    model: ModelArgument,
    file: TextArgument,
    per_token: Annotated[
        bool, typer.Option("--perplexity", help="Print perplexities, to compare any lengths.")
    ] = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Print each line's log10 probability."""
    with opened(None) as output:
        for log10, tokens, _ in _scores(model, file, encoding):
            values = map(perplexity, log10, tokens) if per_token else log10.tolist()
            output.write(b"".join(b"%.6f\n" % value for value in values))
            output.flush()


@lm.command()
def convert(model: ModelArgument, output: OutputOption, encoding: EncodingOption = "utf-8") -> None:
    """Turn an ARPA file into a binary one, or back."""
    refuse_to_replace(output, [model])
    load_model(model, encoding).save(output)


def _scores(path: Path, file: Path, encoding: str) -> Iterator[SentenceScores]:
    """From a pipe each line is scored as it comes, since the writer may wait for the answer."""
    refuse_to_replace(None, [path, file])
    model, lines = load_model(path), read_sentences(file, encoding)
    while group := list(islice(lines, LINES_AT_ONCE if file.is_file() else 1)):
        yield model.score(group)
