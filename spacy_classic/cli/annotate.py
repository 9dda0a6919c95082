"""`spacy-classic annotate`: run a pipeline over files."""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from ..errors import ClassicError
from ..formats.catalogue import WRITERS
from ..io import json_values, tables
from ..io.files import STDIN, source_name, suffix
from .cluster import SchedulerOption, on_cluster
from .folders import write_folder
from .inputs import INPUT_FORMATS, LINES, TABLE, Source, input_kind, with_key_files
from .jobs import Job
from .output import FormatOption, format_option, output_format
from .pipelines import CodeOption, LexiconOption, ModelOption, PipelineSpec
from .processes import JobsOption, on_processes
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace
from .tables import TextColumnOption


def annotate(
    files: Annotated[
        list[Path] | None,
        typer.Argument(
            exists=True, dir_okay=False, allow_dash=True, help="With none, or -, standard input."
        ),
    ] = None,
    output: OutputOption = None,
    output_dir: Annotated[
        Path | None,
        typer.Option(file_okay=False, help="Write a file here for each input, unless it is done."),
    ] = None,
    format: FormatOption = None,
    model: ModelOption = None,
    exclude: Annotated[
        list[str] | None, typer.Option(help="A pipe to leave out. May be repeated.")
    ] = None,
    beam: Annotated[
        int | None, typer.Option(min=1, help="The dependency parser's beam. 1 is the fastest.")
    ] = None,
    input_format: Annotated[
        str | None,
        format_option(INPUT_FORMATS, help="By default the suffix decides, or else it is text."),
    ] = None,
    lines: Annotated[
        bool, typer.Option("--lines", help="Take each line of plain text as a text of its own.")
    ] = False,
    text_column: TextColumnOption = None,
    lexicon: LexiconOption = None,
    keep: Annotated[
        bool, typer.Option("--keep", help="Keep the input's annotation, and fill its gaps.")
    ] = False,
    code: CodeOption = None,
    encoding: EncodingOption = "utf-8",
    jobs: JobsOption = 1,
    scheduler: SchedulerOption = None,
) -> None:
    """Find the sentences, tags, entities, syntax, sentiment, senses and coreference of text.

    CoNLL-U, brackets and columns keep their words and sentences, and are annotated afresh. A table
    is written again with its scores in further columns.
    """
    if output and output_dir:
        raise ClassicError("Pass --output or --output-dir, not both.")
    if scheduler and jobs > 1:
        raise ClassicError("--jobs has no use with --scheduler, whose workers do the work.")
    files = files or [STDIN]
    for_table = WRITERS[output_format(output, format)].is_table
    kinds = [input_format or input_kind(path, text_column, for_table=for_table) for path in files]
    if lines and "text" not in kinds:
        raise ClassicError("--lines has no use here, since no input is plain text.")
    kinds = [LINES if lines and kind == "text" else kind for kind in kinds]
    format = output_format(output, format, _table_format(files[0]) if kinds[0] == TABLE else None)
    pipes, whole = WRITERS[format].pipes, WRITERS[format].whole_texts
    sources = [
        Source(path, source_name(path), kind, text_column or "text", encoding, keep, whole)
        for path, kind in zip(files, kinds, strict=True)
    ]
    pipeline = PipelineSpec(
        model, pipes, tuple(exclude or ()), code, tuple(lexicon or ()), encoding, beam
    )
    if not output_dir:
        refuse_to_replace(output, [*with_key_files(files), *pipeline.files()])
    job = Job(pipeline.absolute(), format)
    job.nlp()  # a fault in it shows here once, and not in every worker
    workers = partial(on_cluster, scheduler) if scheduler else partial(on_processes, jobs)
    if output_dir:
        write_folder(job, sources, output_dir, workers(ahead=len(sources)))
        return
    with workers() as mapper, opened(output) as file:
        job.write(sources, file, mapper)


def _table_format(path: Path) -> str:
    if suffix(path) in json_values.SUFFIXES:
        return "records"
    return "tsv" if tables.SUFFIXES.get(suffix(path)) == "\t" else "csv"
