"""`spacy-classic search`: the documents of an index that best fit some queries."""

import csv
import json
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from enum import StrEnum
from pathlib import Path
from textwrap import shorten
from typing import Annotated, Any

import typer

from ..errors import ClassicError, line_error
from ..io import tables
from ..io.files import source_name, suffix, whole_lines
from ..io.tables import is_table
from ..search import Hit, Index, evaluate_run, read_judgements, run_lines
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace

MAX_QUERY = 1_000_000
RERANKED = 50
SHOWN = 240  # characters of a passage
COLUMNS = ("query", "rank", "id", "score", "words", "text")
_SAVED_ID = re.compile(r'("[^"]*"(?=.")|\w*\d(?=[;,][^\d\s]))([\t;,])')
QUERY_COLUMNS = ("question", "query", "text")

IndexArgument = Annotated[Path, typer.Argument(exists=True, help="From `spacy-classic index`.")]


class HitFormat(StrEnum):
    """The ways in which hits can be written."""

    text = "text"
    jsonl = "jsonl"
    csv = "csv"
    trec = "trec"


def search(
    index: IndexArgument,
    query: Annotated[str | None, typer.Argument(help="Plain words. No sign is special.")] = None,
    queries: Annotated[
        Path | None,
        typer.Option(exists=True, allow_dash=True, help="One a line, or a table with id and text."),
    ] = None,
    k: Annotated[int, typer.Option("--top", "-k", min=1, help="Hits for each query.")] = 10,
    output: OutputOption = None,
    format: Annotated[
        HitFormat | None,
        typer.Option(
            "--format", "-f", case_sensitive=False, help="By default, the output's suffix."
        ),
    ] = None,
    feedback: Annotated[bool, typer.Option(help="Rank the best hits again by their words.")] = True,
    relevant: Annotated[
        list[str] | None, typer.Option(help="Find more like this id. May be repeated.")
    ] = None,
    rerank: Annotated[
        str | None, typer.Option(help="A pipeline with classic_pairs, to order the best hits.")
    ] = None,
    label: Annotated[
        str | None, typer.Option(help="The label that --rerank orders by, if it has several.")
    ] = None,
    judgements: Annotated[
        Path | None, typer.Option(exists=True, help="TREC's qrels, for nDCG, MAP and MRR.")
    ] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Find the documents of an index that best fit a query, and show why."""
    if (query is None) == (queries is None):
        raise ClassicError("Give a query, or a file of them with --queries.")
    refuse_to_replace(output, [index, queries, judgements])
    layout = format or {f".{f}": f for f in HitFormat}.get(suffix(output) if output else "")
    found, pairs = Index.load(index), _reranker(rerank, label) if rerank else None
    judged = read_judgements(judgements, encoding) if judgements else None
    liked = [int(id) if id.isdecimal() and id not in found else id for id in relevant or ()]
    asked, run = read_queries(queries, encoding) if queries else {"1": query or ""}, {}
    with opened(output) as file:
        file.write(tables.table_text([COLUMNS] * (layout == HitFormat.csv)).encode())
        for id, text in asked.items():
            depth = max(k, RERANKED) if pairs else k
            hits = found.search(text, depth, feedback=feedback, relevant=liked)
            hits = pairs.rerank(text, hits, label)[:k] if pairs else hits
            run[id] = {hit.id: hit.score for hit in hits}
            if not hits:
                print(f"{id}: " * bool(queries) + found.why_no_hits(text), file=sys.stderr)
            if queries and layout in (None, HitFormat.text):
                file.write(f"{id}: {printable(text)}\n".encode())
            file.write("".join(_lines(id, hits, layout)).encode())
    if judged is not None:
        if run.keys().isdisjoint(judged):
            raise ClassicError(f"No query has an id that {judgements} has.")
        for name, score in evaluate_run(run, judged).items():
            print(f"{name}\t{score:.4f}", file=sys.stderr)


def read_queries(path: Path, encoding: str) -> dict[str, str]:
    """Return the queries by their ids: a table's, those before a tab, or the lines' numbers."""
    if column := _query_column(path, encoding):
        rows = tables.read_table(path, [column], encoding)
        found = [
            (r.line, r.text("id") or r.text("_id") or str(r.line), r.text(column)) for r in rows
        ]
    else:
        lines = enumerate(map(str.strip, whole_lines(path, encoding, limit=MAX_QUERY)), 1)
        cut = [(n, _id_and_query(line, path)) for n, line in lines if line]
        found = [(n, cells[0] if cells[1:] else str(n), cells[-1]) for n, cells in cut]
        found = [row for row in found if row[2].lower() not in QUERY_COLUMNS or row is not found[0]]
    queries: dict[str, str] = {}
    for line, id, text in found:
        if (id := id.strip()) in queries:
            raise line_error(source_name(path), line, f"an earlier query has the id {id!r}.")
        queries[id] = text
    return queries


def _id_and_query(line: str, path: Path) -> list[str]:
    """Cut at the first tab, or as a spreadsheet writes the two cells. A line may have no id."""
    if is_table(path) and (start := _SAVED_ID.match(line)):
        id, *rest = next(csv.reader([line], delimiter=start[2]))
        return [id, start[2].join(rest)]
    return line.split("\t", 1)


def _query_column(path: Path, encoding: str) -> str | None:
    """None for a file that is no table, or is TSV without a header."""
    for column in QUERY_COLUMNS if is_table(path) else ():
        with suppress(ClassicError):
            next(tables.read_table(path, [column], encoding), None)
            return column
    return "text" if is_table(path) and suffix(path) not in (".tsv", ".tab") else None


def place(id: object, line: int) -> str:
    """Return a document's id, with a line of it unless that is the first."""
    name, is_part, first = printable(id).rpartition(", line ")
    if line == 1 or (is_part and first.isdecimal() and is_table(Path(name))):
        return printable(id)
    if is_part and first.isdecimal():
        return f"{name}, line {int(first) + line - 1}"
    return f"{printable(id)}, line {line}"


def printable(text: object) -> str:
    """Return a text on one line, without what a terminal would take as a command."""
    return " ".join(
        "".join(c if c >= " " and c not in "\x7f\x9b" else " " for c in str(text)).split()
    )


def _reranker(model: str, label: str | None) -> Any:
    from ..pairs import PairScorer
    from .pipelines import PipelineSpec

    pipes = (pipe for _, pipe in PipelineSpec(model).load().pipeline)
    if not (pairs := next((pipe for pipe in pipes if isinstance(pipe, PairScorer)), None)):
        raise ClassicError(f"The pipeline {model} has no classic_pairs.")
    if label is None and len(pairs.labels) > 1:
        raise ClassicError(f"Give --label to rank by one of {', '.join(pairs.labels)}.")
    return pairs


def _lines(query: str, hits: list[Hit], layout: HitFormat | None) -> Iterator[str]:
    if layout == HitFormat.trec:
        yield from run_lines({query: {hit.id: hit.score for hit in hits}})
        return
    for rank, hit in enumerate(hits, 1):
        if layout == HitFormat.jsonl:
            yield json.dumps({"query": query, "rank": rank} | hit.row(), ensure_ascii=False) + "\n"
        elif layout == HitFormat.csv:
            cells = query, rank, hit.id, round(hit.score, 4), " ".join(hit.words), hit.text
            yield tables.table_text([cells])
        else:
            shares = [f"{name} {share:.0%}" for name, share in hit.shares.items()][:6]
            yield f"{rank:2}. {place(hit.id, hit.line)}  {hit.score:.2f}  ({', '.join(shares)})\n"
            yield f"    {_excerpt(hit)}\n"


def _excerpt(hit: Hit) -> str:
    """The stretch that has most of the query's words."""
    text, words = printable(hit.text), hit.words
    lowered = text.lower()
    starts = sorted(
        {0, *(text.rfind(" ", 0, max(lowered.find(word) - 40, 0)) + 1 for word in words)}
    )
    start = max(starts, key=lambda i: sum(word in lowered[i : i + SHOWN - 20] for word in words))
    rest = shorten(text[start:], SHOWN, placeholder="…")
    return "…" * bool(start) + (text[start : start + SHOWN] + "…" if rest == "…" else rest)
