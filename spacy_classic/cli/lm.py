"""`spacy-classic lm`: train n-gram language models, and score text with them."""

import json
import math
import sys
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from ..errors import ClassicError
from ..io.files import source_name
from ..lm import NgramModel, NgramSettings, SentenceScores, estimate, perplexity, read_sentences
from .streams import EncodingOption, opened, refuse_to_replace

LINES_AT_ONCE = 256

lm = typer.Typer(
    help="N-gram language models. Text has one tokenised sentence a line.",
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
    order: Annotated[int, typer.Option(help="The longest n-gram.")] = NgramSettings.order,
    smoothing: Annotated[
        str, typer.Option(help="kneser-ney, katz, interpolation, add-k or mle.")
    ] = NgramSettings.smoothing,
    k: Annotated[float, typer.Option(help="What add-k adds.")] = NgramSettings.k,
    discount: Annotated[float | None, typer.Option(help="Katz's. By default, estimated.")] = None,
    held_out: Annotated[
        Path | None, typer.Option(exists=True, help="Text to fit interpolation's weights on.")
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
    """Estimate a model."""
    refuse_to_replace(output, [*files, held_out, vocabulary])
    words = str(vocabulary) if vocabulary else None
    settings = NgramSettings(order, smoothing.lower(), k, discount, min_count, words, prune, memory)
    if held_out and settings.smoothing != "interpolation":
        raise ClassicError("--held-out is for --smoothing interpolation.")
    held = list(read_sentences(held_out, encoding)) if held_out else None
    if held == []:
        raise ClassicError(f"{held_out} is empty.")
    sentences = chain.from_iterable(read_sentences(path, encoding) for path in files)
    model = estimate(sentences, settings, held_out=held, encoding=encoding)
    model.save(output)
    counts = " / ".join(f"{n:,}" for n in model.counts)
    print(f"Wrote {counts} n-grams to {output}.", file=sys.stderr)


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
    NgramModel.load(model, encoding).save(output)


def _scores(path: Path, file: Path, encoding: str) -> Iterator[SentenceScores]:
    """From a pipe each line is scored as it comes, since the writer may wait for the answer."""
    refuse_to_replace(None, [path, file])
    model, lines = NgramModel.load(path), read_sentences(file, encoding)
    while group := list(islice(lines, LINES_AT_ONCE if file.is_file() else 1)):
        yield model.score(group)
