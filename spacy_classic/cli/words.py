"""`spacy-classic words`: learn word clusters and vectors from plain text."""

import re
import sys
from collections.abc import Iterator
from functools import lru_cache
from itertools import chain
from pathlib import Path
from typing import Annotated

import typer

from ..io.files import files_in, read_lines
from ..io.progress import progress
from ..lexical import learn_knowledge
from .pipelines import LangOption, blank
from .streams import EncodingOption, refuse_to_replace

MAX_LINE = 1_000_000  # a longer one is read in pieces
REMEMBERED = 500_000  # stretches between spaces whose tokens are kept

_MARKUP = re.compile(r"\s*</?\w+(\s[^<>]*)?>\s*")


def words(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, allow_dash=True, help="Text files, folders of them, or -."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="Write here.")],
    lang: LangOption = "en",
    pretokenized: Annotated[
        bool, typer.Option("--pretokenized", help="Split at whitespace only.")
    ] = False,
    clusters: Annotated[int, typer.Option(help="How many at the finest of four levels.")] = 1024,
    dimensions: Annotated[int, typer.Option(help="The length of a vector.")] = 48,
    min_count: Annotated[int, typer.Option(min=1, help="Leave out rarer words.")] = 4,
    max_words: Annotated[int, typer.Option(min=2, help="Keep only the commonest.")] = 100_000,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Learn word clusters and vectors from plain text, for a model's `knowledge` setting.

    Lines that hold nothing but an XML tag, as in an extract of Wikipedia, are skipped.
    """
    paths = [path for given in files for path in files_in(given)]
    refuse_to_replace(output, paths)
    tokenizer = None if pretokenized else blank(lang).tokenizer

    @lru_cache(REMEMBERED)
    def tokens(stretch: str) -> list[str]:
        return [token.text for token in tokenizer(stretch)] if tokenizer else [stretch]

    def lines() -> Iterator[Iterator[str]]:
        text = (line for path in paths for line in read_lines(path, encoding, limit=MAX_LINE))
        for line in progress(text, desc="reading", unit=" lines", unit_scale=True):
            if not _MARKUP.fullmatch(line):
                yield chain.from_iterable(map(tokens, line.split()))

    sizes = {"clusters": clusters, "dimensions": dimensions, "max_words": max_words}
    knowledge = learn_knowledge(lines(), lang, min_count=min_count, **sizes)
    knowledge.to_disk(output)
    print(f"Wrote the knowledge of {len(knowledge.words):,} words to {output}.", file=sys.stderr)
