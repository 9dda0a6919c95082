"""`spacy-classic topics`: what a set of texts is about."""

import json
import sys
from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from ..core.saving import check_pipeline_folder, save_pipeline
from ..errors import ClassicError
from ..features.id_corpus import encode_texts
from ..formats.documents import UNITS, Document, read_documents
from ..io import json_values
from ..io.files import files_in, source_name, suffix
from ..io.progress import progress
from ..io.tables import distinct, table_text
from ..topics import METHODS, Report, TopicModel, TopicSettings, fit_topics
from .output import refuse_workbook
from .pipelines import LangOption, blank
from .plain_text import PretokenizedOption, word_splitter
from .streams import EncodingOption, make_folder_for, opened, refuse_to_replace
from .tables import TextColumnOption

Method = StrEnum("Method", METHODS)  # type: ignore[misc]
Unit = StrEnum("Unit", UNITS)  # type: ignore[misc]
USUAL = TopicSettings()
FACTORY = "classic_topics"
FEW_STOP_WORDS = 0.08  # of all tokens
DELIMITERS = {".csv": ",", ".tsv": "\t"}


def topics(
    files: Annotated[
        list[Path],
        typer.Argument(exists=True, allow_dash=True, help="Text files, folders, tables, or -."),
    ],
    n_topics: Annotated[int, typer.Option("--topics", "-k", help="How many.")] = USUAL.n_topics,
    output: Annotated[
        list[Path] | None,
        typer.Option(
            "--output",
            "-o",
            dir_okay=False,
            help="A page (.html), a table (.csv, .tsv, .jsonl) or text. May be repeated.",
        ),
    ] = None,
    by: Annotated[
        list[str] | None,
        typer.Option(help="Show shares by this column, or by file or folder. May be repeated."),
    ] = None,
    text_column: TextColumnOption = None,
    unit: Annotated[
        Unit | None, typer.Option(case_sensitive=False, help="What makes a document in text files.")
    ] = None,
    method: Annotated[Method, typer.Option(case_sensitive=False)] = USUAL.method,  # type: ignore[assignment]
    stop_words: Annotated[str, typer.Option(help="More of them, with commas between.")] = "",
    keep_words: Annotated[str, typer.Option(help="Stop words to keep, likewise.")] = "",
    min_documents: Annotated[
        int | None, typer.Option(help="Leave out words in fewer. By default 1 to 5, by the size.")
    ] = None,
    max_share: Annotated[
        float, typer.Option(help="Leave out words in more of the documents.")
    ] = USUAL.max_share,
    phrases: Annotated[bool, typer.Option(help="Join frequent phrases.")] = True,
    sweeps: Annotated[int, typer.Option(help="Of LDA's sampler.")] = USUAL.sweeps,
    examples: Annotated[int, typer.Option(min=0, max=100, help="For each topic.")] = 3,
    save: Annotated[Path | None, typer.Option(help="Save the model as a pipeline here.")] = None,
    seed: Annotated[int, typer.Option(min=0)] = 0,
    lang: LangOption = "en",
    pretokenized: PretokenizedOption = False,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Find the topics of some texts, with their words and typical documents."""
    given: dict = {name: value for name, value in locals().items() if name in USUAL.to_state()}
    given["method"] = str(method)
    settings = TopicSettings(**given)
    outputs: list[Path | None] = [*(output or [])] or [None]
    for path in outputs:
        refuse_workbook(path)
        make_folder_for(path)
        refuse_to_replace(path, [file for top in files for file in files_in(top)])
    if save:
        check_pipeline_folder(save, [FACTORY])
    nlp = blank(lang, pretokenized=pretokenized)
    documents = list(read_documents(files, text_column, unit, encoding))
    if not documents:
        raise ClassicError("There is no text. Give more: lowering --min-documents cannot help.")
    columns = {column: _cells(documents, column) for column in by or ()}
    _say(f"Read {len(documents):,} documents, from {documents[0].source} on.")

    texts, sources, _ = zip(*documents, strict=True)
    split = word_splitter(None if pretokenized else lang)
    corpus = encode_texts(map(split, progress(texts, desc="reading", unit=" documents")))
    if nlp.Defaults.stop_words and not pretokenized:
        is_stop = [word.lower() in nlp.Defaults.stop_words for word in corpus.vocabulary]
        if corpus.counts()[is_stop].sum() < FEW_STOP_WORDS * len(corpus.ids):
            _say(f"Warning: few words are stop words of {lang!r}. Is that the texts' --lang?")
    model = fit_topics(corpus, settings, lang, nlp.Defaults.stop_words, seed)
    report = Report(model, model.terms.encode(corpus), texts, sources, examples)
    if report.n_unused:
        _say(f"{report.n_unused} of the {n_topics} topics are empty. A lower -k will do.")
    for path in outputs:
        with opened(path) as file:
            ending = suffix(path) if path else ""
            if ending in DELIMITERS:
                for row in _rows(documents, model, report):
                    file.write(table_text([row], DELIMITERS[ending]).encode())
            elif ending in json_values.SUFFIXES:
                header = next(rows := _rows(documents, model, report))
                for record in (dict(zip(header, row, strict=True)) for row in rows):
                    file.write(f"{json.dumps(record, ensure_ascii=False)}\n".encode())
            elif ending in (".html", ".htm"):
                file.write(report.to_html(_title(files), columns).encode())
            else:
                file.write(report.to_text(columns).encode())
    if save:
        pipe: Any = nlp.add_pipe(FACTORY, config={"model": model.state["settings"]})
        pipe.restore(model.state)
        save_pipeline(nlp, save)


def _say(message: str) -> None:
    print(message, file=sys.stderr)


def _names(documents: Sequence[Document]) -> list[str]:
    """The columns of all the tables. Those that differ only in case are one."""
    names: dict[str, str] = {}
    for header in dict.fromkeys(tuple(document.row.cells) for document in documents):
        names |= {name.casefold(): name for name in header if name.casefold() not in names}
    return list(names.values())


def _cells(documents: Sequence[Document], column: str) -> list[str]:
    if all(document.row.get(column) is None for document in documents):
        found = ", ".join(repr(name[:40]) for name in _names(documents)[:30])
        raise ClassicError(f"There is no column {column!r} for --by. There are: {found}.")
    return [document.row.text(column) for document in documents]


def _rows(documents: Sequence[Document], model: TopicModel, report: Report) -> Iterator[list[Any]]:
    names = _names(documents)
    yield distinct([*names, *model.column_names])
    for document, shares in zip(documents, report.rows(), strict=True):
        yield [*map(document.row.get, names), *shares]


def _title(files: Sequence[Path]) -> str:
    names = [Path(source_name(path)).name or path.resolve().name for path in files]
    return ", ".join(names) if len(names) <= 3 else f"{len(names):,} files"
