"""`spacy-classic summarize`: what a file of reviews says about each aspect."""

from collections import defaultdict, deque
from collections.abc import Iterator
from enum import StrEnum
from functools import partial
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any, NamedTuple

import typer
from spacy.language import Language

from ..aspects import AspectFinder, Order, Summary
from ..errors import ClassicError, line_error
from ..formats.writers import OPINIONS, TAGS
from ..io.files import source_name, suffix
from ..io.periods import Period, periods
from ..io.progress import progress
from ..io.tables import read_table, table_text, to_number
from ..sentiment import SIGNS, SentimentAnalyser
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


class Review(NamedTuple):
    """A text, with the cells of its row that the options name."""

    text: str
    group: str = ""
    rating: float | None = None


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
    sort: Annotated[Order, typer.Option(case_sensitive=False)] = Order.mentions,
    merge: Annotated[bool, typer.Option(help="Count synonyms as one aspect.")] = True,
    by: Annotated[
        str | None, typer.Option(help="Compare the groups of this column, such as the product.")
    ] = None,
    period: Annotated[
        Period | None, typer.Option(case_sensitive=False, help="Gather the dates of --by.")
    ] = None,
    rating_column: Annotated[
        str | None, typer.Option(help="First adapt the lexicon to this column's stars or labels.")
    ] = None,
    top: Annotated[int, typer.Option(min=1, help="Show so many aspects at most.")] = 40,
    min_count: Annotated[
        int | None, typer.Option(min=1, help="By default, one in 200 sentences.")
    ] = None,
    examples: Annotated[int, typer.Option(min=0, max=100, help="For each polarity.")] = 2,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Count the opinions on each aspect of some reviews, and quote examples."""
    pipeline = PipelineSpec(model, OPINIONS, lexicons=tuple(lexicon or ()), encoding=encoding)
    if period and not by:
        raise ClassicError("--period needs --by, with the column of dates.")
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
    summary = Summary(finder, examples=examples, by_category=by_category, merge=merge)
    reviews = _reviews(files, text_column, by, rating_column, encoding)
    if rating_column:
        _adapt(nlp, held := list(reviews))
        reviews = iter(held)
    waiting: deque[str] = deque()

    def texts() -> Iterator[str]:
        for review in progress(reviews, unit=" reviews", disable=None):
            waiting.append(review.group)
            yield review.text

    for docs in annotated(nlp, texts()):
        groups = [waiting.popleft() for _ in docs]
        summary.add(docs, groups if by else None)
    if period:
        summary.regroup(partial(periods, period=period))
    tallies = summary.tallies(min_count, sort)[:top]
    layout = format or {f".{f}": f for f in SummaryFormat}.get(suffix(output) if output else "")
    if layout == SummaryFormat.html:
        text = summary.to_html(tallies, ", ".join(Path(source_name(path)).name for path in files))
    elif layout in (SummaryFormat.csv, SummaryFormat.tsv):
        text = table_text(summary.rows(tallies), "," if layout == SummaryFormat.csv else "\t")
    else:
        text = _aligned(summary.rows(tallies), 2 * examples)
    with opened(output) as file:
        file.write(text.encode())


def _reviews(
    files: list[Path], column: str | None, by: str | None, ratings: str | None, encoding: str
) -> Iterator[Review]:
    if not (by or ratings):
        yield from map(Review, read_texts(files, column, encoding))
        return
    column = column or "text"
    for path in files:
        for row in read_table(
            path, list(dict.fromkeys(filter(None, [column, by, ratings]))), encoding
        ):
            cell = row.text(ratings).strip().lower() if ratings else ""
            try:
                rating = SIGNS[cell] if cell in SIGNS else to_number(cell) if cell else None
            except ValueError:
                cause = f"the rating {cell!r} is not a number, positive, negative or neutral."
                raise line_error(source_name(path), row.line, cause) from None
            yield Review(row.text(column), " ".join(row.text(by).split()) if by else "", rating)


def _adapt(nlp: Language, reviews: list[Review]) -> None:
    rated = [(text, rating) for text, _, rating in reviews if rating is not None]
    scorers = [pipe for _, pipe in nlp.pipeline if isinstance(pipe, SentimentAnalyser)]
    if not (rated and scorers):
        lack = "the pipeline scores no sentiment" if rated else "no row has a rating"
        raise ClassicError(f"--rating-column has no use here, since {lack}.")
    for scorer in scorers:
        docs = nlp.pipe((text for text, _ in rated), disable=[*OPINIONS[len(TAGS) :]])
        scorer.adapt(docs, [rating for _, rating in rated])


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
