"""`spacy-classic translate`: run a trained translator over lines of text."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer
from spacy.language import Language

from ..errors import ClassicError
from ..io.files import STDIN, whole_lines
from ..translation import Translator
from .pipelines import PipelineSpec, annotated
from .streams import EncodingOption, OutputOption, opened, refuse_to_replace

FACTORIES = (Translator.factory, "classic_seq2seq")


def translate(
    model: Annotated[
        str, typer.Argument(help="A pipeline that has classic_translator or classic_seq2seq.")
    ],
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
        int | None, typer.Option(min=1, help="Write `line ||| text ||| score` this many times.")
    ] = None,
    word_by_word: Annotated[
        bool, typer.Option("--word-by-word", help="Use the learned dictionary alone.")
    ] = False,
    transfer: Annotated[
        bool, typer.Option("--transfer", help="Reorder the source's tree, and go word by word.")
    ] = False,
    rules: Annotated[
        bool, typer.Option("--rules", help="Write the transfer rules, and translate nothing.")
    ] = False,
    beam: Annotated[int | None, typer.Option(help="Hypotheses kept at each step.")] = None,
    candidates: Annotated[
        int | None, typer.Option(help="Translations that the neural models rescore.")
    ] = None,
    encoding: EncodingOption = "utf-8",
) -> None:
    """Write a line of translation for each line of text."""
    pipeline = PipelineSpec(model)
    refuse_to_replace(output, [file or STDIN, glossary, *pipeline.files()])
    of_search = {
        "--nbest": nbest,
        "--glossary": glossary,
        "--beam": beam,
        "--candidates": candidates,
    }
    of_words = {"--word-by-word": word_by_word, "--transfer": transfer}
    if rules and (other := _given({"a file": file, **of_search, **of_words})):
        raise ClassicError(f"--rules translates nothing, so it cannot take {other}.")
    if (mode := _given(of_words)) and _given(of_search):
        raise ClassicError(f"{mode} takes none of --nbest, --glossary, --beam and --candidates.")
    nlp = pipeline.load()
    translator = _translator(nlp, model)
    of_phrases = {"--glossary": glossary, "--candidates": candidates, "--rules": rules, **of_words}
    if not isinstance(translator, Translator) and (option := _given(of_phrases)):
        raise ClassicError(f"{option} is for classic_translator, and {model} has classic_seq2seq.")
    if candidates is not None and not translator.rescorers:
        raise ClassicError(f"--candidates has no use here, since {model} does not rescore.")
    learned = translator.transfer_rules if rules or transfer else []
    if glossary:
        translator.add_glossary(glossary, encoding)
    for name, value in (("beam", beam), ("candidates", candidates)):
        if value is not None:
            translator.search = replace(translator.search, **{name: value})
    if nbest or mode:
        nlp.disable_pipe(translator.name)
    lines = (line.strip() for line in whole_lines(file or STDIN, encoding, limit=nlp.max_length))
    with opened(output) as stream:
        if rules:
            stream.write("".join(f"{rule}\n" for rule in learned).encode())
            return
        for number, doc in enumerate(doc for docs in annotated(nlp, lines) for doc in docs):
            if nbest:
                ranked = translator.nbest(doc, nbest)
                texts = [f"{number} ||| {found.text} ||| {score:.4f}" for found, score in ranked]
            elif mode:
                texts = [translator.word_by_word(doc, transfer=transfer)]
            else:
                texts = [doc._.translation]
            stream.write("".join(f"{text}\n" for text in texts).encode())


def _given(options: dict[str, Any]) -> str | None:
    """The first of these options that was given."""
    return next((name for name, v in options.items() if v is not None and v is not False), None)


def _translator(nlp: Language, model: str) -> Any:
    for _, pipe in nlp.pipeline:
        if getattr(pipe, "factory", None) in FACTORIES:
            return pipe
    raise ClassicError(f"{model} has no {' or '.join(FACTORIES)}.")
