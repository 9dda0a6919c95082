"""`spacy-classic translate`: run a trained translator over lines of text."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from ..errors import ClassicError
from ..io.files import STDIN, whole_lines
from ..translation import Translator
from .pipelines import PipelineSpec, annotated
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace


def translate(
    model: Annotated[str, typer.Argument(help="A pipeline that has classic_translator.")],
    file: Annotated[
        Path | None,
        typer.Argument(
            exists=True, dir_okay=False, allow_dash=True, help="With none, or -, standard input."
        ),
    ] = None,
    output: OutputOption = None,
    glossary: Annotated[
        Path | None, typer.Option(exists=True, help="A table of terms: source and target.")
    ] = None,
    nbest: Annotated[
        int | None, typer.Option(min=1, help="Write `line ||| words ||| score` this many times.")
    ] = None,
    word_by_word: Annotated[
        bool, typer.Option("--word-by-word", help="Use the learned dictionary alone.")
    ] = False,
    beam: Annotated[int | None, typer.Option(help="Hypotheses kept in each stack.")] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Write a line of translation for each line of text."""
    file, pipeline = file or STDIN, PipelineSpec(model)
    refuse_to_replace(output, [file, glossary, *pipeline.files()])
    if word_by_word and (nbest or glossary or beam):
        raise ClassicError("--word-by-word takes none of --nbest, --glossary and --beam.")
    nlp = pipeline.load()
    if not (found := [pipe for _, pipe in nlp.pipeline if isinstance(pipe, Translator)]):
        raise ClassicError(f"{model} has no classic_translator.")
    translator = found[0]
    if glossary:
        translator.add_glossary(glossary, encoding)
    if beam is not None:
        translator.search = replace(translator.search, beam=beam)
    if nbest or word_by_word:
        nlp.disable_pipe(translator.name)
    lines = (line.strip() for line in whole_lines(file, encoding, limit=nlp.max_length))
    with opened(output) as stream:
        for number, doc in enumerate(doc for docs in annotated(nlp, lines) for doc in docs):
            if nbest:
                ranked = translator.nbest(doc, nbest)
                texts = [f"{number} ||| {' '.join(t.words)} ||| {score:.4f}" for t, score in ranked]
            else:
                texts = [translator.word_by_word(doc) if word_by_word else doc._.translation]
            stream.write("".join(f"{text}\n" for text in texts).encode())
