"""The pipelines that commands make, and how they run over a stream."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc

from ..errors import ClassicError
from ..loading import load
from ..sentiment import SentimentScorer

CHUNK_CHARACTERS = 50_000
KEPT_STRINGS = 60_000  # the vocabulary may grow to this; later words are forgotten after use

LangOption = Annotated[str, typer.Option(help="The language, whose spaCy tokenizer cuts the text.")]
ModelOption = Annotated[
    str | None,
    typer.Option(
        "--model", "-m", help="Any spaCy pipeline, by name or path. By default, our English."
    ),
]
LexiconOption = Annotated[
    list[Path] | None,
    typer.Option(
        exists=True, help="A sentiment lexicon to add to the pipeline's. May be repeated."
    ),
]


def blank(lang: str) -> Language:
    try:
        return spacy.blank(lang)
    except ImportError as error:
        raise ClassicError(f"Cannot make a tokenizer for {lang!r}: {error}") from None


def pipeline(model: str | None, exclude: Sequence[str] = (), **choices: Any) -> Language:
    """Pipes are left out only of the bundled one, whose parts are known."""
    try:
        return load(exclude=list(exclude), **choices) if model is None else spacy.load(model)
    except (ValueError, ImportError) as error:
        raise ClassicError(str(error)) from None


def use_lexicons(nlp: Language, paths: Sequence[Path] | None, encoding: str) -> None:
    scorers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SentimentScorer)]
    if paths and not scorers:
        raise ClassicError("--lexicon has no use here, since no sentiment is scored.")
    for scorer in scorers if paths else ():
        scorer.extend([str(path.absolute()) for path in paths or ()], encoding)


def annotated(
    nlp: Language,
    items: Iterable[Any],
    size: Callable[[Any], int] = len,
    to_input: Callable[[Any], str | Doc] = lambda item: item,
) -> Iterator[list[Doc]]:
    """Yield groups of Docs, each valid only until the next is asked for."""
    for group in _groups(items, size):
        with nlp.memory_zone() if len(nlp.vocab.strings) > KEPT_STRINGS else nullcontext():
            inputs = list(map(to_input, group))
            if long := [len(own) for own in inputs if len(own) > nlp.max_length]:
                raise ClassicError(
                    f"A text has {long[0]:,} characters; the limit is {nlp.max_length:,}."
                )
            yield list(nlp.pipe(inputs))


def _groups(items: Iterable[Any], size: Callable[[Any], int]) -> Iterator[list[Any]]:
    group, total = [], 0
    for item in items:
        group.append(item)
        total += max(size(item), 50)  # the smallest Doc takes as much memory
        if total >= CHUNK_CHARACTERS:
            yield group
            group, total = [], 0
    if group:
        yield group
