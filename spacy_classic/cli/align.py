"""`spacy-classic align`: link the words of parallel text."""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Annotated, Any

import typer

from ..alignment import (
    FACTORY,
    MAX_LENGTH,
    METHODS,
    Aligned,
    AlignerSettings,
    AlignmentModel,
    Bitext,
    Decoding,
    fit_aligner,
)
from ..errors import ClassicError
from ..formats.parallel import read_sides
from ..io import storage
from ..io.files import STDIN
from ..io.parallel import on_threads
from .cluster import SchedulerOption, on_cluster
from .streams import EncodingOption, opened, refuse_to_replace

CHUNK_PAIRS = 20_000  # a saved model aligns so many at a time
TASK_SHARDS = 20  # on a cluster, where each task's counts must travel
MAX_THREADS = 4  # by default, since each takes memory

# What fast_align trains when it has no flags.
FAST_ALIGN = AlignerSettings(
    models=["model1"],
    iterations=5,
    agreement=False,
    prefixes=[],
    smoothing=0,
    spelling=0,
    lowercase=False,
    null=0.08,
    tension=4,
)


def _flag(*names: str, help: str) -> Any:
    return typer.Option(*names, help=help, show_default=False)


def _file(*names: str, help: str) -> Any:
    return typer.Option(*names, help=help, show_default=False, dir_okay=False, allow_dash=True)


def align(
    input: Annotated[
        Path,
        _file("-i", "--input", help="`source ||| target` lines or a TSV; - is standard input."),
    ],
    target: Annotated[
        Path | None, _file("--target", help="The translations of --input, one a line.")
    ] = None,
    output: Annotated[Path | None, _file("--output", help="Write the links here.")] = None,
    model: Annotated[
        Path | None, _flag("--model", help="Do not train: use this saved model or pipeline.")
    ] = None,
    save: Annotated[Path | None, _file("--save", help="Save the model here.")] = None,
    dictionary: Annotated[
        Path | None, _file("--dictionary", help="Write the learned dictionary here, as TSV.")
    ] = None,
    symmetrize: Annotated[
        str | None, _flag("--symmetrize", help=f"One of {', '.join(METHODS)}.")
    ] = None,
    threshold: Annotated[
        float | None, _flag("--threshold", help="For `posterior`: lower gives more links.")
    ] = None,
    pair_scores: Annotated[
        bool, _flag("--pair-scores", help="Add ||| and a score from 0 to 1, for filtering.")
    ] = False,
    diagonal: Annotated[bool, _flag("-d", help="As fast_align: favour the diagonal.")] = False,
    optimize: Annotated[bool, _flag("-o", help="As fast_align: fit how strongly.")] = False,
    variational: Annotated[bool, _flag("-v", help="As fast_align: use a sparse prior.")] = False,
    reverse: Annotated[bool, _flag("-r", help="As fast_align: the reverse direction.")] = False,
    iterations: Annotated[int | None, _flag("-I", help="Iterations of each model.")] = None,
    log_probs: Annotated[bool, _flag("-s", help="Add ||| and the log probability.")] = False,
    setting: Annotated[
        list[str] | None, _flag("--set", help="NAME=VALUE, for any setting of the model.")
    ] = None,
    threads: Annotated[
        int, typer.Option(min=1, help="The links do not depend on their number.")
    ] = min(os.cpu_count() or 1, MAX_THREADS),
    scheduler: SchedulerOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Write a line of links, such as 0-0 1-2, for each pair of sentences.

    Without -d, -o, -v or -r this trains our best model, in both directions.
    """
    _check_paths([input, target, model], output, save, dictionary)
    pairs = read_sides(input, target, encoding)
    as_fast_align = diagonal or optimize or variational or reverse
    if threshold is not None and symmetrize not in (None, "posterior"):
        raise ClassicError(f"--threshold has no effect with --symmetrize {symmetrize}.")
    symmetrize = symmetrize or (None if threshold is None else "posterior")
    workers = on_cluster(scheduler) if scheduler else None
    per_task = TASK_SHARDS if scheduler else 1
    with workers or nullcontext(on_threads(threads)) as mapper, opened(output) as file:
        if model:
            if as_fast_align or iterations or setting:
                raise ClassicError(
                    "--model is trained already, so -d, -o, -v, -r, -I and --set do not apply. "
                    "For one direction, pass --symmetrize forward or reverse."
                )
            aligner, texts = AlignmentModel.load(model), _chunks(pairs)
            decoding = aligner.decoding.overridden(symmetrize, threshold)
        else:
            settings = AlignerSettings()
            if as_fast_align:
                direction = "both" if symmetrize else "reverse" if reverse else "forward"
                settings = _fast_align(diagonal, optimize, variational, direction)
            settings = _changed(settings, iterations, setting or [])
            decoding = Decoding.default(settings.direction).overridden(symmetrize, threshold)
            decoding.check(settings.direction)
            text = Bitext.from_lines(pairs)
            if save and not len(text.whole.places):
                raise ClassicError(f"{input} has no pair with words on both sides to learn from.")
            aligner = AlignmentModel(fit_aligner(text, settings, mapper=mapper, per_task=per_task))
            texts = iter([text])
        if save:
            storage.save(FACTORY, {**aligner.state, "decoding": decoding.to_state()}, save)
        if dictionary:
            aligner.dictionary.to_tsv(dictionary)

        n_long, is_reverse = 0, "reverse" in (decoding.method, aligner.settings.direction)
        for text in texts:
            n_long += text.n_long
            for aligned in aligner.align(text, decoding, mapper, 1 if model else per_task):
                columns = [aligned.log_probs[:, int(is_reverse)]] if log_probs else []
                file.write(_lines(aligned, [*columns, aligned.scores] if pair_scores else columns))
    if n_long:
        message = f"Pairs of over {MAX_LENGTH} words a side, aligned in pieces: {n_long:,}"
        print(message, file=sys.stderr)


def _check_paths(inputs: list[Path | None], output: Path | None, *saved: Path | None) -> None:
    """Before training, so that a slip costs neither a file nor the time."""
    if STDIN in saved:
        raise ClassicError("--save and --dictionary need the name of a file, not -.")
    taken = [path.resolve() for path in inputs if path]
    for path in (path for path in (output, *saved) if path not in (None, STDIN)):
        place = path.resolve()
        if place in taken and (place.is_file() or not place.exists()):
            raise ClassicError(f"{path} is named twice, and would be overwritten.")
        taken.append(place)
        nearest = next(p for p in (place, *place.parents) if p.exists())
        if not os.access(nearest, os.W_OK) or (nearest != place and not nearest.is_dir()):
            raise ClassicError(f"Cannot write {path}: {nearest} is not a writable place.")
    for written in (output, *filter(None, saved)):
        refuse_to_replace(written, inputs)


def _fast_align(
    diagonal: bool, optimize: bool, variational: bool, direction: str
) -> AlignerSettings:
    models = ["diagonal" if diagonal else "model1"]
    settings = replace(FAST_ALIGN, models=models, fit_tension=optimize, direction=direction)
    # The smoothing makes up for the prior's counts on the pairs that we prune.
    return replace(settings, sparsity=0.01, smoothing=0.1) if variational else settings


def _chunks(pairs: Iterator[tuple[str, str]]) -> Iterator[Bitext]:
    while (text := Bitext.from_lines(islice(pairs, CHUNK_PAIRS))).n_pairs:
        yield text


def _changed(
    settings: AlignerSettings, iterations: int | None, given: list[str]
) -> AlignerSettings:
    known = settings.to_state()
    changes: dict[str, Any] = {} if iterations is None else {"iterations": iterations}
    for name, _, text in (assignment.partition("=") for assignment in given):
        if name not in known:
            raise ClassicError(f"There is no setting {name!r}, only {', '.join(known)}.")
        changes[name] = _value(name, text, getattr(AlignerSettings, name))
    return replace(settings, **changes)


def _value(name: str, text: str, default: Any) -> Any:
    """A value of the default's type. A list has commas between its items."""
    if isinstance(default, tuple):
        return [_value(name, item.strip(), default[0]) for item in text.split(",") if item]
    try:
        if isinstance(default, bool):
            return {"true": True, "false": False}[text.lower()]
        return type(default)(text)
    except (KeyError, ValueError):
        raise ClassicError(f"{name} cannot be {text!r}. Its values are like {default}.") from None


def _lines(aligned: Aligned, columns: list[Any]) -> bytes:
    """The line of a pair with an empty side stays empty."""
    if not columns:
        return aligned.pharaoh()
    rows = zip(aligned.pharaoh().decode().splitlines(), *columns, strict=True)
    return "".join(
        " ||| ".join([links, *(f"{x:.8f}" for x in numbers if not math.isnan(x))]) + "\n"
        for links, *numbers in rows
    ).encode()
