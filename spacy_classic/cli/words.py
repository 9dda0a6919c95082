"""`spacy-classic words`: learn word clusters and vectors from plain text."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..io.files import files_in
from ..io.progress import progress
from ..lexical import learn_knowledge
from .pipelines import LangOption
from .plain_text import PretokenizedOption, text_lines, word_splitter
from .streams import EncodingOption, refuse_to_replace


def words(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, allow_dash=True, help="Text files, folders of them, or -."),
    ],
    output: Annotated[Path, typer.Option("--output", "-o", dir_okay=False, help="Write here.")],
    lang: LangOption = "en",
    pretokenized: PretokenizedOption = False,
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
    lines = progress(text_lines(paths, encoding), desc="reading", unit=" lines", unit_scale=True)
    texts = map(word_splitter(None if pretokenized else lang), lines)
    sizes = {"clusters": clusters, "dimensions": dimensions, "max_words": max_words}
    knowledge = learn_knowledge(texts, lang, min_count=min_count, **sizes)
    knowledge.to_disk(output)
    print(f"Wrote the knowledge of {len(knowledge.words):,} words to {output}.", file=sys.stderr)
