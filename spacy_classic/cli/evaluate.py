"""`spacy-classic evaluate`: score a trained pipeline on a file like those that it learned from."""

import json
from pathlib import Path
from typing import Annotated

import typer
from spacy.util import registry

from ..core.scoring import score_tokens
from ..errors import ClassicError
from ..formats.catalogue import corpus_files
from .inputs import with_key_files
from .pipelines import CodeOption, PipelineSpec
from .streams import OutputOption, opened, refuse_to_replace

WITHOUT_WORDS = (".TableCorpus.v1", ".DocumentCorpus.v1")  # readers that have no gold words


def evaluate(
    model: Annotated[str, typer.Argument(help="A name or a path. `en` and `en_web` are ours.")],
    file: Annotated[Path, typer.Argument(exists=True, help="The gold data.")],
    output: OutputOption = None,
    target: Annotated[
        Path | None,
        typer.Option(exists=True, help="The translations, if they are in a file of their own."),
    ] = None,
    gold_preproc: Annotated[
        bool | None,
        typer.Option(help="Give it the gold words and sentences. By default, as in training."),
    ] = None,
    encoding: Annotated[str | None, typer.Option(help="By default, as in training.")] = None,
    code: CodeOption = None,
) -> None:
    """Score a pipeline, and write its scores as JSON. The file is read as its dev set was."""
    pipeline = PipelineSpec(model, code=code)
    refuse_to_replace(output, [*with_key_files(corpus_files(file)), target, *pipeline.files()])
    nlp = pipeline.load()
    reader = dict(nlp.config.interpolate().get("corpora", {}).get("dev", {}))
    if not str(reader.get("@readers")).startswith("spacy_classic."):
        reader = {"@readers": "spacy_classic.Corpus.v1"}
    takes_target = reader["@readers"] == "spacy_classic.ParallelCorpus.v1"
    if target and not takes_target:
        raise ClassicError(f"--target has no use here, since {model} reads no parallel text.")
    reader["path"] = str(file)
    if takes_target:
        reader["target"] = target and str(target)
    if encoding:
        reader["encoding"] = encoding
    if gold_preproc is not None and not reader["@readers"].endswith(WITHOUT_WORDS):
        reader["gold_preproc"] = gold_preproc
    examples = list(registry.resolve({"corpus": reader})["corpus"](nlp))
    of_tokens = score_tokens(examples)
    scores = of_tokens | nlp.evaluate(examples) | of_tokens
    if nlp.pipeline and all(scores[key] is None for key in scores.keys() - {*of_tokens, "speed"}):
        raise ClassicError(f"{file} has none of the annotation that {model} makes.")
    with opened(output) as written:
        written.write(f"{json.dumps(scores, indent=2, default=float)}\n".encode())
