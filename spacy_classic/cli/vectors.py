"""`spacy-classic vectors`: learn word vectors from plain text."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from ..core.saving import check_pipeline_folder
from ..errors import ClassicError
from ..features import spelling
from ..formats.documents import is_table
from ..io.files import files_in, suffix
from ..io.progress import progress
from ..vectors import METHODS, SUFFIXES, Vectors, VectorSettings
from .pipelines import LangOption, blank
from .plain_text import PretokenizedOption, text_lines, word_splitter
from .streams import EncodingOption, refuse_to_replace
from .tables import TextColumnOption, read_texts

Method = StrEnum("Method", METHODS)  # type: ignore[misc]
USUAL = VectorSettings()


def vectors(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, allow_dash=True, help="Text files, folders, tables, or -."),
    ],
    output: Annotated[
        Path,
        typer.Option("--output", "-o", help="A .txt, .vec or .bin file, or else a new pipeline."),
    ],
    method: Annotated[Method, typer.Option(case_sensitive=False)] = USUAL.method,  # type: ignore[assignment]
    dimensions: Annotated[int, typer.Option(help="The length of a vector.")] = USUAL.dimensions,
    window: Annotated[int, typer.Option(help="Words to either side.")] = USUAL.window,
    epochs: Annotated[int | None, typer.Option(help="By default 5 to 50, by the size.")] = None,
    min_count: Annotated[int, typer.Option(help="Leave out rarer words.")] = USUAL.min_count,
    max_words: Annotated[int, typer.Option(help="Keep only the commonest.")] = USUAL.max_words,
    negatives: Annotated[int, typer.Option(help="Noise words for each.")] = USUAL.negatives,
    sample: Annotated[float, typer.Option(help="Thin out commoner words.")] = USUAL.sample,
    learn_rate: Annotated[float | None, typer.Option(help="The rate at the start.")] = None,
    subwords: Annotated[
        bool, typer.Option("--subwords", help="Learn letter n-grams, for unseen words.")
    ] = False,
    threads: Annotated[int, typer.Option(help="They do not change the result.")] = 1,
    hogwild: Annotated[
        bool, typer.Option("--hogwild", help="Quicker threads for CBOW, that no seed repeats.")
    ] = False,
    seed: int = 0,
    lang: LangOption = "en",
    pretokenized: PretokenizedOption = False,
    lowercase: Annotated[
        bool | None,
        typer.Option("--lowercase/--keep-case", help="By default, lower unless pretokenized."),
    ] = None,
    text_column: TextColumnOption = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn word vectors from plain text, by word2vec, GloVe or an SVD.

    No window crosses the end of a line. Lines that hold nothing but an XML tag are skipped.
    """
    given: dict = {name: value for name, value in locals().items() if name in USUAL.to_state()}
    settings = VectorSettings(**given)
    paths = [path for file in files for path in files_in(file)]
    refuse_to_replace(output, paths)
    if suffix(output) not in SUFFIXES:
        check_pipeline_folder(output, [])
        blank(lang)  # a wrong language must not fail only after training
    elif output.is_dir():
        raise ClassicError(f"{output} is a folder. Name a file.")
    elif subwords:
        print("Such a file holds only the words. A pipeline keeps the n-grams.", file=sys.stderr)
    is_lower = not pretokenized if lowercase is None else lowercase
    spellings: set[str] = set()

    def form(token: str) -> str:
        """Punctuation is left out, unless the user has cut the text."""
        if not (pretokenized or any(map(str.isalnum, token := spelling.visible(token)))):
            return ""
        if is_lower and token not in (token.lower(), token.capitalize(), token.upper()):
            spellings.add(token)
        return token.lower() if is_lower else token

    is_as_given = pretokenized and not is_lower
    split = word_splitter(None if pretokenized else lang, None if is_as_given else form)

    def lines() -> Iterator[str]:
        for path in paths:
            is_rows = is_table(path) or text_column
            yield from (
                read_texts([path], text_column, encoding)
                if is_rows
                else text_lines([path], encoding)
            )

    def report(epoch: int, loss: float) -> None:
        print(f"Epoch {epoch}: loss {loss:.4f}", file=sys.stderr)

    texts = map(split, progress(lines(), desc="reading", unit=" lines", unit_scale=True))
    learned = Vectors.train(texts, on_epoch=report, **settings.to_state())
    learned.spellings = sorted(spellings)
    learned.save(output, lang=lang)
    print(f"Wrote the vectors of {len(learned):,} words to {output}.", file=sys.stderr)
