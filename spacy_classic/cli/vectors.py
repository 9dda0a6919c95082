"""`spacy-classic vectors`: learn word vectors from plain text."""

import sys
from collections.abc import Iterator
from enum import StrEnum
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..core.saving import check_pipeline_folder
from ..errors import ClassicError
from ..features import spelling
from ..io.files import STDIN, files_in, suffix
from ..io.progress import progress
from ..io.tables import is_table
from ..vectors import METHODS, NAME, SUFFIXES, Vectors, VectorSettings
from .pipelines import LangOption, blank
from .plain_text import PretokenizedOption, text_lines, word_splitter
from .streams import EncodingOption, make_folder_for, refuse_to_replace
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
    add_contexts: Annotated[
        bool, typer.Option(help="Add to each word's vector the one that it has as a context.")
    ] = True,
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
    if output == STDIN or (suffix(output) in SUFFIXES and output.is_dir()):
        raise ClassicError(f"Cannot write to {output}. Name a file, or a pipeline's folder.")
    make_folder_for(output)
    nlp = blank(lang, pretokenized=pretokenized)
    if suffix(output) not in SUFFIXES:
        check_pipeline_folder(output, [], NAME)
    elif subwords:
        print("Such a file holds only the words. A pipeline keeps the n-grams.", file=sys.stderr)
    is_lower = not pretokenized if lowercase is None else lowercase
    spellings: dict[str, str] = {}

    def form(token: str) -> str:
        """Punctuation is left out, unless the user has cut the text."""
        if not (pretokenized or any(map(str.isalnum, token))):
            return ""
        word = token if pretokenized else spelling.plain(spelling.visible(token))
        word = spelling.lower(word, lang) if is_lower else word
        if token not in (word, word.capitalize(), word.upper()):
            spellings[token] = word
        return word

    is_as_given = pretokenized and not is_lower
    split = word_splitter(None if pretokenized else lang, None if is_as_given else form)

    def lines() -> Iterator[str]:
        for path in paths:
            if is_table(path) or (text_column and path in files):
                cells = read_texts([path], text_column, encoding)
                yield from chain.from_iterable(map(str.splitlines, cells))
            else:
                yield from text_lines([path], encoding)

    def report(epoch: int, loss: float) -> None:
        print(f"Epoch {epoch}: loss {loss:.4f}", file=sys.stderr)

    texts = map(split, progress(lines(), desc="reading", unit=" lines", unit_scale=True))
    learned = Vectors.train(texts, on_epoch=report, **settings.to_state())
    learned.spellings = spellings
    learned.save(output, nlp=nlp)
    print(f"Wrote the vectors of {len(learned):,} words to {output}.", file=sys.stderr)
