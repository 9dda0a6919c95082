"""`spacy-classic ask`: answer a question from an index of texts, or from facts."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from ..errors import ClassicError
from ..io.files import suffix
from ..kb import FactAnswerer, read_facts
from ..qa import Asker, LinearReader
from ..search import Index, folder
from .pipelines import LangOption, PipelineSpec, blank
from .search import place, printable, read_queries
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace

SHOWN_FACTS = 10
LIKELY = 0.5
PROSE = (".txt", ".md", ".rst", "")
UNKNOWN = "I do not know."


def ask(
    source: Annotated[
        Path,
        typer.Argument(
            exists=True, help="An index, a file of facts, or a pipeline with classic_kb_qa."
        ),
    ],
    question: Annotated[str | None, typer.Argument()] = None,
    questions: Annotated[
        Path | None,
        typer.Option(exists=True, allow_dash=True, help="One a line, or a table with id and text."),
    ] = None,
    k: Annotated[int, typer.Option("--top", "-k", min=1, help="Answers from an index.")] = 3,
    model: Annotated[
        str | None,
        typer.Option("--model", "-m", help="A pipeline with classic_qa or classic_kb_qa."),
    ] = None,
    published: Annotated[
        str | None, typer.Option(help="Read with this SQuAD model from the Hugging Face Hub.")
    ] = None,
    passages: Annotated[int, typer.Option(min=1, help="How many the search brings.")] = 5,
    threshold: Annotated[
        float, typer.Option(min=0, max=1, help="The least probability of an answer from an index.")
    ] = 0.2,
    explain: Annotated[bool, typer.Option("--explain", help="Show each stage.")] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Write a record for each question.")
    ] = False,
    output: OutputOption = None,
    lang: LangOption = "en",
    encoding: EncodingOption = "utf-8",
) -> None:
    """Answer a question from an index of texts or from facts, and show the evidence."""
    if (question is None) == (questions is None):
        raise ClassicError("Give a question, or a file of them with --questions.")
    refuse_to_replace(output, [source, questions])
    asked = read_queries(questions, encoding) if questions else {"1": question or ""}
    if folder.is_index(source):
        index = Index.load(source)
        nlp = PipelineSpec(model).load() if model else None
        if published:
            reader = {"@architectures": "spacy_classic.TransformerReader.v1", "name": published}
            (nlp := blank(index.settings.lang)).add_pipe("classic_qa", config={"model": reader})
        asker: Any = Asker(index, nlp, passages=passages, threshold=threshold)
    else:
        asker = _answerer(source, model, lang, encoding)
    with opened(output) as file:
        for id, text in asked.items():
            record = (
                _from_texts(asker, text, k, explain)
                if isinstance(asker, Asker)
                else _from_facts(asker, text)
            )
            if as_json:
                lines = [json.dumps({"id": id, "question": text} | record, ensure_ascii=False)]
            else:
                lines = [f"{id}: {printable(text)}"] * bool(questions) + list(_lines(record))
            file.write("".join(f"{line}\n" for line in lines).encode())


def _answerer(source: Path, model: str | None, lang: str, encoding: str) -> FactAnswerer:
    if source.is_dir() and not (source / "config.cfg").exists():
        raise ClassicError(f"{source} is no index. Make one with `spacy-classic index`.")
    if name := str(source) if source.is_dir() else model:
        nlp = PipelineSpec(name).load()
    else:
        (nlp := blank(lang)).add_pipe("classic_kb_qa")
    if not (pipes := [pipe for _, pipe in nlp.pipeline if isinstance(pipe, FactAnswerer)]):
        raise ClassicError(f"The pipeline {name} has no classic_kb_qa.")
    if not source.is_dir():
        try:
            pipes[0].set_facts(read_facts(source, encoding, pipes[0].lang))
        except ClassicError as error:
            advice = " To ask a text, first run `spacy-classic index` on it."
            raise ClassicError(f"{error}{advice * (suffix(source) in PROSE)}") from None
    return pipes[0]


def _from_texts(asker: Asker, question: str, k: int, explain: bool) -> dict[str, Any]:
    answers, query = asker(question, k), asker.formulate(question)
    record: dict[str, Any] = {"answers": [answer.row() for answer in answers], "notes": []}
    if not answers:
        has_hits = asker.retrieve(query)
        why = asker.index.why_no_hits(query or question)
        record["notes"].append("No passage seems to have the answer." if has_hits else why)
    record["notes"] += [f"No document has {name!r}." for name in asker.unknown_names(question)]
    if explain:
        ranked = asker.rank(question, asker.retrieve(query))
        stages = record["stages"] = [f"Query: {query}"]
        if isinstance(reader := asker.reader, LinearReader):
            types = ", ".join(
                f"{y} {p:.2f}" for y, p in list(reader.answer_types(question).items())[:3]
            )
            word = reader.analyse(question).answer_type_word or "none"
            stages.append(f"Answer type: {types}. Its word: {word}")
        stages += [f"Passage {p:.2f}: {place(hit.id, hit.line)}" for hit, _, p in ranked]
        if answers and isinstance(reader, LinearReader):
            stages.append("The reader, in that passage alone and before verification:")
            stages += str(reader.explain(answers[0].span, question)).split("\n")
    return record


def _from_facts(pipe: FactAnswerer, question: str) -> dict[str, Any]:
    answers, form, probability, _, notes = pipe.read(question)
    facts = pipe.facts_used(form) if form else []
    return {
        "answers": answers,
        "probability": probability,
        "form": form and str(form),
        "facts": facts,
        "notes": notes,
    }


def _lines(record: dict[str, Any]) -> Iterator[str]:
    yield from map(printable, record.get("stages", ()))
    if not record["answers"]:
        yield UNKNOWN
    elif "form" in record:
        p = record["probability"]
        yield printable("; ".join(record["answers"])) + (f"  ({p:.2f})" if p else "")
    else:
        for answer in record["answers"]:
            p = answer["probability"]
            yield f"{printable(answer['text'])}  ({p:.2f}{', a guess' * (p < LIKELY)})"
            yield f"    {printable(answer['sentence'])}"
            yield f"    {place(answer['source'], answer['line'])}"
    if record.get("form"):
        yield f"    {printable(record['form'])}"
        yield from (f"    {printable(' | '.join(fact))}" for fact in record["facts"][:SHOWN_FACTS])
        if (more := len(record["facts"]) - SHOWN_FACTS) > 0:
            yield f"    … and {more:,} more facts"
    yield from map(printable, record["notes"])
