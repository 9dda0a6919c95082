"""`spacy-classic summarize`: what a file of reviews says about each aspect."""

from collections import defaultdict
from enum import StrEnum
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

import typer

from ..aspects import AspectFinder, Summary
from ..errors import ClassicError
from ..formats.writers import OPINIONS
from ..io.files import source_name, suffix
from ..io.progress import progress
from ..io.tables import read_table, table_text
from .output import refuse_workbook
from .pipelines import LexiconOption, ModelOption, PipelineSpec, annotated
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace
from .tables import TextColumnOption, read_texts


class SummaryFormat(StrEnum):
    """The ways in which a summary can be written."""

    text = "text"
    csv = "csv"
    tsv = "tsv"
    html = "html"


def summarize(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, dir_okay=False, allow_dash=True, help="Tables, or plain text."),
    ],
    output: OutputOption = None,
    format: Annotated[
        SummaryFormat | None,
        typer.Option(
            "--format", "-f", case_sensitive=False, help="By default, the output's suffix."
        ),
    ] = None,
    text_column: TextColumnOption = None,
    model: ModelOption = None,
    lexicon: LexiconOption = None,
    categories: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A table with the columns term, category."),
    ] = None,
    by_category: Annotated[
        bool, typer.Option("--by-category", help="Count the aspects of a category together.")
    ] = False,
    top: Annotated[int, typer.Option(min=1, help="Show so many aspects at most.")] = 40,
    min_count: Annotated[
        int | None, typer.Option(min=1, help="By default, one in 200 sentences.")
    ] = None,
    examples: Annotated[int, typer.Option(min=0, max=100, help="For each polarity.")] = 2,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Count the opinions on each aspect of some reviews, and quote examples."""
    pipeline = PipelineSpec(model, OPINIONS, lexicons=tuple(lexicon or ()), encoding=encoding)
    refuse_workbook(output)
    refuse_to_replace(output, [*files, categories, *pipeline.files()])
    nlp = pipeline.load()
    names = [name for name, pipe in nlp.pipeline if isinstance(pipe, AspectFinder)]
    if not names:
        raise ClassicError(f"The pipeline {model} has no classic_aspects.")
    finder: Any = nlp.get_pipe(names[0])
    if categories:
        terms = defaultdict(list)
        for row in read_table(categories, ["term", "category"], encoding):
            terms[row.text("category").strip()].append(row.text("term"))
        finder.set_categories({name: words for name, words in terms.items() if name})
    if by_category and not finder.get_model().state["categories"]:
        raise ClassicError("--by-category needs --categories.")
    if not finder.get_model().trained:  # the summary finds the phrases itself
        nlp.disable_pipe(names[0])
    summary = Summary(finder, examples=examples, by_category=by_category)
    texts = progress(read_texts(files, text_column, encoding), unit=" reviews", disable=None)
    for docs in annotated(nlp, texts):
        summary.add(docs)
    tallies = summary.tallies(min_count)[:top]
    layout = format or {f".{f}": f for f in SummaryFormat}.get(suffix(output) if output else "")
    if layout == SummaryFormat.html:
        text = summary.to_html(tallies, ", ".join(Path(source_name(path)).name for path in files))
    elif layout in (SummaryFormat.csv, SummaryFormat.tsv):
        text = table_text(summary.rows(tallies), "," if layout == SummaryFormat.csv else "\t")
    else:
        text = _aligned(summary.rows(tallies), 2 * examples)
    with opened(output) as file:
        file.write(text.encode())


def _aligned(rows: list[list[Any]], n_quotes: int) -> str:
    n = len(rows[0]) - n_quotes
    widths, lines = [max(len(str(row[i])) for row in rows) for i in range(n)], []
    for row in rows:
        cells = (format(cell, str(width)) for cell, width in zip(row, widths, strict=False))
        lines.append("  ".join(cells).rstrip())
        for name, quote in zip(rows[0][n:], row[n:], strict=True):
            if quote and row is not rows[0]:
                sign = "-" if name.startswith("negative") else "+"
                lines.append(f"    {sign} {shorten(quote, 110, placeholder='…')}")
    return "".join(f"{line}\n" for line in lines)
